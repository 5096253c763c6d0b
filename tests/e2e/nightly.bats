#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq filters are in single quotes
load common

# One real sweep stands for every night; a stand-in for `miniscf sweep` copies it and scales its times.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$MINISCF" sweep --launcher "$(launcher)" n=64 steps=2 -o model >/dev/null
    jq '.repeat = 7' model/sweep.json >seven && mv seven model/sweep.json
    retime model 'range(7) as $i | .findings = [] | .seconds = 1 + $i / 100 | .phases |= map_values(.seconds = 0.01 | del(.step_seconds)) |
                  .phases["scf/solve/eigensolve"].seconds = 0.7 + $i / 100'
    cat >replay <<END
#!/usr/bin/env bash
[[ \$1 == sweep ]] || exec "$MINISCF" "\$@"
[[ \$2 != --dry-run ]] || exit 0
sleep "\${PAUSE:-0}"
cp -rT "$PWD/model" "\${*: -1}" && cd "\${*: -1}" || exit 2
jq -c "(\${SLOWER:-0} * if \${UNEVEN:-0} == 1 and input_line_number == 1 then -1 else 1 end) as \\\$more | .seconds += \\\$more |
       .phases[\"scf/solve/eigensolve\"].seconds += \\\$more | .software.mpi = \"\${MPI_NAME:-old}\" |
       .findings += [range(\${BROKEN:-0}) | {id: \"crash\", severity: \"fault\", message: \"It died.\"}]" "$PWD/model/launches.jsonl" >launches.jsonl
jq ".points[].seconds = 1 + \${SLOWER:-0} | .software.mpi = \"\${MPI_NAME:-old}\"" "$PWD/model/summary.json" >summary.json
END
    chmod +x replay
    printf '\xef\xbb\xbf# suite\r\n\r\nsmall\tn=64 steps=2  # a note' >suite
}

nightly() {
    MINISCF=$BATS_FILE_TMPDIR/replay run "$ROOT/scripts/nightly" history "${1:-$BATS_FILE_TMPDIR/suite}"
}

@test "a real night runs, and without an accepted baseline it is inconclusive" {
    run "$ROOT/scripts/nightly" history "$BATS_FILE_TMPDIR/suite" --repeat 1 --launcher "$(launcher)"
    exits 3
    says "no baseline has been accepted"
    grep -q '<skipped' history/junit.xml
    grep -q '<svg' history/report.html
}

@test "a regression names its first bad night and what changed then, until it is accepted" {
    nightly
    nightly --accept
    nightly
    exits 0
    SLOWER=0.3 MPI_NAME=new nightly
    exits 1
    SLOWER=0.3 MPI_NAME=new nightly
    holds '.nights as $n | found("time-regression") | .first_bad_night == $n[2] and .stack_changes == [{name: "mpi", base: "old", new: "new"}]' history
    grep -q '<failure type="time-regression"' history/junit.xml
    nightly --accept
    SLOWER=0.3 nightly
    exits 0
}

@test "slow drift is caught, and steady nights are not" {
    nightly
    first=$(ls history/nights)
    nightly --accept
    for drift in 0 0.01; do
        for night in {10..25}; do
            mkdir -p "history/nights/90$night"
            cp -r "history/nights/$first/small" "history/nights/90$night"
            jq ".points[].seconds = 1 + $drift * ($night - 10)" "history/nights/$first/small/summary.json" >"history/nights/90$night/small/summary.json"
        done
        holds "[.findings[].drift] == if $drift > 0 then [true] else [] end" history
    done
}

@test "two nightlies at once both land, and a killed one leaves no trace" {
    PAUSE=1 MINISCF=$BATS_FILE_TMPDIR/replay timeout -s KILL 0.5 "$ROOT/scripts/nightly" history "$BATS_FILE_TMPDIR/suite" 3>&- || true
    [[ -z $(ls history/nights) ]]
    PAUSE=0.3 nightly 3>&- &
    PAUSE=0.3 nightly
    wait
    holds '.nights | length == 2' history
}

@test "a bad suite line is refused before any sweep runs, and a case that has dropped out is inconclusive" {
    printf 'first n=64\nsecond absent.deck\n' >bad
    run "$ROOT/scripts/nightly" history bad --launcher "$(launcher)"
    exits 2
    says "bad:2"
    [[ $output != *"== first"* ]]
    printf 'small n=64\nother n=64\n' >both
    nightly both
    nightly --accept
    grep -q 'baseline 2' history/report.html
    nightly
    exits 3
    says "the night did not run it"
}

@test "a report that fails leaves the last pages as they were" {
    nightly
    cp history/report.html history/junit.xml .
    printf '%s\n' '#!/bin/sh' '[ "$3" != --format ] || exit 139' "exec '$BATS_FILE_TMPDIR/replay' \"\$@\"" >broken
    chmod +x broken
    MINISCF=$PWD/broken run "$ROOT/scripts/nightly" history "$BATS_FILE_TMPDIR/suite"
    exits 3
    says "report.html is not up to date"
    cmp report.html history/report.html
    cmp junit.xml history/junit.xml
}

# bats test_tags=long
@test "twelve nights: a regression, its recovery and a new fault, in each night's words and on the page" {
    local nights page
    nightly
    nightly --accept
    for night in {2..12}; do
        case $night in
        6 | 7 | 8) SLOWER=0.3 MPI_NAME=new nightly ;;
        11) BROKEN=1 nightly ;;
        *) nightly ;;
        esac
        case $night in
        6 | 7 | 8)
            exits 1
            says "mpi: old -> new"
            holds '.nights as $n | found("time-regression") | .first_bad_night == $n[5] and .stack_changes[0].new == "new"' history
            ;;
        11) exits 1 ;;
        *)
            exits 0
            says "no difference"
            ;;
        esac
    done
    says "4 nights failed"
    holds '[.verdicts[5:][] | .[:19]] == [range(3) | "FAILED: time-regres"] + ([range(2) | "OK: no regression a"] | . + ["FAILED: crash", .[0]])' history
    page=$(sed -n '/small: time by night/,/<\/figure>/p' history/report.html)
    [[ $(grep -c 'class="failed"' <<<"$page") == 4 && $(grep -c 'class="change"' <<<"$page") == 2 ]]
    [[ $(grep -c 'class="baseline"' <<<"$page") == 1 && $page == *'class="spread"'* ]]
    [[ $(wc -l <history/history.csv) == 13 && $(grep -c FAILED history/history.csv) == 4 ]]
    nights=(history/nights/*)
    run "$MINISCF" report "${nights[6]}"
    exits 1
    says "number 7"
}

@test "a night whose time is still open gets more launches" {
    nightly
    nightly --accept
    SLOWER=0.05 UNEVEN=1 nightly
    says "on to 14 launches"
    SLOWER=0.3 nightly
    [[ $output != *"more launches"* && $output != *"on to"* ]]
}
