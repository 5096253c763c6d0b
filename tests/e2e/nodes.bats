#!/usr/bin/env bats
# bats file_tags=long
load common
load nodes

@test "two healthy nodes give no fault, and their transport is seen" {
    use_nodes
    launch 2 n=64 steps=30 slow_threshold=3
    exits 0
    holds 'lacks("mixed-nodes") and lacks("setting-ignored") and [.nodes[].host] == ["alpha", "beta"] and (.transport | index("TCP to other hosts"))'
}

@test "a leak that needs two nodes is clean on one, and named on two that share no folder" {
    export PLANT=leak PLANT_NODES=many PLANT_HOST=beta
    PLANT_HOST=$(hostname) launch 2 n=32 steps=30
    holds 'lacks("memory-growth")'
    use_nodes
    RECORD=local/out launch 2 n=32 steps=30
    holds 'found("memory-growth") | .hosts == ["beta"] and .ranks == [1] and .call == "MPI_Bcast"' local-alpha/out
    [[ -z $(ls local-beta/out) ]]
}

@test "a grid that is slow only across nodes is named" {
    use_nodes
    PLANT=slow-split PLANT_NODES=many PLANT_SIZE=0.15 RECORD=local/out launch 2 n=16
    holds 'found("slow-setup") | .nodes == 2 and .call == "MPI_Comm_split" and .phase == "grid"' local-alpha/out
}

@test "a host whose dgemm is slow is named, with what it costs the other" {
    use_nodes
    PLANT=slow-dgemm PLANT_SIZE=3 PLANT_HOST=beta RECORD=local/out launch 2 workload=linear n=1500
    holds 'found("slow-rank") | .hosts == ["beta"] and (.wait_seconds | type) == "number"' local-alpha/out
}

@test "balance=on gives a slow host less of the halo, with the same digest" {
    use_nodes
    mkdir shared
    PLANT=slow-cpu PLANT_SIZE=5 PLANT_HOST=beta RECORD=shared/even launch 2 workload=halo n=300 steps=10
    holds 'found("slow-rank") | .hosts == ["beta"] and .balanced_seconds > 0 and .without_seconds > .balanced_seconds' shared/even
    PLANT=slow-cpu PLANT_SIZE=5 PLANT_HOST=beta RECORD=shared/cut launch 2 workload=halo n=300 steps=10 balance=on
    holds ".result.digest == $(jq .result.digest shared/even/run.json)" shared/cut
    holds '[.by_rank[].footprint.steady.arrays] | .[0] > 1.5 * .[1]' shared/cut
}

@test "nodes with different cores are mixed-nodes, and a variable that reached one node only is ignored" {
    use_nodes
    # shellcheck disable=SC2016
    run "$MPIRUN" -np 2 sh -c 'if [ "$(hostname)" = alpha ]; then export UCX_RNDV_THRESH=1 HWLOC_SYNTHETIC="core:12 pu:1"
        else export HWLOC_SYNTHETIC="core:32 pu:1"; fi; exec "$0" run workload=halo n=40 -o out' "$MINISCF"
    holds 'found("mixed-nodes").message | contains("12 cores") and contains("32 cores")'
    holds 'found("setting-ignored") | .setting == "UCX_RNDV_THRESH" and .state == "partial"'
}

@test "a hang ends, and a crash is told, when the nodes share no folder" {
    use_nodes
    PLANT=hang PLANT_RANK=0 RECORD=local/out launch 2 n=16 hang_timeout=0.3s
    exits 1
    cp local-beta/out/node-* local-alpha/out
    holds 'found("hang").ranks == [0]' local-alpha/out
    PLANT=crash PLANT_RANK=1 RECORD=local/crash launch 2 n=16
    says "rank 1 on beta, in step 3, scf/solve/eigensolve: signal 11"
    run "$MINISCF" report local-alpha/crash
    says "no journal of 1 rank is here"
}

@test "a sweep puts the cliff in grid set-up at the node boundary, and finds none without the delay" {
    use_nodes
    export SLOTS=2
    for delay in 0.5 0; do
        PLANT=slow-split PLANT_NODES=many PLANT_SIZE=$delay sweep workload=linear n=8 steps=1 ranks=1,3 -o "out$delay"
    done
    holds 'found("scaling-cliff") | .phase == "grid" and .at_ranks == 3 and .node_boundary and .call == "MPI_Comm_split"' out0.5
    holds '[found("scaling-cliff") | select(.call? != null)] == []' out0
}
