#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2034 # pick reads and sets variables by name
load common

# Outcomes come in pairs, evd then warm.
warm_matches_evd() {
    every_outcome .result.converged
    # shellcheck disable=SC2016 # a jq variable
    true_of '. as $all | range(0; length; 2) | [$all[.].result, $all[. + 1].result]
        | (.[0].energy - .[1].energy | fabs) <= 2e-8 and .[1].steps <= .[0].steps + 2 and .[1].density_error <= 1e-8' -s outcomes
}

@test "warm gives evd's energy in at most two more steps, real and complex" {
    printf "geometry=$GEOMETRIES/%s\n" {water-1,oxygen,formamide,silylamine,water-8,silicon,water-64}.xyz\ scalar={real,complex}\ solver={evd,warm} >cases
    run_cases 2
    warm_matches_evd
    every_outcome '(.case | test("water.*warm") | not) or (.result | .diagonalisations == 1 and .double_diagonalisations == 0)'
}

# bats test_tags=long
@test "property: warm matches evd on random sizes, blocks and grids" {
    local seed=17
    for ranks in 1 2 3 4 6; do
        for _ in {1..6}; do
            pick n {1..100} 410
            pick block 3 8 32 64
            # shellcheck disable=SC2046
            pick grid $(grids $ranks)
            pick scalar real complex
            printf "n=$n block=$block grid=$grid scalar=$scalar solver=%s\n" evd warm
        done >cases
        run_cases $ranks
    done
    warm_matches_evd
}

@test "without a gap, with an odd count or when hot, warm diagonalises and says how often" {
    printf "geometry=$GEOMETRIES/%s\n" {oxygen.xyz,graphene-radical.xyz,"water-8.xyz temperature=20000"}\ solver={evd,warm} >cases
    run_cases 2
    warm_matches_evd
    every_outcome '(.case | test("warm") | not) or .result.double_diagonalisations == .result.steps'
    launch 1 "geometry=$GEOMETRIES/oxygen.xyz" solver=warm
    says "3 in double"
}

@test "a planted level crossing gets the right answer; without it the basis is kept" {
    for ranks in 1 2 4; do
        needs_ranks $ranks
        "$MPIRUN" -np $ranks "$MINISCF_BUILD/tests/tools/crossing"
        "$MPIRUN" -np $ranks "$MINISCF_BUILD/tests/tools/crossing" healthy
    done
}

@test "with a wrong psgemm, warm either names the fault or diagonalises to the right answer" {
    PLANT=wrong-psgemm launch 2 "$INPUTS/water-64.deck" solver=warm
    holds 'if .status == "ok" then .result | .double_diagonalisations > 0 and (.energy | near(-371.929303384; 1e-7))
           else found("wrong-result").severity == "fault" end'
}
