# shellcheck shell=bash
# What plan foresees against the measured peak above MPI's own, which is the peak of the first grid.
while read -r ranks words; do
    # shellcheck disable=SC2086
    measure "$ranks $words" "$ranks" $words
    # shellcheck disable=SC2086
    foreseen=$("$MINISCF" plan $words "ranks=$ranks" --format json | jq '.rank_bytes / 1048576')
    show "%-62s %6.0f MiB, plan %+5.1f%%" "\"-np $ranks $words\",
        (of(\"$ranks $words\"; peak - phase(\"grid\").peak_bytes.max / 1048576) | ., 100 * ($foreseen / . - 1))"
done <<'END'
2 n=1500 steps=2
2 n=3000 steps=2
4 n=2000 steps=2
2 workload=eigen n=1500 steps=2
2 workload=eigen n=3000 steps=2
2 workload=eigen n=2000 steps=2 solver=evr
2 workload=eigen n=1500 steps=2 scalar=complex
2 workload=linear n=3000 steps=2
2 workload=linear n=8000 steps=1 block=128
2 workload=halo n=500 steps=10
4 workload=halo n=1000 steps=10
END
