/* The workloads. Each X_run is collective, starts after job_start, and returns an agreed failure. Each
 * X_estimate needs no MPI. */
#ifndef MINISCF_WORKLOADS_H
#define MINISCF_WORKLOADS_H

#include "app/workloads/job.h"

int scf_run(Job *job);
Estimate scf_estimate(const Job *job);

int eigen_run(Job *job);
Estimate eigen_estimate(const Job *job);

int linear_run(Job *job);
Estimate linear_estimate(const Job *job);

int halo_run(Job *job);
Estimate halo_estimate(const Job *job);

int collective_run(Job *job);
Estimate collective_estimate(const Job *job);

int setup_run(Job *job);
Estimate setup_estimate(const Job *job);

#endif
