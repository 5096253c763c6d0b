#!/usr/bin/env bats
load common

@test "a run prints each step and a report of one screen, and report prints the same again" {
    launch 4 "$INPUTS/water-64.deck"
    exits 0
    printed=$output
    holds ".result.steps == $(grep -c '^step ' <<<"$printed") and (.result.energy | near(-371.929303384; 1e-7))"
    run "$MINISCF" report out
    exits 0
    [[ ${lines[0]} == OK:* && $printed == *"$output"* ]]
    ((${#lines[@]} <= 45))
    [[ $(wc -L <<<"$output") -le 100 ]]
    holds '.format == 2 and .status == "ok" and .ranks == 4 and .deck.grid == "2x2" and .deck.n == 512'
    holds '[.phases[].name | select(startswith("scf/solve/"))[10:]] ==
           ["redistribute", "check", "cholesky", "reduce", "eigensolve", "back_transform", "redistribute_back"]'
    holds '[.phases[].name | select(contains("/") | not)]== ["mpi_init", "input", "handshake", "grid", "scf", "survey"]'
    holds '.phases[] | .seconds.min <= .seconds.mean and .seconds.mean <= .seconds.max and .peak_bytes.min > 0'
    holds '(.stack.libraries | length > 3) and .nodes[0].cpu != "" and .nodes[0].blas_threads == 1'
    [[ $(echo out/*) == "out/ranks.bin out/run.json" ]]
}

@test "a transient 64 MiB shows in its phase and rank, and in no later phase" {
    PLANT=transient PLANT_RANK=1 launch 2 n=128 steps=1
    holds 'phase("scf/solve/eigensolve").peak_bytes | .max_rank == 1 and ((.max - .min) / 1048576 | near(64; 3.2))'
    holds 'phase("scf/solve").peak_bytes.max == phase("scf/solve/eigensolve").peak_bytes.max'
    holds 'phase("scf/solve/eigensolve").peak_bytes.max -
           phase("scf/solve/back_transform", "scf/check", "scf/density", "scf/mix").peak_bytes.max > 60e6'
    holds 'phase("scf/solve/eigensolve").own_bytes.max < 4e6'
}

@test "probe=off gives the result and the time, and no phases" {
    launch 2 n=64 probe=off
    exits 0
    holds '.seconds > 0 and .phases == [] and .result.converged'
}

@test "the user's BLAS thread count is kept" {
    (($(nproc) >= 2)) || skip "one core"
    OMP_NUM_THREADS=2 "$MINISCF" run n=16 -o out
    holds '.nodes[0].blas_threads == 2 or (.stack.blas.name | startswith("OpenBLAS") | not)'
}

@test "a record is never overwritten" {
    launch 1 n=8
    before=$(cat out/* | cksum)
    run "$MPIRUN" -np 2 "$MINISCF" run n=16 -o out
    exits 2
    says "already holds a record"
    [[ $(cat out/* | cksum) == "$before" ]]
}

@test "report refuses what is no record, a damaged one and a newer format" {
    run "$MINISCF" report nowhere
    exits 2
    launch 2 n=8
    cp -r out newer
    jq '.format = 99' out/run.json >newer/run.json
    run "$MINISCF" report newer
    exits 2
    says "format 99"
    truncate -s -100 out/ranks.bin
    run "$MINISCF" report out
    exits 2
    says "holds 1 of 2 ranks"
}

@test "stored records of format 1 open whole" {
    stored=$ROOT/tests/records/format-1
    holds 'found("memory-growth").call == "MPI_Intercomm_create" and .result.steps == 2250 and (.by_rank | length == 2) and
           phase("setup/repeat").calls == 2249 and .footprint.steady.total > 0' "$stored/leak"
    holds 'found("hang").routine == "pdsyevd" and .deck.n == 68 and [.by_rank[].state] == ["hung", "hung"]' "$stored/hung"
    holds '.status == "ok" and [.points[].completed] == [1, 1] and (.points[1].phases | length > 10)' "$stored/sweep"
}
