#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2034 # pick reads and sets variables by name
load common

@test "every solver, real and complex, converges to the reference energy" {
    for solver in $(solvers); do
        for words in scalar=real "scalar=complex triangle=upper" "vectors=40 regrid=on"; do
            echo "geometry=$GEOMETRIES/water-8.xyz block=8 solver=$solver $words"
        done
    done >cases
    echo "geometry=$GEOMETRIES/water-8.xyz keep_factor=on regrid=on block=8" >>cases
    run_cases 2
    run_cases 4
    every_outcome '(.result.energy + 46.469245161 | fabs) < 1e-7'
}

# bats test_tags=long
@test "property: every solver finds known spectra on random sizes, subsets, triangles and grids" {
    local seed=${SEED:-3}
    for ranks in 1 2 3 4 6; do
        for solver in $(solvers); do
            for _ in $(seq "${TRIALS:-12}"); do
                pick n {1..140}
                pick block 1 2 5 8 16 32 64
                # shellcheck disable=SC2046
                pick grid $(grids "$ranks")
                pick scalar real complex
                pick triangle lower upper
                pick spectrum spread clustered degenerate
                pick problem problem=standard condition=10 condition=1e8
                pick vectors "$n" "$n" $((n / 2 + 1)) $((n / 20 + 1))
                [[ $solver == gvx && $problem == *standard ]] && problem=
                # ELPA needs a block on every rank, and has a fault of its own at block size 1 (docs/workloads.md).
                [[ $solver == elpa* ]] && block=$((block + (block == 1))) n=$((n + 6 * block))
                echo "workload=eigen steps=1 solver=$solver n=$n block=$block grid=$grid scalar=$scalar" \
                    "triangle=$triangle spectrum=$spectrum $problem vectors=$vectors"
            done
        done >cases
        echo "workload=eigen steps=1 solver=evr n=2 triangle=upper" >>cases
        run_cases "$ranks"
    done
    every_outcome '.result.eigenvalue_error < 1e-5'
}

@test "the known wrong-eigenvector decks pass with a safe workspace, and fail without it where the library has the fault" {
    for deck in "$INPUTS"/wrong-vectors-*.deck; do
        ranks=$("$MINISCF" plan "$deck" --format json | jq .ranks)
        launch "$ranks" "$deck" workspace=safe
        exits 0
        launch "$ranks" "$deck"
        if has_workspace_faults; then
            exits 1
            holds 'found("wrong-result").next | contains("workspace=safe")'
        fi
        holds '.status == "ok" or found("wrong-result", "library-error").severity == "fault"'
    done
}

@test "a non-zero info on one rank is put into words" {
    PLANT=info PLANT_SIZE=-14 PLANT_RANK=1 launch 2 workload=eigen n=64
    exits 1
    holds 'found("library-error") | .ranks == [1] and .phase == "eigen/solve/eigensolve" and
           (.message | contains("refused its argument 14"))'
}

@test "regrid makes a grid in every step, and keep_factor factors once" {
    launch 2 workload=eigen n=40 steps=4 regrid=on keep_factor=on
    holds 'phase("eigen/solve/grid").calls == 4 and phase("eigen/solve/cholesky").calls == 1'
}

@test "a solver that does not fit the case is refused" {
    refuses "cannot solve a standard problem" workload=eigen solver=gvx problem=standard
    refuses "not for workload=scf" solver=lu
    refuses "does nothing in workload=halo" workload=halo vectors=3
}
