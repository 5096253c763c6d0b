/* A record summed over its ranks: what findings and reports both start from. */
#ifndef MINISCF_SUMMARY_H
#define MINISCF_SUMMARY_H

#include "diag/record/manifest.h"

/* One quantity over the ranks that have it; start it as {}. */
typedef struct {
    double min, sum, max;
    int64_t count, max_rank;
} Spread;

void spread_add(Spread *spread, double value, int64_t rank);
double spread_mean(const Spread *spread);

typedef struct {
    const char *name;
    int64_t calls; /* on the rank with the most */
    Spread seconds, self_seconds, mpi_seconds, first_seconds, longest_seconds, peak_bytes, first_peak_bytes,
        own_bytes;
    double step_seconds[LOG_TIMED_STEPS]; /* summed over the ranks */
} PhaseSummary;

typedef struct {
    const char *name, *phase;
    Spread calls, bytes, seconds, first_seconds, longest_seconds;
} CallSummary;

typedef struct {
    const NodeInfo *node; /* of its lowest rank */
    const Rank **ranks;
    int64_t rank_count;
} Host;

/* Points into the record, which must outlive it. */
typedef struct {
    const Record *record;
    Manifest run;
    PhaseSummary *phases; /* each followed by those inside it */
    CallSummary *calls;
    Host *hosts; /* in the order of their lowest ranks */
    const Rank **by_host;
    int64_t phase_count, call_count, host_count;
} Summary;

Summary summary_of(const Record *record);
void summary_free(Summary *summary);

/* NULL if no rank entered it. */
const PhaseSummary *summary_phase(const Summary *summary, const char *name);

/* The names of the hosts on which these ranks ran, in a new array that the caller frees; and in words. */
const char **summary_hosts(const Summary *summary, const Numbers *ranks, size_t *count);
Phrase summary_host_list(const Summary *summary, const Numbers *ranks);

/* "" for LOG_NONE. */
const char *rank_phase_name(const Rank *rank, int64_t phase);

/* Whether a phase belongs to the workload or program, and not to the start, the end or the survey. */
bool phase_is_work(const char *phase);

/* The MPI call that the rank is in, or "". */
const char *rank_call_name(const Rank *rank);

/* "in step 3, scf/solve/eigensolve, MPI_Bcast" */
Phrase rank_position(const Rank *rank);

/* Time in MPI calls from the first grid on. Unlike phase_is_work it counts MPI_Finalize, where a program's
 * ranks wait for its slowest. */
double rank_wait_seconds(const Rank *rank);

#endif
