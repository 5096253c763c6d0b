# shellcheck shell=bash
# How often compare is right on this machine, with 7 launches a side. The planted faults are preloaded on both sides, so
# the stack looks the same and the verdict rests on the times alone.
faults=$(printf '%s:' "$MINISCF_BUILD"/tests/faults/solver.so)
planted_sweep() {
    PLANT=$2 PLANT_SIZE=$3 "$MINISCF" sweep n=512 steps=13 ranks=2 --repeat 7 --launcher "$MPIRUN -np {ranks} env LD_PRELOAD=$faults" \
        -o "$SCRATCH/$1" >/dev/null
}
count_pairs() {
    for base in "$SCRATCH"/same-*; do
        for new in "$SCRATCH/$1"-*; do
            [[ $base == "$new" ]] || "$MINISCF" compare "$base" "$new" --format json || true
        done
    done | jq -rs "\"\(map(select(any(.findings[]; $2))) | length) of \(length)\""
}
for turn in {1..8}; do
    planted_sweep "same-$turn" none 0
    planted_sweep "slow-$turn" slow-solver 0.1
    ((turn > 4)) || planted_sweep "slight-$turn" slow-solver 0.05
done
planted_sweep heavy-1 ballast "$("$MINISCF" report "$SCRATCH/same-1" --format json | jq '.points[0].peak_bytes * 0.05')"
echo "  false alarms: $(count_pairs same '.severity == "fault"') (target: 1 in 50)"
echo "  a 10% slower eigensolver placed: $(count_pairs slow '.id == "time-regression" and .phase == "scf/solve/eigensolve"') (target: 9 in 10)"
echo "  a 5% slower one placed: $(count_pairs slight '.id == "time-regression" and .phase == "scf/solve/eigensolve"')"
echo "  5% more memory caught: $(count_pairs heavy '.id == "memory-regression"') (target: all)"
