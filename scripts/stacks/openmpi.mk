# Open MPI 4 and OpenBLAS, as Debian and Ubuntu package them.
CC     = mpicc.openmpi
MPIRUN = mpirun.openmpi
MPIFC  = mpifort.openmpi
