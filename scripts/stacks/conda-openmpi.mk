# Open MPI 5 and the rest of environment.yml, in the environment STACK (by default the active one).
STACK ?= $(CONDA_PREFIX)
CC      = env OMPI_CC=gcc $(STACK)/bin/mpicc
MPIRUN  = $(STACK)/bin/mpirun
MPIFC   = env OMPI_FC=gfortran $(STACK)/bin/mpifort
LDFLAGS = -L$(STACK)/lib -Wl,-rpath,$(STACK)/lib
SCALAPACK_LIBS    = -lscalapack
PKG_CONFIG_LIBDIR = $(STACK)/lib/pkgconfig
