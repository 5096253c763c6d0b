# shellcheck shell=bash
# What the log adds to a call that costs MPI next to nothing, and to the peak memory over 100 million of them.
calls_under() {
    local label=$1 watcher=() result
    [[ $label == plain* ]] || watcher=("$MINISCF" watch -o "$SCRATCH/seen" --)
    rm -rf "$SCRATCH/seen"
    result=$("$MPIRUN" -np 1 "${watcher[@]}" "$MINISCF_BUILD/tests/hosts/calls" "${@:2}" </dev/null)
    note "$label" "[${result/ /,}]"
}

for mode in repeated varied; do
    for ((turn = 0; turn < REPEATS; turn++)); do
        calls_under "plain $mode" $mode 5000000
        calls_under "watched $mode" $mode 5000000
    done
    calls_under "long $mode" $mode 100000000
    show "$mode calls: watch adds %.0f ns to %.0f ns (target: under 50), and %.1f MiB over 100 million" \
        "of(\"watched $mode\"; .value[0]) - of(\"plain $mode\"; .value[0]), of(\"plain $mode\"; .value[0]),
         (of(\"long $mode\"; .value[1]) - of(\"plain $mode\"; .value[1])) / 1024"
done
