# shellcheck shell=bash
# Runs a command on a stack that has a known fault: conda-forge's old libraries under Debian's build.

# conda_stack NAME PACKAGE...: prints the environment's folder.
conda_stack() {
    local stack=${STACKS:-$ROOT/build-stacks}/$1
    [[ -d $stack ]] || micromamba create -qy -p "$stack" -c conda-forge "${@:2}" >/dev/null
    mkdir -p "$stack/links"
    echo "$stack"
}

# on_old_open_mpi VERSION COMMAND...
on_old_open_mpi() {
    local stack
    stack=$(conda_stack "openmpi-$1" "openmpi=$1" ucx)
    ln -sf "$stack"/lib/lib{mpi,open-}* "$stack/links"
    LD_LIBRARY_PATH=$stack/links MPIRUN=$stack/bin/mpirun "${@:2}"
}

# on_old_openblas VERSION COMMAND...
on_old_openblas() {
    local stack
    stack=$(conda_stack "openblas-$1" "libopenblas=$1=pthreads*")
    for name in libblas.so.3 liblapack.so.3 libopenblas.so.0; do
        ln -sf "$stack/lib/libopenblas.so.0" "$stack/links/$name"
    done
    LD_LIBRARY_PATH=$stack/links "${@:2}"
}

with_ucx() {
    OMPI_MCA_pml=ucx UCX_TLS=self,sm OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any "$@"
}
