/* The collectives of miniscf's own work, over all ranks. MPI is under test too, so each message carries its own
 * check. One that arrives wrong ends the job as wrong-result: the ranks no longer hold the same numbers, and
 * cannot count on taking the same branches. */
#ifndef MINISCF_SHARE_H
#define MINISCF_SHARE_H

#include <stdint.h>

/* In place. */
void share_sum(double *values, int64_t count);

enum { SHARE_MOST_MAXIMA = 8 };
void share_max(double *values, int count);

/* The sum of every rank's digest (random.h). */
uint64_t share_digest(uint64_t digest);

/* From rank 0. */
void share_bytes(void *bytes, int count);

#endif
