#!/usr/bin/env bats
# The search for a stack's faults.
# shellcheck disable=SC2016 # jq filters are in single quotes
load common

WRONG=$MINISCF_BUILD/tests/corrupt/byte.so

# check FOLDER WORD...: on two ranks, with the faults of WRONG_IF.
check() {
    run "$MINISCF" check -o "$1" ranks=2 --launcher "$MPIRUN -np {ranks} env LD_PRELOAD=$WRONG" "${@:2}"
}

@test "every case that a check draws is a valid list that frees its handles, and the seed alone decides it" {
    local draws=$MINISCF_BUILD/tests/tools/draws
    "$draws" "${SEED:-1}" "${TRIALS:-300}"
    [[ $("$draws" 5 20) == "$("$draws" 5 20)" && $("$draws" 5 20) != "$("$draws" 6 20)" ]]
}

@test "step=every makes each loop a step, so a finding's step names the loop" {
    printf '%s\n' "ranks 1" "repeat 2" "MPI_Barrier comm=world" end "repeat 1" "MPI_Scan count=4 datatype=MPI_DOUBLE op=MPI_SUM comm=world" end >my.calls
    launch 1 workload=replay calls=my.calls step=every
    holds '.status == "ok" and .result.steps == 3'
    WRONG_IF="MPI_Scan:2:>:0" PRELOAD=$WRONG launch 1 workload=replay calls=my.calls step=every
    holds 'found("wrong-result").step == 3'
}

@test "a check whose launcher starts nothing is inconclusive, and bad words are refused" {
    run "$MINISCF" check -o out --launcher "false {ranks}"
    exits 3
    says "INCONCLUSIVE: the first launch did not start"
    run "$MINISCF" check -o out
    exits 2
    run "$MINISCF" check -o other --seed x
    exits 2
    [[ ! -e other ]]
}

@test "the known faults' lists and decks are valid on their ranks" {
    local file ranks
    while read -r file ranks; do
        [[ $file == *.deck ]] || file="workload=replay calls=$INPUTS/faults/$file"
        # shellcheck disable=SC2086
        "$MINISCF" plan ${file/#../$INPUTS} "ranks=$ranks" >/dev/null
    done < <(awk -F '[][ =]+' '/^\[/ {file = $2} /^ranks/ {print file, $2}' "$INPUTS/faults/known.faults")
    "$MINISCF" check --dry-run
}

# bats test_tags=long
@test "a check finds a planted fault once, with a record for bundle; compare and nightly tell it from those before" {
    check base --no-known --budget 25s
    holds '.kind == "check" and .finished and all(.findings[]; .call != "MPI_Iscan") and (.points[] | select(.label == "collectives").passed > 500)' base
    WRONG_IF="MPI_Iscan:2:>:9" check new --no-known --budget 35s
    exits 1
    says "wrong-result in MPI_Iscan; new; default settings"
    holds '[.findings[] | select(.call == "MPI_Iscan")] | length == 1 and .[0].hits > 1' new
    unpack "new/$(jq -r '.findings[] | select(.call == "MPI_Iscan").record' new/check.json)"
    WRONG_IF="MPI_Iscan:2:>:9" PRELOAD=$WRONG reproduce
    exits 1
    reproduce
    exits 0
    "$MINISCF" report new --format junit | xmllint --xpath '//testcase[@name="collectives"]/failure' - | grep -q MPI_Iscan

    # How far a search comes depends on the machine, so both sides keep the same other faults.
    jq '.findings |= map(select(.call != "MPI_Iscan"))' new/check.json >base/check.json
    run "$MINISCF" compare base new
    exits 1
    says "came wrong-result in MPI_Iscan"
    run "$MINISCF" compare new base
    exits 0
    says "went wrong-result in MPI_Iscan"
    mkdir -p history/nights/{1,2}
    mv base history/nights/1/stack
    mv new history/nights/2/stack
    "$ROOT/scripts/nightly" history --accept 1
    holds '.status == "failed" and ([.findings[].call] == ["MPI_Iscan"])' history
    "$ROOT/scripts/nightly" history --accept 2
    holds '.status == "ok"' history
}

# bats test_tags=long
@test "nightly runs a check from its suite" {
    echo "stack check --budget 4s --no-known ranks=1" >suite
    run "$ROOT/scripts/nightly" history suite --launcher "$(launcher)"
    exits 3
    true_of '.finished and .ranks == 1' history/nights/*/stack/check.json
}
