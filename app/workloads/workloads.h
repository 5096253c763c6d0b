/* The workloads. Each X_run is collective, starts after job_start, and returns an agreed failure. Each
 * X_estimate needs no MPI. */
#ifndef MINISCF_WORKLOADS_H
#define MINISCF_WORKLOADS_H

#include "app/workloads/job.h"

int scf_run(Job *job);
Estimate scf_estimate(const Job *job);

#endif
