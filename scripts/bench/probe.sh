# shellcheck shell=bash
# The price of measuring: probe=on against probe=off, as the median ratio of neighbouring runs.
for size in "2400 3 $((2 * REPEATS)) 1" "1500 5 $((4 * REPEATS)) 1" "1000 13 $((4 * REPEATS)) 1" "256 13 $((16 * REPEATS)) 3"; do
    read -r n steps turns target <<<"$size"
    for ((turn = 0; turn < turns; turn++)); do
        for probe in $( ((turn % 2)) && echo on off || echo off on); do
            measure "$n $probe" 2 "n=$n" "steps=$steps" "probe=$probe"
        done
    done
    show "n = $n: probe=on adds %+.2f%% (target: under $target%%); runs with probe=off span %.1f%%" \
        "100 * (ratio(\"$n on\"; \"$n off\"; .seconds) - 1), (each(\"$n off\"; .seconds) | 100 * (max / min - 1))"
done
show 'the survey takes %.2f s (target: under 0.5)' 'of("256 on"; phase("survey").seconds.max)'

# Resident size from outside, in the middle of a run, since probe=off measures nothing itself.
for probe in on off; do
    "$MINISCF" run n=256 steps=1000000 time_limit=2s "probe=$probe" -o "$SCRATCH/resident-$probe" >/dev/null &
    sleep 1.5
    note "resident $probe" "$(awk '/VmRSS/ { print $2 / 1024 }' /proc/$!/status)"
    wait $! || true
done
show 'probe=on holds %+.2f MiB more (target: under 4)' 'of("resident on"; .value) - of("resident off"; .value)'
