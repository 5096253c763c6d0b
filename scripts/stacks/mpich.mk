# MPICH and OpenBLAS, as Debian and Ubuntu package them: scripts/setup mpich libmpich-dev libscalapack-mpich-dev
CC     = mpicc.mpich
MPIRUN = mpirun.mpich
MPIFC  = mpifort.mpich
