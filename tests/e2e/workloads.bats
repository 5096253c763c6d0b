#!/usr/bin/env bats
load common

@test "LU, Cholesky and QR pass HPL's residual, real and complex" {
    for ranks in 1 2 6; do
        printf 'workload=linear steps=2 %s\n' solver={lu,cholesky,qr}\ scalar={real,complex}\ {n=1,n=33,"n=150 block=7"} >cases
        run_cases $ranks
    done
    every_outcome '.result.residual < 16 and .result.gflops > 0'
}

@test "a wrong dgemm fails the linear check" {
    PLANT=wrong-dgemm launch 2 workload=linear n=200
    exits 1
    holds 'found("wrong-result").call == "pdgetrf"'
}

@test "the halo digest is the same on any number of ranks" {
    for ranks in 1 2 3 4 6; do
        grids $ranks | sed 's/^/workload=halo n=61 levels=2 steps=6 output_every=3 grid=/' >cases
        echo "workload=halo n=61 levels=2 steps=6 output_every=3 balance=on" >>cases
        run_cases $ranks
    done
    every_outcome '.result.error < 1e-13 and .result.truncation_error < 1e-4'
    true_of 'map(.result.digest) | unique | length == 1' -s outcomes
    refuses "patches under 10 cells" workload=halo n=9
}

@test "halo keeps computing apart from waiting, and catches a wrong halo or output" {
    launch 2 workload=halo n=40 steps=10
    holds 'phase("halo/wait").calls == 340 and phase("halo/compute").calls == 170 and phase("halo/output").calls == 1'
    PLANT=wrong-send PLANT_RANK=1 launch 2 workload=halo n=40
    holds 'found("wrong-result").message | contains("exact solution")'
    PLANT=wrong-gatherv PLANT_RANK=0 launch 2 workload=halo n=40
    holds 'found("wrong-result").call == "MPI_Gatherv"'
}

@test "every collective verifies, contiguous or strided, even or uneven, on the world, rows and columns" {
    printf 'workload=collective steps=1 min_size=24 max_size=24000 %s\n' \
        communicator={world,row,column}\ operation={reduce,allreduce,{bcast,gather,alltoall,{gatherv,scatterv,allgatherv}\ counts={even,uneven}}\ layout={contiguous,strided}} >cases
    run_cases 1
    run_cases 2
    run_cases 6
    every_outcome '.result.table | length == 11 and .[-1].bytes == 24000 and all(.t_min_usec <= .t_max_usec and .t_avg_usec > 0)'
}

@test "a collective prints the IMB's columns, and wrong contents are caught" {
    launch 2 workload=collective operation=gatherv max_size=64
    exits 0
    says "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] spread[%]"
    PLANT=wrong-gatherv PLANT_RANK=0 launch 2 workload=collective operation=gatherv max_size=64
    holds 'found("wrong-result") | .call == "MPI_Gatherv" and .ranks == [0]'
}

@test "every set-up operation times its first round apart from the repeats" {
    printf 'workload=setup steps=3 n=50 block=8 operation=%s\n' gridinit split dup intercomm datatype contact gemr2d >cases
    run_cases 2
    run_cases 3
    run_cases 4
    every_outcome '.result.first_seconds > 0 and .result.repeat_seconds > 0'
}

@test "every deck in inputs can be planned" {
    for deck in "$INPUTS"/*.deck; do
        grep -q '^grid' "$deck" && ranks=() || ranks=(ranks=4)
        "$MINISCF" plan "$deck" "${ranks[@]}"
    done
}

@test "plan gives the grid, idle ranks and limits, and refuses what run refuses" {
    run "$MINISCF" plan n=30000 ranks=960 ppn=48 --format json
    true_of '.deck.grid == "30x32" and .idle_ranks == 0 and (.node_bytes / .rank_bytes | round) == 48' <<<"$output"
    run "$MINISCF" plan n=64 ranks=9
    says "5 ranks would own no block"
    run "$MINISCF" plan n=30000 ranks=4 node_memory=16GiB
    exits 2
    run "$MINISCF" plan workload=setup operation=gemr2d n=16384
    exits 2
    refuses "${lines[-1]}" workload=setup operation=gemr2d n=16384
}
