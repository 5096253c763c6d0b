#!/usr/bin/env bats
load common

@test "the build takes the ScaLAPACK in LDFLAGS before the system's" {
    mkdir site
    touch site/libscalapack.so
    run env -u MAKEFLAGS make -s -C "$ROOT" info CONFIG= "BUILD=$PWD/build" "LDFLAGS=-L$PWD/site"
    grep -qE '^SCALAPACK_LIBS +-lscalapack$' <<<"$output"
}

@test "two MPI libraries of one family are mixed-mpi too" {
    echo 'int unused;' | cc -shared -x c -o "libmpi.so.$([[ $OPEN_MPI ]] && echo 99 || echo 0)" -
    PRELOAD=$(echo "$PWD"/libmpi.so.*) launch 1 n=8
    exits 1
    holds 'found("mixed-mpi").message | test("libmpi.so.(99|0)")'
}

@test "every recipe for MPICH installs its headers" {
    run grep -rhE 'setup.* mpich ' "$ROOT"/{docs,scripts,README.md}
    exits 0
    run grep -v libmpich-dev <<<"$output"
    exits 1
}

@test "no files call each other in a circle, and the preloaded library needs no JSON" {
    objects() {
        (cd "$ROOT" && find "${@:2}" -name '*.c' ! -name generate.c ! -name all.c) | sed "s|^|$1/|; s|c$|o|" | xargs -r ls 2>/dev/null || true
    }
    mapfile -t program < <(objects "$MINISCF_BUILD" app kernels diag)
    mapfile -t preload < <(objects "$MINISCF_BUILD/watch" app kernels diag)
    ((${#program[@]} > 100 && ${#preload[@]} > 30))
    "$ROOT/tests/tools/circles" "${program[@]}"
    "$ROOT/tests/tools/circles" "${preload[@]}"
    run grep -c -e jansson -e json_ "$MINISCF_BUILD/libminiscf-watch.so"
    exits 1
}
