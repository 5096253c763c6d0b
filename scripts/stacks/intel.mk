# Intel MPI and MKL, with their libraries under STACK/lib (conda-forge's impi_rt and mkl). Those packages have no
# headers, so MPICH's are used, whose interface Intel MPI shares. With oneAPI loaded, add CC=mpicc CPPFLAGS= instead.
STACK ?= $(CONDA_PREFIX)
CC       = gcc
CPPFLAGS = $(filter -I%,$(shell mpicc.mpich -show))
MPIRUN   = $(STACK)/bin/mpiexec
MPIFC    =
LDFLAGS  = -L$(STACK)/lib -Wl,-rpath,$(STACK)/lib -Wl,--no-as-needed
SCALAPACK_LIBS = -lmkl_scalapack_lp64 -lmkl_blacs_intelmpi_lp64
BLAS_LIBS      = -lmkl_intel_lp64 -lmkl_sequential -lmkl_core -lmpi
ELPA_LIBS      =
