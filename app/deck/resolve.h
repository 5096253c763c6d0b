/* From a deck to a case that can run: defaults that depend on other keys or on input files, and the refusals
 * that `plan` and `run` share. Needs no MPI; every failure is bad input. */
#ifndef MINISCF_RESOLVE_H
#define MINISCF_RESOLVE_H

#include "app/deck/deck.h"
#include "app/workloads/job.h"

typedef struct {
    Geometry geometry; /* free with own_free */
    Estimate estimate;
    char title[320]; /* the case in a line */
} Resolved;

/* Completes deck->c for so many ranks. */
int resolve_case(Deck *deck, int64_t ranks, Resolved *resolved);

/* Refuses a case that crosses one of the libraries' 32-bit limits. */
int resolve_index_limits(const Case *c, const Estimate *estimate);

/* The bytes of so many ranks, rank 0 among them. */
double resolve_bytes(const Estimate *estimate, int64_t ranks);

/* Refuses a case whose `ranks` on one node need more than the `room` bytes that `holder` has. */
int resolve_memory(const Estimate *estimate, int64_t ranks, double room, const char *holder);

#endif
