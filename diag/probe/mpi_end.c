/* The two ways out of MPI in a run of miniscf's own. The library that watch preloads has others. */
#include "diag/probe/account.h"

#include <mpi.h>

WRAP(MPI_Finalize, PMPI_Finalize, (void), (), 0, 0, NO_HANDLE)

/* BLACS ends the job this way when it meets an error. */
int MPI_Abort(MPI_Comm comm, int code) {
    (void)comm;
    phase_fatal("library-error", "a library called MPI_Abort with code %d", code);
}
