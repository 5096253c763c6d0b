#!/usr/bin/env bats
# No wrong answer from a library passes.
# shellcheck disable=SC2154,SC2034,SC2016 # pick reads and sets variables by name; jq filters are in single quotes
load common

export PRELOAD=$MINISCF_BUILD/tests/corrupt/outputs.so

# trials RANKS ROUTINE CALLS WORD...: adds a healthy case to "cases", and then the same with an error of random place and
# size in one of the routine's first CALLS calls.
trials() {
    local ranks=$1 routine=$2 calls=$3 words
    # shellcheck disable=SC2046
    pick grid $(grids "$ranks")
    words="${*:4} grid=$grid"
    echo "CORRUPT=none $words"
    for ((trial = 0; trial < ${TRIALS:-6}; trial++)); do
        pick size {,-}1e{-6,-6,-6,-5,-4,-2,0,3,6,12,30,150,300} inf -inf nan
        pick place {1..999}
        echo "CORRUPT=$routine,$((place % calls + 1)),$((place + 1000 * trial)),$size,$seed $words"
    done
} >>cases

# Each case fails, with one of the findings that a library's wrong output can cause, or gives the healthy case's result.
# Every routine must have been spoilt at least once.
caught_or_harmless() {
    sed -n 's/^CORRUPT=\([^,]*\),.*/\1/p' <(jq -r .case outcomes) | sort -u | diff - <(sed -n 's/^spoilt \([^,]*\),.*/\1/p' spoilt | sort -u)
    jq -sc 'def answer: [.result | .energy, .error, (.eigenvalues // [])[] | numbers];
        foreach .[] as $case (null; if $case.case | startswith("CORRUPT=none") then $case else . end;
            {case: $case.case, failure: $case.failure, healthy: (. == $case),
             change: ([answer, ($case | answer)] | transpose | map((.[0] // 1e9) - (.[1] // 1e8) | fabs) | max // 1)})' outcomes >judged
    jq -c 'select(if .healthy then .failure else (.failure.id // "" | test("wrong-result|library-error") | not) and .change > 1e-7 end)' judged >missed
    diff missed /dev/null
    true_of 'map(select(.failure? != null)) | length > 0' -s judged
}

# Each failure names the routine that was spoilt.
rightly_blamed() {
    true_of '.failure? == null or (.failure.call as $call | .case | startswith("CORRUPT=" + $call + ","))' outcomes
}

# bats test_tags=long
@test "property: an error in any routine of the eigensolver's route is caught and named, or is harmless" {
    local seed=${SEED:-11} routine words
    local routes=("pdgemr2d pzgemr2d 3 redistribute=on column_block=3" "pdpotrf pzpotrf 2" "pdsyngst pzhengst 2" "pdsygst pzhegst 2 reduction=gst"
        "pdsyevd pzheevd 2" "pdsyev pzheev 2 solver=ev" "pdsyevr pzheevr 2 solver=evr" "pdsyevx pzheevx 2 solver=evx"
        "pdsygvx pzhegvx 2 solver=gvx" "pdtrsm pztrsm 2")
    [[ $(solvers) != *elpa* ]] || routes+=("pdtran pztranc 2 solver=elpa1" "elpa_eigenvectors elpa_eigenvectors 2 solver=elpa"{1,2})
    for ranks in 1 2 4; do
        rm -f cases
        for route in "${routes[@]}" "pdsyrk pzherk 2 workload=scf"; do
            read -r real complex calls words <<<"$route"
            for scalar in real complex; do
                pick n {24..70}
                pick triangle lower upper
                pick vectors "$n" $((n * 3 / 4))
                pick workload workload=scf "workload=eigen condition="{10,1e4}
                [[ $words != *scf ]] || workload=
                trials "$ranks" "${!scalar}" "$calls" "$workload n=$n block=5 steps=2 scalar=$scalar triangle=$triangle vectors=$vectors $words"
            done
        done
        run_cases "$ranks" 2>>spoilt
    done
    caught_or_harmless
    rightly_blamed
}

# bats test_tags=long
@test "property: an error in any routine of the warm solver or a linear solve is caught, or is harmless" {
    local seed=${SEED:-12} words
    for ranks in 1 2; do
        rm -f cases
        while read -r real complex calls words; do
            for scalar in real complex; do
                pick n {30..60}
                trials "$ranks" "${!scalar}" "$calls" "n=$n block=7 scalar=$scalar $words"
            done
        done <<'END'
pspotrf pcpotrf 9 solver=warm
pssyngst pchengst 1 solver=warm
pssyevd pcheevd 1 solver=warm
pstrsm pctrsm 6 solver=warm
psgeadd pcgeadd 2 solver=warm
psgemm pcgemm 150 solver=warm
pssyrk pcherk 6 solver=warm
pssyr2k pcher2k 8 solver=warm
pdgemm pzgemm 24 solver=warm
pdpotrf pzpotrf 6 solver=warm
pdtrsm pztrsm 12 solver=warm
pdsyrk pzherk 6 solver=warm
pdgetrf pzgetrf 3 workload=linear
pdgetrs pzgetrs 3 workload=linear
pdpotrf pzpotrf 3 workload=linear solver=cholesky
pdpotrs pzpotrs 3 workload=linear solver=cholesky
pdgeqrf pzgeqrf 3 workload=linear solver=qr
pdormqr pzunmqr 3 workload=linear solver=qr
pdtrsm pztrsm 3 workload=linear solver=qr
END
        run_cases "$ranks" 2>>spoilt
    done
    caught_or_harmless
}

@test "property: an error in what any MPI call delivers is caught, or is harmless" {
    local seed=${SEED:-13}
    printf '%s\n' '%%MatrixMarket matrix array real symmetric' '3 3' 2 1 0 2 0 5 >small.mtx
    for words in "n=20 steps=2" "workload=eigen n=20 solver=gvx vectors=9" "workload=linear n=20" "workload=halo n=12 steps=10"; do
        TRIALS=${TRIALS:-40} trials 1 MPI_Allreduce 60 "$words"
    done
    trials 1 MPI_Gatherv 2 workload=halo n=12 steps=10
    run_cases 1 2>>spoilt
    rm cases
    trials 2 MPI_Isend 130 workload=halo n=24 levels=2 steps=2
    trials 2 MPI_Scatterv 1 matrix=small.mtx block=1
    run_cases 2 2>>spoilt
    caught_or_harmless
}

@test "property: one wrong entry in any call of a collective or a set-up round is caught" {
    local seed=${SEED:-14}
    for operation in Bcast Reduce Allreduce Gather Gatherv Scatterv Allgatherv Alltoall; do
        trials 2 "MPI_$operation" 450 "workload=collective steps=1 max_size=32 operation=$operation"
    done
    trials 2 MPI_Sendrecv 5 workload=setup operation=datatype steps=5
    trials 2 pdgemr2d 5 workload=setup operation=gemr2d n=20 block=3 steps=5
    run_cases 2 2>spoilt
    sed -n 's/^spoilt /CORRUPT=/p' spoilt | sort >planted
    (($(cut -d , -f 1 planted | uniq | wc -l) == 10))
    jq -r 'select(.failure.id == "wrong-result").case | split(" ")[0]' outcomes | sort | diff - planted
}

@test "a wrong sum or broadcast of miniscf's own names the MPI call, and not the solver" {
    CORRUPT=MPI_Allreduce,9,1,1e-6 launch 2 n=40
    died
    holds 'found("wrong-result").call == "MPI_Allreduce"'
    CORRUPT=MPI_Bcast,3,2,1e-6 launch 2 "geometry=$GEOMETRIES/water-8.xyz" # that place is on rank 1
    holds 'found("wrong-result") | .call == "MPI_Bcast" and .ranks == [1]'
}

@test "broadcasts that deliver nothing but now and then are caught" {
    PLANT=lazy-bcast launch 2 workload=collective operation=bcast max_size=64 steps=1
    exits 1
    holds 'found("wrong-result") | .call == "MPI_Bcast" and .ranks == [1]'
}

@test "a huge pivot from pdpotrf does not excuse itself, and pdsyrk is checked where the overlap is zero" {
    PLANT=huge-pivot launch 1 n=128
    exits 1
    holds 'found("wrong-result").call == "pdpotrf"'
    PLANT=far-density launch 1 n=512 steps=1
    exits 1
    holds 'found("wrong-result").call == "pdsyrk"'
}

@test "property: a subset that skips any one eigenpair is caught, and a whole one is shown to be whole" {
    local seed=${SEED:-15}
    awk 'BEGIN { n = 40; print "%%MatrixMarket matrix array real symmetric\n" n, n
                 for (j = 1; j <= n; j++) for (i = j; i <= n; i++) print sin(i * j) }' >own.mtx
    awk 'BEGIN { n = 40; print "%%MatrixMarket matrix array real symmetric\n" n, n
                 for (j = 1; j <= n; j++) for (i = j; i <= n; i++) print 0.5 ^ (i - j) }' >overlap.mtx
    for ranks in 1 2 4; do
        for routine in pdsyevr pzheevr pdsyevx pzheevx pdsygvx pzhegvx; do
            for problem in "n=128 vectors=80" "matrix=own.mtx overlap=overlap.mtx vectors=25"; do
                pick triangle lower upper
                pick any {2..24}
                words="$problem steps=1 block=8 triangle=$triangle solver=${routine:4} scalar=$([[ $routine == pd* ]] && echo real || echo complex)"
                for wish in none "$routine,1,"{1,"$any","${problem##*=}"}",skip,$seed"; do
                    echo "CORRUPT=$wish $words"
                done
            done
        done >cases
        run_cases "$ranks"
    done
    true_of 'if .case | test("none") then .failure? == null and .result.unproven_subsets == 0
             else .failure.message | test("skipped an eigenvalue") end' outcomes
}

@test "watch --verify catches a skipped eigenpair too" {
    for solver in evr gvx; do
        CORRUPT=pdsy$solver,1,1,skip watch 2 --verify -- "$MINISCF" run -o "skipping-$solver" n=128 steps=1 solver=$solver vectors=80
        holds 'found("wrong-result") | .call == "pdsy'$solver'" and (.message | test("skipped an eigenvalue"))'
        watch 2 --verify -- "$MINISCF" run -o "whole-$solver" n=128 steps=1 solver=$solver vectors=80
        holds '.status == "ok" and .watch.verified == 1 and all(.watch.unseen[]; test("subset") | not)'
    done
}

@test "where the solver leaves nothing to count eigenvalues by, the verdict says what was not checked" {
    PLANT=wiped-input launch 1 n=40 solver=evr vectors=30 steps=1
    exits 0
    says "whether the solver skipped an eigenvalue could not be checked"
}
