#!/usr/bin/env bats
# From a fault to the few calls that show it, and to a reproducer of those.
# shellcheck disable=SC2016 # jq filters are in single quotes
load common
load nodes

WRONG=$MINISCF_BUILD/tests/corrupt/byte.so
LEAKY=$MINISCF_BUILD/tests/leak/leaky.so

# shrinks WORD...: "out" becomes "small", and its bundle "vendor", which is short.
shrinks() {
    rm -rf small
    run "$MINISCF" shrink out -o small "$@"
    exits 1
    unpack small
    (($(wc -c <bundle.tar.gz) < 150000 && $(wc -l <vendor/repro.c) <= 150))
}

calls_left() {
    (($(grep -cvE '^ *(ranks|repeat|end)' small/case.calls) <= $1)) || ! cat small/case.calls
}

@test "deleting any of a list's groups, with all that needs them, leaves a valid list" {
    for seed in ${SEED:-1 2 3}; do
        "$MINISCF_BUILD/tests/tools/lists" $((2 + seed % 3)) "$seed" >my.calls
        "$MINISCF_BUILD/tests/tools/deletions" my.calls "$seed"
    done
}

# bats test_tags=long
@test "wrong vectors shrink to one call on one rank, and the reproducer tells the queried workspace from more" {
    has_workspace_faults || skip "needs ScaLAPACK 2.2.1"
    launch 4 workload=eigen n=200 block=64 workspace=queried
    shrinks --launcher "$(launcher)"
    calls_left 2
    holds '.ranks == 1 and (found("wrong-result") | .call == "pdsyevd" and (.message | test("PDORMTR complained.*is lwork")))' small
    (cd vendor && sha256sum --quiet -c SHA256SUMS)
    head -n 1 vendor/report.md | grep -q 'ScaLAPACK.*: pdsyevd reports success and gives a wrong answer'
    grep -qE '^    pdsyevd jobz=V uplo=L n=[0-9] ' vendor/report.md
    grep -A 4 'Tried, and passed' vendor/report.md | grep -q 'with more workspace'
    reproduce
    exits 1
    says "after a workspace query: lwork="
    EXTRA_WORK=20000 reproduce
    exits 0
}

@test "a wrong message among many calls shrinks to that message, on the ranks that it needs" {
    needs_ranks 3
    printf '%s\n' "ranks 3" "twin = MPI_Comm_dup comm=world" "repeat 9" "MPI_Allreduce count=9 datatype=MPI_INT op=MPI_SUM comm=twin" \
        "1: r = MPI_Isend count=50 datatype=MPI_DOUBLE dest=2 tag=1 comm=twin" "2: r = MPI_Irecv count=50 datatype=MPI_DOUBLE source=1 tag=1 comm=twin" \
        "1-2: MPI_Wait request=r" "end" >my.calls
    export WRONG_BYTE=MPI_Irecv
    PRELOAD=$WRONG launch 3 workload=replay calls=my.calls
    shrinks --launcher "$(launcher)"
    calls_left 3
    holds '.ranks == 2 and .shrink.confirmed == "3 of 3"' small
    grep -q "MPI_Irecv count=1 .* comm=world" small/case.calls
    PRELOAD=$WRONG reproduce
    exits 1
    says "MPI_Irecv: at byte 6, expected"
    reproduce
    exits 0
}

# bats test_tags=long
@test "a leak in an MPI call inside a watched program's solver ends as a program of MPI calls alone" {
    needs_tight_mpi
    export PLANT_CALL=MPI_Bcast PLANT_SIZE=1000
    PRELOAD=$LEAKY watch 2 -- "$HOSTS/solver" 60
    shrinks --launcher "$(launcher)"
    calls_left 5
    run grep -ci blacs vendor/repro.c
    [[ $output == 0 ]]
    PRELOAD=$LEAKY reproduce
    exits 1
    LAUNCHES=1 reproduce
    exits 0
}

@test "a run of a sweep is shrunk with that sweep's launcher" {
    printf '#!/bin/sh\necho >>launches\nexec "$@"\n' >launcher
    chmod +x launcher
    PLANT=crash run "$MINISCF" sweep workload=eigen n=2 --launcher "./launcher env LD_PRELOAD=$(PLANT=crash preloads)" -o swept
    PLANT=crash run "$MINISCF" shrink swept/runs/1-1 --budget 1s -o small
    (($(wc -l <launches) > 1))
}

# on_both_nodes: the reproducer, placed by run.sh itself.
on_both_nodes() {
    MPICC=$MINISCF_CC LIBS=$MINISCF_LIBS CFLAGS=-O0 run sh vendor/run.sh
    exits 2
    says "this case needs 2 nodes, with 1 + 1 ranks"
    HOSTS="192.0.2.1 192.0.2.2" MPICC=$MINISCF_CC LIBS=$MINISCF_LIBS CFLAGS=-O0 NODE_PRELOAD=$1 run sh vendor/run.sh
}

# bats test_tags=long
@test "a slow grid that needs two nodes shrinks to one rank on each, and shows from run.sh there" {
    local one_node=$MPIRUN
    use_nodes
    export PLANT=slow-split PLANT_NODES=many PLANT_SIZE=0.2 SLOTS=2
    launch 4 n=8 steps=1 setup_threshold=0.35s fail_on=slow-setup
    shrinks --launcher "$(launcher | sed 's/ -np/ --map-by ppr:{ppn}:node -np/')"
    holds '.ranks == 2 and (.nodes | length == 2) and found("slow-setup").nodes == 2' small
    calls_left 2
    on_both_nodes "$(preloads)"
    exits 1
    says "blacs_gridinit: expected less than 0.35 s"
    MPIRUN=$one_node reproduce
    exits 0
}

# bats test_tags=long
@test "a leak that needs two nodes keeps them, and shows from run.sh there" {
    local one_node=$MPIRUN
    use_nodes
    export PLANT=leak PLANT_NODES=many
    launch 2 workload=eigen n=16 steps=30
    shrinks --launcher "$(launcher | sed 's/ -np/ --map-by ppr:{ppn}:node -np/')"
    holds '.nodes | length == 2' small
    on_both_nodes "$(preloads)"
    exits 1
    MPIRUN=$one_node LAUNCHES=1 reproduce
    exits 0
}
