# shellcheck shell=bash
# report and compare on 1000 launches, and a history of 1000 nights, all copied from one real launch.
timed() {
    local label=$1 start=$EPOCHREALTIME
    shift
    "$MINISCF" "$@" >/dev/null || (($? != 2))
    note "$label" "$EPOCHREALTIME - $start"
    show "$label: %.2f s (target: under 2)" "of(\"$label\"; .value)"
}
"$MINISCF" sweep n=64 ranks=2 --launcher "$MPIRUN -np {ranks}" -o "$SCRATCH/one" >/dev/null
mkdir "$SCRATCH/many"
jq '.repeat = 10 | .points |= [range(100) as $i | .[0] | .ranks = $i + 1 | .at.ranks = "\($i + 1)" | .label = "ranks=\($i + 1)"]' \
    "$SCRATCH/one/sweep.json" >"$SCRATCH/many/sweep.json"
jq -c 'range(1000) as $i | .point = $i % 100 | .seconds += $i / 1e6' "$SCRATCH/one/launches.jsonl" >"$SCRATCH/many/launches.jsonl"
timed "report on 1000 launches" report "$SCRATCH/many"
timed "compare of 1000 launches a side" compare "$SCRATCH/many" "$SCRATCH/many"
rm -r "$SCRATCH/one/runs"
mkdir -p "$SCRATCH/history/nights/1"
for name in a b c; do cp -r "$SCRATCH/one" "$SCRATCH/history/nights/1/$name"; done
for night in {2..1000}; do cp -rl "$SCRATCH/history/nights/1" "$SCRATCH/history/nights/$night"; done
echo 1 >"$SCRATCH/history/baseline"
timed "a history of 1000 nights of three cases" report "$SCRATCH/history" --format html
