#!/usr/bin/env bats
# The search among a stack's settings.
# shellcheck disable=SC2016 # jq filters and scripts are in single quotes
load common

WRONG=$MINISCF_BUILD/tests/corrupt/byte.so

# A wrong MPI_Scan, in the record "out". Under ./faulty it shows unless CURE matches the environment.
plant_scan() {
    printf '%s\n' "ranks 2" "MPI_Scan count=4 datatype=MPI_DOUBLE op=MPI_SUM comm=world" >my.calls
    WRONG_IF="MPI_Scan:2:>:0" PRELOAD=$WRONG launch 2 workload=replay calls=my.calls
    printf '%s\n' '#!/bin/sh' 'env | grep -v ^CURE= | grep -qE "$CURE" || export WRONG_IF="MPI_Scan:2:>:0"' \
        'ranks=$1 && shift' "exec $MPIRUN -np \$ranks env LD_PRELOAD=$WRONG \"\$@\"" >faulty
    chmod +x faulty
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
@test "tune for memory finds a leaner solver or block, and confirms it in more launches" {
    launch 2 workload=eigen n=600 block=600 steps=1
    run "$MINISCF" tune out --for memory -o tuned --launcher "$(launcher)"
    exits 0
    holds '.cures[0] | .memory_change < -0.03 and .launches >= 5 and (.keys | length > 0)' tuned
    [[ $("$MINISCF" report tuned --format html) == *"Memory, leanest first"* ]]
}
