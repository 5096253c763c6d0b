/* A rank's memory over time, in all and by owner. A full timeline drops every other sample, and from then on
 * samples half as often, so a run of any length fits. */
#ifndef MINISCF_TIMELINE_H
#define MINISCF_TIMELINE_H

#include <stdbool.h>

/* Starts to sample allocations. Call it after probe_start, and before MPI_Init. */
void timeline_start(void);

/* Each takes a sample if one is due: by the count of steps, or by the clock. A run uses only one of them. The
 * second is for any thread. */
void timeline_step(void);
void timeline_tick(void);

/* Names all that is still unnamed, and stops sampling. */
void timeline_finish(void);

#endif
