#!/usr/bin/env bats
load common

# mtx FILE BANNER LINE...
mtx() {
    printf '%s\n' "%%MatrixMarket matrix $2" "${@:3}" >"$1"
}

@test "each Matrix Market form of one matrix gives its eigenvalues, on any grid" {
    mtx 1.mtx "coordinate real symmetric" "3 3 4" "1 1 2" "2 1 1" "2 2 2" "3 3 5"
    mtx 2.mtx "coordinate integer general" "3 3 6" "1 1 2" "2 1 1" "1 2 1" "2 2 2" "3 3 4" "3 3 1"
    mtx 3.mtx "array real symmetric" "3 3" 2 1 0 2 0 .5D1
    mtx 4.mtx "array real general" "3 3" 2 1 0 1 2 0 0 0 5
    mtx 5.mtx "coordinate complex hermitian" "3 3 4" "1 1 2 0" "1 2 .6 .8" "2 2 2 0" "3 3 5 0"
    mtx 6.mtx "array complex general" "3 3" "2 0" "0 1" "0 0" "0 -1" "2 0" "0 0" "0 0" "0 0" "5 0"
    printf 'matrix=%s block=1 electrons=3\n' ?.mtx >cases
    run_cases 1
    run_cases 2
    run_cases 4
    every_outcome '[.result.eigenvalues[], .result.band_energy | . * 1e9 | round] == [1e9, 3e9, 5e9, 5e9]'
}

@test "a file of many chunks arrives whole" {
    awk 'BEGIN { n = 200; print "%%MatrixMarket matrix array real general\n" n, n
                 for (j = 0; j < n; j++) for (i = 0; i < n; i++) print 1 + (i == j) }' >ones.mtx
    launch 2 matrix=ones.mtx overlap=ones.mtx
    holds '.result.eigenvalues[] | near(1; 1e-10)'
    launch 2 matrix=ones.mtx
    holds '.result.eigenvalues[-1] | near(201; 1e-10)'
    head -n 30000 ones.mtx >cut.mtx
    launch 2 matrix=cut.mtx
    exits 2
    says "cut.mtx:30000: the file is cut off after 29998 of 40000 entries"
}

@test "an unsymmetric matrix and an indefinite overlap are bad input" {
    mtx h.mtx "coordinate real general" "2 2 3" "1 1 1" "2 1 0.5" "1 2 0.25"
    refuses "not symmetric: the value of entry (2, 1) is 0.5, and of (1, 2) 0.25" matrix=h.mtx
    mtx s.mtx "array real symmetric" "2 2" 1 2 1
    for solver in evd gvx; do
        refuses "s.mtx: the overlap is not positive definite: its leading minor of order 2" \
            matrix=s.mtx overlap=s.mtx solver=$solver
    done
}

@test "a library that rejects a definite overlap is blamed, not the user" {
    mtx s.mtx "array real symmetric" "2 2" 2 1 2
    PLANT=false-indefinite launch 2 matrix=s.mtx overlap=s.mtx block=1
    exits 1
    holds 'found("library-error").call == "pdpotrf"'
}
