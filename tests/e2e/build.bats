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
