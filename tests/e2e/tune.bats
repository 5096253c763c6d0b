#!/usr/bin/env bats
# The search among a stack's settings.
# shellcheck disable=SC2016 # jq filters and scripts are in single quotes
load common

WRONG=$MINISCF_BUILD/tests/corrupt/byte.so

# faulty_launcher LIBRARY SETTING...: ./faulty plants that fault, unless CURE matches the environment.
faulty_launcher() {
    printf '%s\n' '#!/bin/sh' "env | grep -v ^CURE= | grep -qE \"\$CURE\" || export ${*:2}" 'ranks=$1 && shift' \
        "exec $MPIRUN -np \$ranks env LD_PRELOAD=$1 \"\$@\"" >faulty
    chmod +x faulty
}

# A wrong MPI_Scan, in the record "out".
plant_scan() {
    printf '%s\n' "ranks 2" "MPI_Scan count=4 datatype=MPI_DOUBLE op=MPI_SUM comm=world" >my.calls
    WRONG_IF="MPI_Scan:2:>:0" PRELOAD=$WRONG launch 2 workload=replay calls=my.calls
    faulty_launcher "$WRONG" "'WRONG_IF=MPI_Scan:2:>:0'"
}

@test "tune refuses a healthy record without a goal, and bad words, and leaves no folder" {
    launch 1 n=8
    run "$MINISCF" tune out -o tuned
    exits 2
    says "give --for time or --for memory"
    run "$MINISCF" tune out --for speed -o tuned
    exits 2
    [[ ! -e tuned ]]
}

# bats test_tags=long
@test "tune names the one setting that cures a fault, and the ticket gives it as a workaround" {
    [[ $OPEN_MPI ]] || skip "Open MPI's settings"
    plant_scan
    CURE="scan_algorithm=recursive_doubling" run "$MINISCF" tune out -o tuned --launcher "./faulty {ranks}"
    exits 0
    says "export OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_scan_algorithm=recursive_doubling"
    holds '(.cures | length == 1) and (.points[1].label | contains("scan_algorithm"))' tuned
    unpack out --tune tuned
    grep -q "scan_algorithm=recursive_doubling" vendor/report.md
}

# bats test_tags=long
@test "tune says so when no setting cures the fault" {
    plant_scan
    CURE="^never$" run "$MINISCF" tune out -o tuned --launcher "./faulty {ranks}"
    exits 1
    says "NO CURE: none of"
    holds '.cures == [] and (.points | length > 5)' tuned
}

# bats test_tags=long
@test "tune for memory finds the lean setting, and confirms it in more launches" {
    launch 1 workload=eigen n=32 steps=1
    faulty_launcher "$MINISCF_BUILD/tests/faults/solver.so" PLANT=ballast PLANT_SIZE=2e7
    CURE="fbox_max=0|FIFO_SIZE=16|I_MPI_SHM=" run "$MINISCF" tune out --for memory -o tuned --launcher "./faulty {ranks}"
    exits 0
    holds '.cures[0] | .memory_change < -0.2 and .launches >= 5 and (.label | test("fbox_max|FIFO_SIZE|I_MPI_SHM"))' tuned
    [[ $("$MINISCF" report tuned --format html) == *"Memory, leanest first"* ]]
}
