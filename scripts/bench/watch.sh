# shellcheck shell=bash
# What watch costs the real Siesta that belongs to MPIRUN, and how well the replay keeps its time. DATA names the
# folder with siesta/water-64.fdf.
siesta=$(dirname "$(command -v "$MPIRUN")")/siesta
if [[ ! -x $siesta || ! -d ${DATA:-}/siesta ]]; then
    echo "  needs Siesta beside the launcher, and DATA"
    return
fi
cp "$DATA"/siesta/*.{fdf,psf} "$SCRATCH"
for ((turn = 0; turn < REPEATS; turn++)); do
    for side in $( ((turn % 2)) && echo plain watched || echo watched plain); do
        watcher=()
        [[ $side == watched ]] && rm -rf "$SCRATCH/seen" && watcher=("$MINISCF" watch -o seen --)
        rm -f "$SCRATCH"/w.*
        start=$EPOCHREALTIME
        (cd "$SCRATCH" && "$MPIRUN" -np 2 "${watcher[@]}" "$siesta" water-64.fdf </dev/null >"$side" 2>/dev/null)
        note "$side" "$EPOCHREALTIME - $start"
        [[ $side == watched ]] || continue
        "$MINISCF" report "$SCRATCH/seen" --format json | jq -c '. + {name: "seen"}' >>"$SCRATCH/samples"
        measure replay 2 "$SCRATCH/seen/replay.deck"
    done
    diff <(grep -E '^ +scf:|^siesta:' "$SCRATCH/plain") <(grep -E '^ +scf:|^siesta:' "$SCRATCH/watched")
done
show 'the same energies; watched takes %+.2f%% longer (target: under 2%%); unwatched runs take %.1f s and span %.1f%%' \
    '100 * (ratio("watched"; "plain"; .value) - 1), of("plain"; .value), (each("plain"; .value) | 100 * (max / min - 1))'
show 'a solve takes %.3f s in Siesta; the replay %+.1f%%, and its eigensolver alone %+.1f%% (target: within 15%%)' \
    'def a_step(name): ([.phases[] | select(.name | test(name)).seconds.mean] | add) / .result.steps;
     def solve: a_step("/pd|solve/(cholesky|reduce|eigensolve|back_transform)");
     of("seen"; solve), 100 * (ratio("replay"; "seen"; solve) - 1), 100 * (ratio("replay"; "seen"; a_step("pdsyevd|eigensolve")) - 1)'
