#!/usr/bin/env bats
# From a watched program to its replay, its matrices and its bundle.
# shellcheck disable=SC2016 # jq filters are in single quotes
load common

TRACER=$MINISCF_BUILD/tests/trace/calls.so

# replays RANKS: the replay of the record "out" makes the calls that were traced into "seen", on every rank.
replays() {
    TRACE=$PWD/again "$MPIRUN" -np "$1" env "LD_PRELOAD=$TRACER" "$MINISCF" run calls=out -o replay </dev/null >/dev/null
    # The replay's columns are never padded, and MKL's answer for the last array changes from one query to the next.
    local same='s/ [0-9]+\]/]/g'
    [[ $MINISCF_LIBS != *mkl* ]] || same+='; /vx_/s/ [0-9]+$//'
    for ((rank = 0; rank < $1; rank++)); do
        [[ -s seen.$rank ]] && diff <(sed -E "$same" "seen.$rank") <(sed -E "$same" "again.$rank") || return
    done
    rm -r replay
}

# fortran OPTION...: builds tests/hosts/solver.F90.
fortran() {
    [[ ${MINISCF_FC:-} ]] || skip "this stack has no Fortran compiler"
    # shellcheck disable=SC2086
    run $MINISCF_FC "$@" -o solver "$ROOT/tests/hosts/solver.F90" $MINISCF_LIBS
    [[ $output != *"different version of GNU Fortran"* ]] || skip "this stack's Fortran modules are for another compiler"
    exits 0
}

@test "a C program's replay makes its calls with its arguments, and its saved matrices give its eigenvalues" {
    needs_ranks 3
    "$MPIRUN" -np 3 "$HOSTS/solver" 3 </dev/null >plain
    TRACE=$PWD/seen PRELOAD=$TRACER watch 3 --verify --save 3 -- "$HOSTS/solver" 3
    exits 0
    [[ $output == "$(cat plain)" ]]
    holds '.status == "ok" and .watch.verified == 3 and (.deck | .grid == "1x2" and .n == 60 and .block == 7 and .triangle == "upper"
           and .vectors == 20 and .lwork == 30000 and .reduction == "gst" and .problem == "generalized")'
    replays 2
    mv out watched
    launch 2 watched/saved.deck vectors=60
    holds ".result.eigenvalues | (first | near($(cut -d ' ' -f 2 plain); 1e-10)) and (last | near($(cut -d ' ' -f 4 plain); 1e-10))"
}

@test "solves on other threads are seen, and an overlap that may be another matrix's is not saved" {
    watch 2 --verify --save 2 -- "$HOSTS/solver" 4 0 thread
    holds '.status == "ok" and .watch.verified == 4 and .watch.saved.keys.overlap == "S.mtx"'
    watch 2 --save 1 -- "$HOSTS/solver" 1 0 second-factor
    local lowest
    lowest=$(cut -d ' ' -f 2 <<<"$output")
    holds '.watch.saved.reduced'
    mv out watched
    launch 2 watched/saved.deck
    holds ".result.eigenvalues[0] | near($lowest; 1e-10)"
}

@test "a Fortran program's subset, scalar type and workspace reach the replay" {
    fortran
    "$MPIRUN" -np 2 ./solver </dev/null >plain 2>&1
    TRACE=$PWD/seen PRELOAD=$TRACER watch 2 --verify --save last -- ./solver
    [[ $output == "$(cat plain)" ]]
    holds '.status == "ok" and .watch.verified == 4 and .watch.saved.solve == 4 and phase("program/blacs_gridinit").calls == 1
           and any(.mpi[]; .phase == "program/application" and .call == "MPI_Allreduce" and .calls == 4)
           and (.deck | .solver == "evr" and .scalar == "complex" and .vectors == 16 and .grid == "2x1" and .lrwork == 8000)'
    sed -i 's/ v i l / V I L /' seen.*
    replays 2
    mv out watched
    launch 2 watched/saved.deck
    holds ".result.eigenvalues[0] | near($(awk '/lowest/ { print $2 }' plain); 1e-10)"
}

@test "ELPA is seen through its Fortran interface" {
    [[ $MINISCF_LIBS == *elpa* ]] || skip "built without ELPA"
    fortran -DWITH_ELPA "-I$(grep -oP -- '-isystem\K\S*elpa\S*' <<<"$MINISCF_LIBS" | head -1)/modules"
    watch 2 --verify -- ./solver
    holds '.status == "ok" and .watch.verified == 4 and phase("program/elpa_eigenvectors").calls == 4 and phase("program/elpa_setup").calls == 4
           and (.deck | .solver == "elpa2" and .n == 48 and .vectors == 16 and .block == 8 and .grid == "2x1")'
    mv out seen
    launch 2 seen/replay.deck
    holds '.status == "ok" and .result.checked == .result.calls and any(.routines[]; .name == "elpa_eigenvectors" and .calls == 8)'
}

