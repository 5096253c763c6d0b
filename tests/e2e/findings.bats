#!/usr/bin/env bats
load common

@test "the probe's own memory and record stay flat over a million steps" {
    launch 1 workload=setup operation=contact steps=1000000
    exits 0
    holds '.result.steps == 1000000 and (.memory_trend.library_heap_bytes | max - min < 8192)'
    holds '.memory_trend.resident_bytes | max - min < 300000'
    (($(cat out/* | wc -c) < 100000))
}

@test "MPI calls inside BLACS are counted by phase, and the ledger adds up" {
    launch 2 n=300 steps=3
    holds '[.mpi[] | select(.phase == "grid" and .call == "MPI_Comm_split").calls] == [2]'
    holds 'any(.mpi[]; .phase == "scf/solve/eigensolve" and .call == "MPI_Bcast" and .bytes > 0)'
    holds '.by_rank[].handles | .communicators >= 4 and .datatypes < 10'
    holds '.footprint | keys == ["after_init", "before_init", "first_contact", "steady"]'
    holds '.footprint.steady | .total == .arrays + .workspace + .other_heap + .shared + .code and
           .arrays > 5 * 300 * 300 * 8 and .workspace > 300 * 300 * 8 and .other_heap > 0'
    holds '([.by_rank[].footprint.steady.total] | add) == .nodes[0].footprint.steady.total'
    run "$MINISCF" report out --full
    says "other_heap"
}

@test "a slow grid is split into its calls, and once is told from every time" {
    PLANT=slow-split launch 2 "$INPUTS/slow-grid.deck" steps=1
    exits 0
    holds 'found("slow-setup") | .severity == "warning" and .call == "MPI_Comm_split" and .paid == "every time"'
    PLANT=slow-first-split PLANT_SIZE=1 launch 2 n=16 fail_on=slow-setup
    exits 1
    holds 'found("slow-setup") | .severity == "fault" and .paid == "once" and .nodes == 1'
    launch 2 "$INPUTS/slow-grid.deck" setup_threshold=5s
    holds 'lacks("slow-setup")'
}

@test "a rank with a slow dgemm is slow; one that owns every block is not" {
    PLANT=slow-dgemm PLANT_SIZE=5 PLANT_RANK=1 launch 2 n=64 slow_threshold=3
    holds 'found("slow-rank").ranks == [1]'
    launch 2 workload=linear n=600 block=600 slow_threshold=3
    holds 'lacks("slow-rank")'
}

@test "two ranks on one CPU are oversubscribed; one rank is not" {
    run "$MPIRUN" -np 2 taskset -c 0 "$MINISCF" run workload=setup steps=1 -o out
    holds 'found("oversubscribed").ranks == [0, 1]'
    launch 1 n=8
    holds 'lacks("oversubscribed")'
}

@test "a rank that shares its CPU is not called slow" {
    run "$MPIRUN" -np 2 taskset -c 0 env PLANT=slow-dgemm PLANT_SIZE=5 PLANT_RANK=1 "LD_PRELOAD=$(PLANT=1 preloads)" \
        "$MINISCF" run workload=setup steps=1 -o out
    holds 'found("oversubscribed").ranks == [0, 1] and lacks("slow-rank")'
}

@test "what Slurm exports, a value that differs by rank and a closed component's variable are not ignored settings" {
    [[ $OPEN_MPI ]] || skip "Open MPI's settings"
    # shellcheck disable=SC2016
    I_MPI_HYDRA_BOOTSTRAP=slurm I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS=--external-launcher OMPI_MCA_pml_ucx_priority=9 \
        OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_opal_common_ucx_opal_mem_hooks=1 OMPI_MCA_mtl_ofi_provider_include=shm run "$MPIRUN" -np 2 sh -c \
        'MV2_COMM_WORLD_RANK=$OMPI_COMM_WORLD_RANK UCX_NET_DEVICES=mlx5_$OMPI_COMM_WORLD_RANK:1 exec "$0" run n=8 -o out' "$MINISCF"
    holds 'lacks("setting-ignored")'
    holds '[.settings[] | select(.name | test("ucx_priority|UCX_NET|I_MPI|MV2")).state] == ["undetermined", "undetermined"]'
}

@test "an old OpenBLAS kernel is named; one for this CPU is not" {
    if [[ $(ldd "$MINISCF") != *openblas* ]] || ! grep -q avx2 /proc/cpuinfo; then skip "needs OpenBLAS on AVX2"; fi
    OPENBLAS_CORETYPE=$(grep -q avx512vl /proc/cpuinfo && echo SkylakeX || echo Haswell) launch 1 n=8
    holds 'lacks("blas-kernel")'
    OPENBLAS_CORETYPE=Nehalem launch 1 n=8
    holds 'found("blas-kernel").next | contains("OPENBLAS_CORETYPE")'
}

@test "a forced allreduce algorithm is ignored without its gate, and in effect with it" {
    [[ $OPEN_MPI ]] || skip "an Open MPI setting"
    export OMPI_MCA_coll_tuned_allreduce_algorithm=4
    launch 4 "$INPUTS/ignored-setting.deck" max_size=8
    holds 'found("setting-ignored") | .state == "gated off" and (.message | contains("reads back as 4"))'
    holds '.fingerprint[1].shape == "tree"'
    OMPI_MCA_coll_tuned_use_dynamic_rules=1 launch 4 "$INPUTS/ignored-setting.deck" max_size=8
    holds 'lacks("setting-ignored") and any(.settings[]; .name == "coll_tuned_allreduce_algorithm" and .state == "in effect")'
}

@test "a variable that does not exist is found in the user's parameter file" {
    [[ $OPEN_MPI ]] || skip "an Open MPI setting"
    mkdir .openmpi
    printf '# mine\ncoll_tuned_gatherv_algorithm = 3\ncoll_tuned_priority=31\n' >.openmpi/mca-params.conf
    HOME=$PWD launch 2 n=8
    holds '[found("setting-ignored") | .setting, .state] == ["coll_tuned_gatherv_algorithm", "unknown"]'
    holds 'any(.settings[]; .name == "coll_tuned_priority" and .read == "31" and .state == "undetermined")'
}

@test "a last bit that changes between repeats or ranks is not-reproducible" {
    PLANT=last-bit launch 2 workload=eigen n=64
    exits 0
    holds 'found("not-reproducible").message | contains("repeated")'
    PLANT=last-bit PLANT_RANK=1 launch 2 workload=eigen n=64
    holds 'found("not-reproducible").message | contains("ranks")'
    launch 2 workload=eigen n=64
    holds 'lacks("not-reproducible") and .reproducible == {across_ranks: true, across_steps: true}'
}

@test "nothing that looks like a secret enters a record" {
    MY_TOKEN=hunter1 UCX_AUTH_TOKEN=hunter2 OMPI_MCA_mca_base_env_list_note='A=1;PASSWORD=hunter3' \
        FI_PROXY=https://me:hunter4@example.org MKL_NOTE=hunter5a8F3k2L9q0Zx7 UCX_RNDV_THRESH=8192 launch 2 n=8
    holds '.stack.environment | .UCX_RNDV_THRESH == "8192" and .UCX_AUTH_TOKEN == "[withheld]"'
    run grep -raE 'hunter|precondition' out
    exits 1
}

@test "Intel MPI's forced allreduce algorithm is ignored under I_MPI_CBWR, and not blamed without it" {
    "$MPIRUN" --version | grep -q Intel || skip "an Intel MPI setting"
    I_MPI_ADJUST_ALLREDUCE=4 I_MPI_CBWR=2 launch 2 "$INPUTS/ignored-setting.deck" max_size=8
    holds 'found("setting-ignored") | .setting == "I_MPI_ADJUST_ALLREDUCE" and .state == "gated off"'
    I_MPI_ADJUST_ALLREDUCE=4 launch 2 "$INPUTS/ignored-setting.deck" max_size=8
    holds 'lacks("setting-ignored")'
}
