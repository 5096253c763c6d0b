/* Why a run has no result: what death.c, hang.c, killed.c and position.c share. */
#ifndef MINISCF_DEATH_H
#define MINISCF_DEATH_H

#include "diag/findings/findings.h"

static inline bool in_mpi(const Rank *rank) {
    return rank->head->call != LOG_NONE;
}

static inline bool was_hung(const Rank *rank) {
    return rank->head->exit.state == RANK_HUNG || rank->head->exit.state == RANK_LOOPING;
}

/* Appends a finding with the rank's phase, call and backtrace, and returns it as finding_add does. */
json_t *death_add(const Record *record, json_t *findings, Finding finding, const Rank *rank,
                  const char *message);

/* A new reference: where the rank stands, its open call and its backtrace. */
json_t *death_position(const Rank *rank);

/* The watchdog ended the job. */
void hang_report_ended(const Summary *summary, json_t *findings);

/* For a watched program. Returns whether it stood still for hang_timeout. */
bool hang_report_standstill(const Summary *summary, json_t *findings);

void killed_report(const Record *record, json_t *findings);

#endif
