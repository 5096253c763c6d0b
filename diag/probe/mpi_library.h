/* mpi.h for the probe, which links no MPI library: it may be loaded into a shell, or before Python loads one.
 * Its calls of PMPI functions reach its own wrappers, and Open MPI's predefined handles are looked up at each
 * use. */
#ifndef MINISCF_MPI_LIBRARY_H
#define MINISCF_MPI_LIBRARY_H

#include "diag/probe/symbols.h"

#include <mpi.h>
#include <stdint.h>

#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)symbol_find(#global))
#endif

/* All kinds of handle have one size: a pointer's in Open MPI, and an int's in MPICH. */
typedef MPI_Comm Handle;

#define HANDLE_IN(word) ((Handle)(intptr_t)(word)) // NOLINT(performance-no-int-to-ptr)

#endif
