# conda-forge's MPICH and ScaLAPACK, as its ABACUS brings them, in the environment STACK (by default the active one).
STACK ?= $(CONDA_PREFIX)
CC      = env MPICH_CC=gcc $(STACK)/bin/mpicc
MPIRUN  = $(STACK)/bin/mpirun
MPIFC   = env MPICH_FC=gfortran $(STACK)/bin/mpifort
LDFLAGS = -L$(STACK)/lib -Wl,-rpath,$(STACK)/lib
SCALAPACK_LIBS = -lscalapack
BLAS_LIBS      = -l:libopenblas.so.0
ELPA_LIBS      =
