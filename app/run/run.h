/* One rank's part in `miniscf run`. The order is MPI_Init, one broadcast, the first grid, the workload, and
 * only then anything that could disturb it. */
#ifndef MINISCF_RUN_H
#define MINISCF_RUN_H

#include "app/deck/resolve.h"
#include "diag/record/record.h"

/* What the other ranks get from rank 0 before the first grid. */
typedef struct {
    bool refused, mixed_mpi;
    int64_t run_id;
    char folder[CASE_PATH];
    Case c;
    Estimate estimate;
} Handshake;

typedef struct {
    int rank, ranks;
    Handshake shared;
    Resolved resolved; /* on rank 0 */
    Record record;     /* on rank 0 */
} Run;

/* Initialises MPI, reads the command's words, and opens the record and the journals. There is one run a
 * process. */
Run *run_start(int count, char **words);

/* Collective. Stores the record, finalises MPI and prints the report. `job` is NULL if the input was refused.
 * Returns this rank's exit status. */
int run_end(Run *run, Job *job, double seconds);

#endif
