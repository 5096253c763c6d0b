/* A rank's memory over time, in all and by owner. A full timeline drops every other sample, and from then on
 * samples half as often, so a run of any length fits. */
#ifndef MINISCF_TIMELINE_H
#define MINISCF_TIMELINE_H

/* Starts to sample allocations. Call it after probe_start, and before MPI_Init. */
void timeline_start(void);

/* Each takes a sample if one is due. A run of miniscf's own goes by the count of its steps. */
void timeline_step(void);

/* A watched program goes by the clock, on any thread. The end of a solve is the best moment to compare, so a
 * tick just before it does not put it off. */
void timeline_tick(void);
void timeline_solved(void);

/* Names all that is still unnamed, and stops sampling. */
void timeline_finish(void);

#endif
