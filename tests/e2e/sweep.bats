#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jq filters are in single quotes; pick sets variables by name
load common

@test "a sweep launches the product of its axes, and reports scaling for each phase in every format" {
    sweep n=64 steps=2 ranks=1,2 solver=evd,evr -o out
    exits 0
    says "4/4"
    holds '[.points[].label] == ["solver=evd ranks=1", "solver=evd ranks=2", "solver=evr ranks=1", "solver=evr ranks=2"]'
    holds '.points as $p | $p[3] | (.speedup | near($p[2].seconds / $p[3].seconds; 1e-9)) and .efficiency == .speedup / 2 and
           any(.phases[]; .name == "scf/solve/eigensolve" and .speedup > 0 and .peak_bytes > 0)'
    "$MINISCF" report out --format csv | grep -q '^"evr","2","scf/solve/eigensolve",1,1,'
    "$MINISCF" report out --format jsonl | true_of 'any(.params == {ranks: 2} and .callpath == "solver=evr->scf->solve" and .metric == "time")' -s
    "$MINISCF" report out/runs/1-1 --format csv | grep -q '^"scf/density",2,'
}

@test "weak scaling grows n, and users' text stays text" {
    sweep workload=linear n=100 steps=1 ranks=1,2 --weak 'env.NOTE==1+1 <b>&"$(touch x)' -o out
    holds '[.points[].n] == [100, 141] and .weak'
    "$MINISCF" report out --format csv | grep -qF "\"'=1+1 <b>&\"\"\$(touch x)\","
    [[ ! -e x && $("$MINISCF" report out --format html) != *'<b>'* ]]
    holds 'any(.settings[]; .name == "NOTE" and .state == "undetermined")' out/runs/2-1
}

@test "a bad point, launcher or secret is refused before anything runs" {
    for words in "ranks=1,2 grid=1x2" "ranks=1,1" "blok=1,2" "ppn=2" "env.MY_TOKEN=a,b" "--launcher nonesuch"; do
        # shellcheck disable=SC2086
        sweep $words -o out
        exits 2
        [[ ! -e out ]]
    done
}

@test "a sweep carries on past a hung and a crashed point" {
    PLANT=none sweep n=16 hang_timeout=0.3s env.PLANT=hang,crash,none -o out
    exits 1
    holds '[.points[].completed] == [0, 0, 1] and found("hang").point == "PLANT=hang ranks=1" and found("crash").severity == "fault"'
}

@test "an interrupted sweep resumes, and another sweep is refused its folder" {
    "$MINISCF" sweep --launcher "$(launcher)" n=8 --repeat 4 -o out >log 3>&- &
    until [[ -s out/launches.jsonl ]]; do sleep 0.02; done
    kill -KILL $!
    printf '\n{"point": 0, "sec' >>out/launches.jsonl
    holds '.status == "incomplete"'
    sweep n=8 --repeat 4 -o out
    exits 0
    holds '.points[0].completed == 4'
    sweep n=9 --repeat 4 -o out
    exits 2
}

@test "a forced algorithm does nothing without its gate, and changes the fingerprint with it" {
    [[ $OPEN_MPI ]] || skip "an Open MPI setting"
    sweep workload=collective max_size=8 steps=1 ranks=4 env.OMPI_MCA_coll_tuned_allreduce_algorithm=unset,4 \
        env.OMPI_MCA_coll_tuned_use_dynamic_rules=0,1 -o out
    holds '[.effects[] | select(.value == "4").fingerprint] == [false, true]'
    says "rules=0 ranks=4: does nothing"
}

