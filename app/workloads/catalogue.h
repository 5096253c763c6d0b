/* The workloads and solvers by name. */
#ifndef MINISCF_CATALOGUE_H
#define MINISCF_CATALOGUE_H

#include "app/workloads/workload.h"

// clang-format off
#define WORKLOADS(ROW) \
    ROW("scf", workload_scf) \
    ROW("eigen", workload_eigen) \
    ROW("linear", workload_linear) \
    ROW("halo", workload_halo) \
    ROW("collective", workload_collective) \
    ROW("setup", workload_setup) \
    ROW("replay", workload_replay)
// clang-format on

const Workload *catalogue_workload(const char *name);

/* NULL for a name that is no eigensolver of this build. */
const Solver *catalogue_solver(const char *name);

/* A job for the case, ready for job_start. The case must outlive it. */
Job catalogue_job(const Case *c);

#endif