# miniscf itself is the program here: what watch finds must be the deck that it was given.
# bats test_tags=long
@test "any solve comes back as its own deck, passes --verify, and is saved with its eigenvalues (seeded)" {
    # shellcheck disable=SC2034 # pick reads seed
    local seed=8 solvers=(evd evr evx ev gvx) ranks scalar triangle grid route problem
    [[ $MINISCF_LIBS == *elpa* ]] && solvers+=(elpa1)
    for solver in "${solvers[@]}"; do
        ranks=$([[ $OPEN_MPI ]] && echo 4 || echo 2)
        pick scalar real complex
        pick triangle lower upper
        # shellcheck disable=SC2046
        pick grid $(grids "$ranks")
        pick route keep_factor=on regrid=on share_work=on reduction=gst "redistribute=on column_block=11"
        pick problem generalized generalized standard
        [[ $solver == gvx ]] && problem=generalized route="orfac=1e-3 abstol=1e-13"
        rm -rf inner
        # shellcheck disable=SC2086
        TRACE=$PWD/seen PRELOAD=$TRACER watch "$ranks" --verify --save 2 -- "$MINISCF" run -o inner workload=eigen n=70 block=6 vectors=31 \
            workspace=queried "solver=$solver" "scalar=$scalar" "triangle=$triangle" "grid=$grid" "problem=$problem" $route
        echo "$solver $scalar $triangle $grid $route $problem"
        exits 0
        holds '.status == "ok" and .watch.verified == 3 and .deck.solver == "'"$solver"'"'
        replays "$ranks"
        mv out watched
        launch 1 watched/saved.deck grid=1x1 workspace=safe steps=1
        holds '.result.eigenvalues[0] | near(-1 + 1 / 70; 1e-12)'
        rm -r watched
    done
}

@test "a linear solve is replayed too" {
    watch 2 -- "$MINISCF" run -o inner workload=linear n=50 block=4 scalar=complex
    holds '.watch.steps == "solves" and (.deck | .workload == "linear" and .solver == "lu" and .scalar == "complex" and .n == 50)'
    mv out watched
    launch 2 calls=watched
    exits 0
}

@test "--verify finds wrong eigenvectors that the program accepts, and without it the run is clean" {
    PLANT=wrong-entry PLANT_RANK=1 watch 2 --verify -- "$HOSTS/solver"
    exits 0
    holds '.status == "failed" and (found("wrong-result") | .call == "pdsyevd" and .phase == "program/pdsyevd")'
    PLANT=wrong-entry PLANT_RANK=1 watch 2 -- "$HOSTS/solver"
    holds '.status == "ok"'
}

@test "an MPI leak under a program shows again in the replay and its bundle, which holds nothing of the program's" {
    needs_tight_mpi
    cp "$HOSTS/solver" quasarcode
    export PLANT=leak
    watch 2 --save 1 -- ./quasarcode 30 0 nebula.fdf --token hunter2hunter2
    holds 'found("memory-growth").call == "MPI_Bcast" and (.command | index("nebula.fdf") != null and index("hunter2hunter2") == null)'
    mv out watched
    launch 2 calls=watched
    holds 'found("memory-growth") | .call == "MPI_Bcast" and (.bytes_per_step | near(16400; 200))'
    unpack watched
    run grep -rlE 'quasarcode|nebula|MatrixMarket' vendor
    exits 1
    diff <(grep '=' vendor/case.deck | sort) <("$MINISCF" report watched --format deck | sed -n 's/ *#.*//; /=/p' | sort)
    holds 'found("memory-growth").source == "preload"' vendor/record
    reproduce
    exits 1
    unpack watched --with-inputs
    grep -q nebula.fdf vendor/report.md
    cmp vendor/matrix watched/H.mtx
}

@test "--verify accuses no product, factorisation or solve of awkward matrices, and catches a wrong one" {
    watch 4 --verify -- "$HOSTS/routines" 7
    holds '.status == "ok" and .watch.verified_routines > 7 * 18'
    WRONG_BYTE=pdgemm PRELOAD=$MINISCF_BUILD/tests/corrupt/byte.so watch 2 --verify -- "$HOSTS/routines" 0
    holds 'found("wrong-result").call == "pdgemm"'
}
