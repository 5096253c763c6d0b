# shellcheck shell=bash
# What watch costs. First with miniscf as the program, from solves so small that the wrappers show, to a large one.
for size in "32 2000" "300 100" "3000 2"; do
    read -r n steps <<<"$size"
    words=(workload=eigen "n=$n" "steps=$steps" block=16 probe=off)
    for ((turn = 0; turn < REPEATS; turn++)); do
        for side in plain watched verified; do
            watcher=()
            [[ $side == plain ]] || watcher=("$MINISCF" watch -o "$SCRATCH/seen" --)
            [[ $side != verified ]] || watcher=("$MINISCF" watch -o "$SCRATCH/seen" --verify --)
            rm -rf "$SCRATCH/seen" "$SCRATCH/run"
            "$MPIRUN" -np 2 "${watcher[@]}" "$MINISCF" run "${words[@]}" -o "$SCRATCH/run" </dev/null >/dev/null
            note "$n $side" "$(jq .seconds "$SCRATCH/run/run.json")"
        done
    done
    show "n = $n, %.2f ms a step: watch adds %+.1f%%, and with --verify %+.1f%%" "1000 * of(\"$n plain\"; .value) / $steps,
        100 * (ratio(\"$n watched\"; \"$n plain\"; .value) - 1), 100 * (ratio(\"$n verified\"; \"$n plain\"; .value) - 1)"
done
rm -rf "$SCRATCH/seen" "$SCRATCH/run"
"$MPIRUN" -np 2 "$MINISCF" watch -o "$SCRATCH/seen" --save 1 -- "$MINISCF" run "${words[@]}" -o "$SCRATCH/run" </dev/null >/dev/null
note save "$("$MINISCF" report "$SCRATCH/seen" --format json | jq '.phases[] | select(.name == "program/save").seconds.max')"
show "--save writes $(du -cm "$SCRATCH"/seen/*.mtx | awk 'END { print $1 }') MiB for n = $n in %.1f s" 'of("save"; .value)'

# Then the real Siesta that belongs to MPIRUN, and how well the replay keeps its time. DATA names the folder with
# siesta/water-64.fdf.
siesta=$(dirname "$(command -v "$MPIRUN")")/siesta
if [[ ! -x $siesta || ! -d ${DATA:-}/siesta ]]; then
    echo "  the rest needs Siesta beside the launcher, and DATA"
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
        measure replay 2 "calls=$SCRATCH/seen"
    done
    diff <(grep -E '^ +scf:|^siesta:' "$SCRATCH/plain") <(grep -E '^ +scf:|^siesta:' "$SCRATCH/watched")
done
show 'the same energies; watched takes %+.2f%% longer (target: under 2%%); unwatched runs take %.1f s and span %.1f%%' \
    '100 * (ratio("watched"; "plain"; .value) - 1), of("plain"; .value), (each("plain"; .value) | 100 * (max / min - 1))'
show 'a solve takes %.3f s in Siesta; the replay %+.1f%%, and its eigensolver alone %+.1f%% (target: within 15%%)' \
    'def a_step(name): ([.phases[] | select(.name | test(name)).seconds.mean] | add) / .result.steps;
     def solve: a_step("/pd|solve/(cholesky|reduce|eigensolve|back_transform)");
     of("seen"; solve), 100 * (ratio("replay"; "seen"; solve) - 1), 100 * (ratio("replay"; "seen"; a_step("pdsyevd|eigensolve")) - 1)'
