# shellcheck shell=bash
# A real run on 64 ranks, and report on a record widened from it to 10,000.
[[ $OPEN_MPI ]] && ranks=64 || ranks=2
measure wide "$ranks" n=300 block=16 steps=12
show "a run on $ranks ranks takes %.1f s" 'of("wide"; .wall)'
"$MINISCF_BUILD/tests/tools/widen" "$SCRATCH/run" "$SCRATCH/wide" 10000
for format in text json; do
    for ((turn = 0; turn < 3; turn++)); do
        start=$EPOCHREALTIME
        "$MINISCF" report "$SCRATCH/wide" --format $format >/dev/null
        note $format "$EPOCHREALTIME - $start"
    done
    show "report on 10,000 ranks as $format: %.2f s (target: under 2)" "of(\"$format\"; .value)"
done
