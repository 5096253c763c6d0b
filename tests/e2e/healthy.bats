#!/usr/bin/env bats
# No healthy library is accused.
load common

# valid RANKS COUNT SOLVER...: tests/tools/valid.c accuses nobody falsely, and passes nothing wrong.
valid() {
    needs_ranks "$1"
    timeout -k 5 200 "$MPIRUN" -np "$1" "$MINISCF_BUILD/tests/tools/valid" "${SEED:-21}" "${TRIALS:-$2}" "${@:3}" </dev/null >printed
    true_of '.falsely_accused + .wrongly_passed + .unproven == 0 and .passed > 10 * .rightly_accused' <(grep '^{"' printed)
}

@test "property: hard but valid problems accuse no solver that serial LAPACK agrees with" {
    # shellcheck disable=SC2046
    valid 1 150 $(solvers)
    # On several ranks, Netlib's pdsyevr never returns from some of these.
    # shellcheck disable=SC2046
    valid 2 60 $(solvers | sed s/evr//)
}

@test "an overlap whose factor hides its condition is no wrong result" {
    local matrix='BEGIN { n = 120; print "%%MatrixMarket matrix array real symmetric\n" n, n; OFMT = "%.17g"
        for (j = 1; j <= n; j++) for (i = j; i <= n; i++) { d = (0.36 * (i - j)) ^ 2; print exp(-d) * (energy ? 1 - 2 * d : 1) } }'
    awk -v energy=1 "$matrix" >h.mtx
    awk -v energy=0 "$matrix" >s.mtx
    for solver in $(solvers); do
        echo "matrix=h.mtx overlap=s.mtx solver=$solver steps=1 block=8"
    done >cases
    run_cases 1
    run_cases 2
    every_outcome '.result.eigenvalues[0] > 0'
}

@test "a half-filled degenerate level at 1 kelvin is no wrong result" {
    launch 1 "geometry=$GEOMETRIES/oxygen.xyz" temperature=1
    holds 'lacks("wrong-result")'
}
