# MPICH and OpenBLAS, as Debian and Ubuntu package them: scripts/setup mpich libscalapack-mpich-dev
CC     = mpicc.mpich
MPIRUN = mpirun.mpich
MPIFC  = mpifort.mpich
