/* Why a run has no result: what death.c, hang.c, killed.c and position.c share. */
#ifndef MINISCF_DEATH_H
#define MINISCF_DEATH_H

#include "diag/findings/rules.h"

static inline bool in_mpi(const Rank *rank) {
    return rank->head->call != LOG_NONE;
}

static inline bool was_hung(const Rank *rank) {
    return rank->head->exit.state == RANK_HUNG || rank->head->exit.state == RANK_LOOPING;
}

/* Adds the rank's phase, call and backtrace to a finding whose message has begun. A call that it names stays.
 */
void death_locate(const Summary *summary, Finding *finding, const Rank *rank);

/* The caller owns the open call. */
Position death_position(const Rank *rank);

/* The watchdog ended the job. */
void hang_report_ended(const Summary *summary, Findings *findings);

/* For a watched program. Returns whether it stood still for hang_timeout. */
bool hang_report_standstill(const Summary *summary, Findings *findings);

void killed_report(const Summary *summary, Findings *findings);

#endif
