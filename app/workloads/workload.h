/* A workload is one file that exports one of these. */
#ifndef MINISCF_WORKLOAD_H
#define MINISCF_WORKLOAD_H

#include "app/deck/complete.h"
#include "app/workloads/job.h"

typedef struct {
    /* Sets the defaults that depend on other keys or on input files, refuses the combinations that make no
     * sense, and adds the case in words to `title`. It may read a geometry. */
    int (*complete)(Deck *deck, Geometry *geometry, Text *title);
    /* Collective. Starts after job_start, and returns an agreed failure. */
    int (*run)(Job *job);
    /* Needs no MPI. */
    Estimate (*estimate)(const Job *job);
    int64_t steps; /* by default; 0 runs to convergence */
    bool is_bare;  /* it gets no first grid, and the log lists only the calls that it chooses (phase_list_calls)
                    */
} Workload;

#endif
