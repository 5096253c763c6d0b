# shellcheck shell=sh
# A ScaLAPACK that was built for another MPI would test the wrong library, or none.
mpi_of() {
    "$@" 2>/dev/null | awk '$1 ~ /^libmpi(ch|_cray)?[.]so/ { print $3; exit }' | xargs -r readlink -f
}
if [ -z "$LIBS" ]; then
    printf '#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }\n' >probe.c
    $MPICC probe.c -o probe || stop "$MPICC cannot build an MPI program: set MPICC"
    mpi=$(mpi_of ldd ./probe)
    rm -f probe probe.c
    for name in scalapack scalapack-openmpi scalapack-mpich; do
        for file in "${mpi%/*}/lib$name.so" "$($MPICC -print-file-name=lib$name.so)"; do
            [ -z "$LIBS" ] && [ -n "$mpi" ] && [ "$(mpi_of env -u LD_LIBRARY_PATH ldd "$file")" = "$mpi" ] &&
                LIBS="$file -Wl,-rpath,${file%/*}"
        done
    done
    [ -n "$LIBS" ] || stop "found no ScaLAPACK that was built for $mpi: set LIBS, as in LIBS='-L/opt/lib -lscalapack -lopenblas'"
    if grep -q elpa/elpa.h repro.c; then LIBS="$(pkg-config --cflags --libs elpa) $LIBS"; fi
fi
