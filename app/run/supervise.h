/* Runs a workload under the probe, with its limits. One job a process. */
#ifndef MINISCF_SUPERVISE_H
#define MINISCF_SUPERVISE_H

#include "app/workloads/job.h"

#include <jansson.h>

/* Starts to count the calls of MPI and the libraries. */
void supervise_count_calls(void);

/* Turns the probe off if the case says so. Does not communicate. */
void supervise_start(const Case *c);

/* Collective. The first grid, then the workload; returns their seconds, and leaves any failure in `failure`. */
double supervise_workload(Job *job, const Estimate *estimate);

/* Collective. The active tests; returns a new reference on rank 0, and NULL elsewhere or with the probe off. */
json_t *supervise_survey(const Job *job);

#endif