@test "a sweep over settings ranks its points, keeps a collective's sizes, and shows a change from fault to pass" {
    sweep workload=collective max_size=8 steps=1 ranks=2 env.UCX_ANY=a,b,c -o out
    retime out 'range(7) as $i | .seconds = [2, 1, 0.5][.point] + $i / 100 | .table_seconds = .seconds | .peak_bytes = [1e7, 2e7, 1e6][.point] |
                .result.usec_by_bytes += {"4": [1, 2, 0.1][.point], "8": [4, 3, 0.1][.point]} |
                .findings = [select(.point == 2) | {id: "wrong-result", severity: "fault", message: "It is wrong."}]'
    holds '.rankings[0] | (.fastest | (.label | contains("ANY=b")) and .clear) and (.leanest.label | contains("ANY=a"))'
    holds '.rankings[0].by_size | (.["4"].label | contains("ANY=a")) and (.["8"].label | contains("ANY=b"))'
    holds '.points[1].speedup > 1.9'
    run "$MINISCF" report out
    says "to wrong-result)"
    run "$MINISCF" report out --format html
    says "Time, fastest first"
    says "Time by message size"
    [[ $output != *"Scaling against"* ]]
}

@test "the times of single steps show a slower phase through bursts of load" {
    sweep n=64 steps=6 -o base
    cp -r base new
    for side in base:1 new:1.1; do
        retime "${side%:*}" "range(7) as \$i | .findings = [] | .phases |= map_values(.seconds = 0.01 | .step_seconds = [range(6) | 0.01]) |
            .phases[\"scf/solve/eigensolve\"] |= (.step_seconds = [range(5) | ${side#*:} + \$i / 1000] + [1 + \$i] | .seconds = (.step_seconds | add)) |
            .seconds = .phases[\"scf/solve/eigensolve\"].seconds + 1"
    done
    run "$MINISCF" compare base new
    exits 1
    says "scf/solve/eigensolve went from"
    cp -r new fast
    retime fast '.seconds *= 0.7 | .phases[] |= (.seconds = ([.seconds, 0.5] | max) * 0.7 | .step_seconds[] *= 0.7)'
    run "$MINISCF" compare base fast
    says "the machine was faster"
    cp -r base better
    retime better '.phases[].seconds |= ([., 0.5] | max) | .phases["scf/density"].step_seconds[] = 1e-6 | .phases["scf/mix"].step_seconds[] = 1e-6'
    run "$MINISCF" compare base better
    [[ $output != *"eigensolve went"* ]]
    retime new '.phases[] |= del(.step_seconds)'
    run "$MINISCF" compare base new
    [[ $status != 1 ]]
}

@test "compare finds more memory and a changed energy, shows where the memory is, and refuses unlike cases" {
    RECORD=base launch 2 n=64
    RECORD=twin launch 2 n=64
    run "$MINISCF" compare base twin
    exits 3
    says "INCONCLUSIVE"
    PLANT=ballast PLANT_SIZE=4e6 RECORD=heavy launch 2 n=64
    run "$MINISCF" compare base heavy --format json
    exits 1
    true_of '(.findings[0] | .id == "memory-regression" and .phase == "scf/solve/eigensolve") and any(.stack_changes[]; .name == "LD_PRELOAD") and
           (.points[0].footprint | .[1].other_heap - .[0].other_heap > 7e6)' <<<"$output"
    cp "$GEOMETRIES/water-1.xyz" .
    RECORD=before launch 1 geometry=water-1.xyz
    sed -i '3s/0.00000000/0.00010000/' water-1.xyz
    RECORD=after launch 1 geometry=water-1.xyz
    run "$MINISCF" compare before after --format junit
    exits 1
    says '<failure type="result-changed"'
    if command -v xmllint; then xmllint --noout - <<<"$output"; fi
    run "$MINISCF" compare base before
    exits 2
    says "unlike cases"
}

# bats test_tags=long
@test "compare places a slower eigensolver, and passes the same sweep" {
    sweep n=150 steps=4 --repeat 5 -o base
    PLANT=slow-solver PLANT_SIZE=20 sweep n=150 steps=4 --repeat 5 -o slow
    run "$MINISCF" compare base slow --format json
    exits 1
    true_of '.findings[0] | .id == "time-regression" and .phase == "scf/solve/eigensolve"' <<<"$output"
    run "$MINISCF" compare base base
    exits 0
}

@test "a launch that never started is no fault, and is made again" {
    printf '%s\n' '#!/bin/sh' 'test -e slots || { echo "not enough slots"; exit 1; }' 'exec "$@"' >launcher
    chmod +x launcher
    run "$MINISCF" sweep n=8 --launcher ./launcher -o out
    exits 3
    says "did not start"
    says "not enough slots"
    holds '.findings == [] and .lost[0].point == "ranks=1"'
    touch slots
    run "$MINISCF" sweep n=8 --launcher ./launcher -o out
    exits 0
    holds '.lost == [] and .points[0].completed == 1'
    rm slots
    PLANT=wrong-entry RECORD=wrong launch 1 n=8
    run "$MINISCF" shrink wrong --launcher ./launcher -o small
    exits 3
    says "did not start"
    says "not enough slots"
}

@test "a sweep that met a full disk resumes with no fault" {
    mkdir disk
    unshare -m mount -t tmpfs none disk 2>/dev/null || skip "needs the right to mount"
    run unshare -m sh -c 'mount -t tmpfs -o size=100k none disk; "$0" sweep n=8 --repeat 5 --launcher "$1" -o disk/out
        mount -o remount,size=9m disk; "$0" sweep n=8 --repeat 5 --launcher "$1" -o disk/out && cp -r disk/out out' "$MINISCF" "$(launcher)"
    exits 0
    holds '.findings == [] and .points[0].completed == 5'
    [[ -e out/runs/1-6.log ]]
}

# bats test_tags=long
@test "compare is inconclusive when the new side lacks a point, and Extra-P gets every call path at every coordinate" {
    sweep n=8,9 block=2,3 solver=evd,gvx -o base
    retime base 'range(7) as $i | .'
    cp -r base new
    jq '.points |= .[:7]' base/sweep.json >new/sweep.json
    run "$MINISCF" compare base new
    exits 3
    says "the new side lacks n=9 block=3 solver=gvx"
    run "$MINISCF" compare base new --format JUnit
    says '<skipped message="the new side lacks'
    retime base 'if .point == 0 then .completed = false elif .point == 2 then del(.phases["scf/mix"]) else . end'
    "$MINISCF" report base --format jsonl >lines 2>note || true
    true_of 'group_by([.callpath, .metric]) | map(map(.params) | unique) | unique | length == 1 and (.[0] | length) == 3' -s lines
    grep -q '2 of 8 points are left out' note
}

# bats test_tags=long
@test "property: whatever stands in a field of a sweep's files, every format prints or refuses" {
    local seed=${SEED:-6} status
    sweep n=8 ranks=1,2 -o model
    cp -r model out
    jq '.points[].at.ranks |= tonumber' model/sweep.json >out/sweep.json
    "$MINISCF" report out --format CSV | grep -q '^"2","whole run"'
    "$MINISCF" report out --format JSONL | true_of 'any(.params.ranks == 2)' -s
    for _ in $(seq "${TRIALS:-40}"); do
        pick file sweep.json launches.jsonl
        pick value null 0 -1 1e300 '"x"' '[]' '{}' '[1]' true
        cp model/sweep.json model/launches.jsonl out
        jq -c "[paths | select(.[2:3] != [\"deck\"] and .[:1] != [\"phases\"] or length < 3)] as \$all |
               setpath(\$all[$((seed / 64)) % (\$all | length)]; $value)" "model/$file" >"out/$file"
        for words in "report out --format "{text,csv,html,jsonl,junit} "compare model out" "compare out model --format html"; do
            status=0
            # shellcheck disable=SC2086
            "$MINISCF" $words >printed 2>&1 || status=$?
            ((status <= 3)) || ! echo "$words: status $status with seed $seed"
        done
    done
}
