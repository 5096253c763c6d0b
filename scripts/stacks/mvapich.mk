# conda-forge's MVAPICH in the environment STACK, under Debian's ScaLAPACK for MPICH, whose interface it shares.
# That ScaLAPACK asks for libmpich.so.12, so STACK/as-mpich must hold a link of that name to MVAPICH's library.
STACK ?= $(CONDA_PREFIX)
CC       = gcc
CPPFLAGS = -I$(STACK)/include
MPIRUN   = $(STACK)/bin/mpiexec
MPIFC    =
LDFLAGS  = -L$(STACK)/lib -Wl,--disable-new-dtags,-rpath,$(STACK)/as-mpich:$(STACK)/lib
SCALAPACK_LIBS = -lscalapack-mpich
BLAS_LIBS      = -lopenblas -lmpi
ELPA_LIBS      =
