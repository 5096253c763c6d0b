/* The search for the smallest case with the same finding. */
#ifndef MINISCF_SHRINK_H
#define MINISCF_SHRINK_H

#include "diag/base/json.h"

typedef struct {
    const json_t *report, *finding; /* of the original run */
    const char *directory;          /* from which its relative paths start */
    const char *launcher;
    const char *folder; /* for the trials' records */
    double deadline;    /* on phase_clock */
} ShrinkTask;

/* A new reference, or NULL if the original case does not show the finding: {"record": the best trial's folder,
 * "keys", "case", "passing", "trials", "confirmed", "out_of_time"}. Prints a line for each trial. `started`
 * says whether any left a record. */
json_t *shrink_search(const ShrinkTask *task, bool *started);

#endif
