/* The text form of a run's calls (docs/calls.md). */
#ifndef MINISCF_LIST_TEXT_H
#define MINISCF_LIST_TEXT_H

#include "diag/probe/pack.h"

#include <stdio.h>

/* `total` is the number of the run's ranks, of which `count` have a log here. */
void calls_print(const Rank *ranks, int64_t count, int64_t total, FILE *out);

/* "0,2-5: " from the first and last ranks of each run, or "" for all. The caller frees it. */
char *ranks_prefix(const int64_t *runs, size_t count, int64_t total);

#endif
