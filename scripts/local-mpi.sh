# shellcheck shell=bash
# Source this to launch on one machine: any number of ranks, as root too, with all traffic on shared memory or
# loopback. Sets ROOT, MINISCF and MPIRUN. For the demo, tests and benchmarks; not for a cluster.
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT MINISCF_BUILD=${MINISCF_BUILD:-$ROOT/build} MPIRUN=${MPIRUN:-mpirun}
export MINISCF=$MINISCF_BUILD/miniscf

if "$MPIRUN" --version 2>&1 | grep -qE 'Open MPI|OpenRTE'; then
    export OPEN_MPI=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    if "$MPIRUN" --version 2>&1 | grep -qE '\) [34]\.'; then
        export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_oob_tcp_if_include=lo
    else
        export OMPI_MCA_btl=self,sm PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    fi
else
    export OPEN_MPI='' I_MPI_FABRICS=shm UCX_TLS=self,sm HYDRA_IFACE=lo
fi
