/* The workloads and solvers by name. */
#ifndef MINISCF_CATALOGUE_H
#define MINISCF_CATALOGUE_H

#include "app/deck/complete.h"
#include "app/workloads/job.h"

typedef struct {
    const char *name;
    Completer *resolve;
    int (*run)(Job *job);
    Estimate (*estimate)(const Job *job);
    int64_t steps; /* by default; 0 runs to convergence */
} Workload;

const Workload *catalogue_workload(const char *name);

/* NULL for a name that is no eigensolver of this build. */
const Solver *catalogue_solver(const char *name);

/* A job for the case, ready for job_start. The case must outlive it. */
Job catalogue_job(const Case *c);

#endif
