# shellcheck shell=bash
# solver=warm against ELPA and evd: whole-process time on 2 ranks. OTHER_MINISCF and OTHER_MPIRUN name a second build
# with another ELPA, TBLITE names tblite, CASES picks from the cases below, and EVD_REPEATS spares turns of the slowest.

# Runs a peer, with the launcher of its build.
peer() {
    local label=$1 build=$2
    shift 2
    if [[ $build == other ]]; then
        # shellcheck source=/dev/null
        (export MPIRUN=$OTHER_MPIRUN && source "$ROOT/scripts/local-mpi.sh" && PROGRAM=$OTHER_MINISCF measure "$label" 2 "$@")
    else
        measure "$label" 2 "$@"
    fi
}

# The ELPA solver, build and block size with the fastest single step, as "build solver=... block=...".
fastest_elpa() {
    for build in this ${OTHER_MINISCF:+other}; do
        for words in solver=elpa{1,2}\ block={16,32,64}; do
            # shellcheck disable=SC2086
            peer "trial $name $build $words" "$build" "$@" $words steps=1
        done
    done
    show %s "map(select(.name | startswith(\"trial $name \"))) | min_by(phase(\"scf/solve\").seconds.max).name | ltrimstr(\"trial $name \")"
}

declare -A cases=(
    [water-300]="water-300 1210" [water-500]="water-500 2010" [silicon]="silicon-large 470"
    [complex]="n=1500 scalar=complex 760" [small]="n=200" [hot]="graphene temperature=3000" [radical]="graphene-radical")
for name in ${CASES:-water-300 water-500 silicon complex small hot radical}; do
    read -ra words <<<"${cases[$name]}"
    [[ ${words[0]} == *=* ]] || words[0]=geometry=$ROOT/inputs/geometries/${words[0]}.xyz
    elpa=()
    if [[ ${words[-1]} != *=* ]]; then
        fair=("vectors=${words[-1]}" keep_factor=on)
        unset 'words[-1]'
        read -ra elpa < <(fastest_elpa "${words[@]}" "${fair[@]}")
    fi
    for ((turn = 0; turn < REPEATS; turn++)); do
        measure "$name warm" 2 "${words[@]}" solver=warm
        ((turn >= ${EVD_REPEATS:-$REPEATS})) || measure "$name evd" 2 "${words[@]}"
        ((${#elpa[@]} == 0)) || peer "$name elpa" "${elpa[@]}" "${words[@]}" "${fair[@]}"
    done
    show "$name: warm %.2f s in %d steps, evd %.2f s in %d: %.2fx, with %.2fx its memory" \
        "of(\"$name warm\"; .wall), of(\"$name warm\"; .result.steps), of(\"$name evd\"; .wall), of(\"$name evd\"; .result.steps),
         of(\"$name evd\"; .wall) / of(\"$name warm\"; .wall), of(\"$name warm\"; peak) / of(\"$name evd\"; peak)"
    ((${#elpa[@]})) || continue
    show "  ELPA (${elpa[*]}) %.2f s: %.2fx" "of(\"$name elpa\"; .wall) | ., . / $(show %s "of(\"$name warm\"; .wall)")"
    [[ $name == water-* ]] || continue
    if [[ -x ${TBLITE:-} ]]; then
        start=$EPOCHREALTIME
        (cd "$SCRATCH" && ulimit -s unlimited && OMP_NUM_THREADS=2 OPENBLAS_NUM_THREADS=2 "$TBLITE" run --method gfn1 --acc 0.001 "${words[0]#*=}" >log)
        show "  tblite on two threads, once, %.1f s: %.2fx" "($EPOCHREALTIME - $start) as \$t | \$t, \$t / of(\"$name warm\"; .wall)"
    fi
    # The flops that the solver counted, against the rate of the run's own dgemm calibration.
    show "  %-9s %5.2f s, %4.0f%% of the dgemm rate (single precision can reach 200%%)" "[.[] | select(.name == \"$name warm\")][-1] |
        (1 / ([.by_rank[].gflops] | add)) as \$unit | .result as \$r |
        (phase(\"scf/warm/\" + (\"transform\", \"sweeps\", \"anchor\", \"density\")) | (.name[9:]) as \$p | \$p, .seconds.mean,
         100 * \$unit * \$r[\"gflop_\" + \$p] / .seconds.mean)"
done
