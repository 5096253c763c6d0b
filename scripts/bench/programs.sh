# shellcheck shell=bash
# What watch adds to real programs, in whole-process time, with heaptrack beside it. DATA names the folder with programs/.
if [[ ! -d ${DATA:-}/programs ]]; then
    echo "  this needs DATA"
    return
fi
"$ROOT/scripts/setup" cp2k cp2k-data lammps heaptrack >/dev/null

# timed LABEL COMMAND...
timed() {
    local start=$EPOCHREALTIME
    (cd "$SCRATCH/work" && OMP_NUM_THREADS=1 "$MPIRUN" -np 2 "${@:2}" </dev/null >output 2>&1)
    note "$1" "$EPOCHREALTIME - $start"
    rm -rf "$SCRATCH/work/seen"
}

for program in "cp2k cp2k.psmp -i ot-md.inp" "lammps lmp -in lj.in"; do
    read -ra words <<<"$program"
    name=${words[0]}
    rm -rf "$SCRATCH/work" && cp -r "$DATA/programs/$name" "$SCRATCH/work" && chmod -R u+w "$SCRATCH/work"
    for ((turn = 0; turn < 2 * REPEATS; turn++)); do
        for side in $( ((turn % 2)) && echo plain watched || echo watched plain); do
            watcher=()
            [[ $side == plain ]] || watcher=("$MINISCF" watch -o seen --)
            timed "$name $side" "${watcher[@]}" "${words[@]:1}"
        done
    done
    timed "$name heaptrack" heaptrack "${words[@]:1}"
    show "$name, %.1f s: watch adds %+.1f%% (target: under 2%%), and heaptrack %+.0f%% in one run; unwatched runs span %.1f%%" \
        "of(\"$name plain\"; .value), 100 * (ratio(\"$name watched\"; \"$name plain\"; .value) - 1),
         100 * (of(\"$name heaptrack\"; .value) / of(\"$name plain\"; .value) - 1), (each(\"$name plain\"; .value) | 100 * (max / min - 1))"
done
