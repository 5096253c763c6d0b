/* What Open MPI's maintainers ask for, from this machine's ompi_info. */
#ifndef MINISCF_OMPI_INFO_H
#define MINISCF_OMPI_INFO_H

#include "app/bundle/public.h"

/* How the library was configured, its components, and the parameters that files set, in their public form. NULL
 * unless `mpi`, a run's "Open MPI 4.1.4", is this machine's version. The caller frees it. */
char *ompi_info_text(Censor *censor, const char *mpi);

#endif
