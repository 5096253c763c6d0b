#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2034 # pick reads and sets variables by name
load common

@test "small molecules meet their reference energies on 1, 2, 3, 4 and 6 ranks with several block sizes" {
    for ranks in 1 2 3 4 6; do
        for molecule in water-1 oxygen formamide silylamine water-8; do
            for block in 1 5 32; do
                echo "geometry=$GEOMETRIES/$molecule.xyz block=$block"
            done
        done >cases
        run_cases "$ranks"
    done
    every_outcome '.result.converged and (.result.energy - ({"water-1": -5.806669739, oxygen: -9.131908662,
        formamide: -11.743248080, silylamine: -7.871922928, "water-8": -46.469245161}
        [.case | capture("(?<m>[^/]*)[.]xyz").m]) | fabs) < 1e-7'
}

@test "d orbitals, an odd electron count and fractional occupations meet their reference energies" {
    launch 2 geometry="$GEOMETRIES/silicon.xyz"
    holds '.result.energy | near(-84.434080230; 1e-7)'
    launch 2 geometry="$GEOMETRIES/graphene-radical.xyz"
    holds '.result.energy | near(-168.864437173; 1e-7)'
    launch 2 geometry="$GEOMETRIES/graphene.xyz" temperature=3000 vectors=205
    holds '.result.energy | near(-220.191454792; 1e-7)'
}

@test "an ion meets its reference energy" {
    printf '%s\n' 2 charge=-1 'O 0 0 0' 'H 0.97 0 0' >hydroxide.xyz
    launch 2 geometry=hydroxide.xyz block=2
    holds '.result.energy | near(-5.378046554; 1e-7)'
}

# bats test_tags=long
@test "property: every n from 1 to 250 is right, and the same, on random blocks and grids" {
    local seed=2027
    for n in $(seq 250); do
        echo "n=$n steps=1"
    done >cases
    run_cases 1
    for ranks in 2 3 4 6; do
        for n in $(seq $((ranks % 5)) 4 250); do
            pick block 2 3 7 16 32 64 70 100 256
            # shellcheck disable=SC2046
            pick grid $(grids "$ranks")
            pick scalar real real complex
            echo "n=$n steps=1 block=$block grid=$grid scalar=$scalar"
        done >cases
        run_cases "$ranks"
    done
    every_outcome '.result.n == (.case | capture("n=(?<n>[0-9]+)").n | tonumber)'
    true_of 'group_by(.result.n) | length == 250 and all(map(.result.energy) | max - min < 1e-9)' -s outcomes
}

@test "the sizes at which the queried workspace fails are right by default" {
    printf '%s\n' 'n=10 block=64' 'n=85 block=64' >cases
    run_cases 1
    echo 'n=100 block=64' >cases
    run_cases 2
    printf '%s\n' 'n=200 block=64' 'n=128 block=70' 'n=100 block=64 scalar=complex' >cases
    run_cases 4
    every_outcome .result.converged
}

@test "one eigenvector entry off by 1e-6 is a wrong result" {
    PLANT=wrong-entry PLANT_RANK=1 launch 2 n=400
    exits 1
    says "FAILED: wrong-result"
    holds '.status == "failed" and (found("wrong-result") | .phase == "scf/solve/check" and .call == "pdsyevd")'
    run "$MINISCF" report out
    exits 1
}

@test "a NaN in a vector, and a wrong density, are wrong results" {
    PLANT=not-a-number launch 1 n=40
    holds 'found("wrong-result").call == "pdsyevd"'
    PLANT=wrong-density launch 1 n=40
    holds 'found("wrong-result").call == "pdsyrk"'
}

@test "too few steps is not-converged, unless the steps were fixed" {
    launch 1 n=40 max_steps=3
    exits 1
    holds 'found("not-converged").severity == "fault"'
    launch 1 n=40 steps=3
    exits 0
    holds '.result.steps == 3 and (.result.converged | not)'
}
