#!/usr/bin/env bats
# Lists of calls, written by hand or taken from a watched program, made again.
# shellcheck disable=SC2016 # jq filters are in single quotes
load common

LISTS=$ROOT/tests/lists

# replay RANKS LIST WORD...
replay() {
    launch "$1" workload=replay "calls=$2" "${@:3}"
}

# write RANKS LINE...: the list "my.calls".
write() {
    printf '%s\n' "ranks $1" "${@:2}" >my.calls
}

# round_trips RANKS WORD...: the record "out" lists calls whose replay lists the same.
round_trips() {
    "$MINISCF" report out --format calls >first.calls
    replay "$1" first.calls "${@:2}"
    exits 0
    "$MINISCF" report out --format calls | diff first.calls -
}

# in_precision LETTER: the library's list, with the names that its routines have in that precision.
in_precision() {
    local names='s/^pd/p'$1'/; s/^dgsum/'$1'gsum/'
    [[ $1 == [sd] ]] || names+='; s/^(p.)sy(mm|rk|r2k|n?gst|ev.?|gvx|n?trd) /\1he\2 /; s/^(p.)or/\1un/; s/^(p.)tran /\1tranc /; /stedc/d
        /herk|her2k|unm/s/trans=T/trans=C/; /^p.heev /s/jobz=N/jobz=V/'
    sed -E "$names" "$LISTS/library.calls"
}

@test "every MPI routine is replayed, and the replay's own list replays alike" {
    # Open MPI 4.1's default one-sided component crashes in MPI_Compare_and_swap on shared memory.
    export OMPI_MCA_osc=sm
    replay 3 "$LISTS/mpi.calls"
    exits 0
    holds '.status == "ok" and .result.replayed == .result.calls and .result.checked > 350'
    # How many calls of MPI_Waitsome it takes is a matter of timing.
    sed 's/MPI_Waitsome incount=3 completed=/MPI_Waitall requests=/' "$LISTS/mpi.calls" >my.calls
    replay 3 my.calls
    round_trips 3
}

@test "every library routine is replayed in four precisions, with seeded sizes, and those without a check are named" {
    # shellcheck disable=SC2034 # pick reads the seed
    local seed=${SEED:-1} letter block n
    replay 4 "$LISTS/library.calls" workspace=safe
    exits 0
    # ScaLAPACK 2.2's expert drivers hang for some matrices.
    for letter in s d c z; do
        pick block 2 3 4 5 8
        pick n 37 41 50
        in_precision $letter | sed "s/block=4/block=$block/; s/=37/=$n/g; /svx /d" >my.calls
        replay 4 my.calls workspace=safe
        exits 0
        says "not checked (p${letter}"
        holds '.status == "ok" and .result.replayed == .result.calls and .result.checked > 0.85 * .result.calls'
    done
    round_trips 4
}

@test "property: a list with every MPI routine and random arguments replays well, and its log says the same" {
    export OMPI_MCA_osc=^rdma
    for seed in ${SEED:-1 2}; do
        "$MINISCF_BUILD/tests/tools/lists" $((2 + seed % 3)) "$seed" >my.calls
        replay $((2 + seed % 3)) my.calls hang_timeout=20s
        holds '.status == "ok" and .result.checked == .result.calls'
        "$MINISCF_BUILD/tests/tools/lists" my.calls out
    done
    sed -i '0,/tag=3/s//tag=4/' my.calls
    run "$MINISCF_BUILD/tests/tools/lists" my.calls out
    exits 1
}

@test "ELPA's routines are replayed and checked, real and complex" {
    [[ $(solvers) == *elpa* ]] || skip "built without ELPA"
    for letter in Z D; do
        sed "s/precision=D/precision=$letter/" "$LISTS/elpa.calls" >my.calls
        replay 4 my.calls
        holds '.status == "ok" and .result.checked == .result.calls'
    done
    "$MINISCF" report out --format calls | grep -q "elpa_setup na=41 nev=17 nblk=4 order=C nprow=2 npcol=2 comm=comm1"
    round_trips 4
    WRONG_BYTE=elpa_eigenvectors_a_h_a_d PRELOAD=$MINISCF_BUILD/tests/corrupt/byte.so replay 4 my.calls
    holds 'found("wrong-result").call == "elpa_eigenvectors"'
}

@test "a list takes a matrix from a file, and refuses one of another size" {
    write 2 "g = blacs_gridinit order=R nprow=2 npcol=1" "pdgesv n=2 nrhs=1 a.file=a.mtx context=g block=1" \
        "pdsyevd n=2 a.file=a.mtx context=g block=1"
    printf '%s\r\n' '%%MatrixMarket matrix coordinate real symmetric' '2 2 3' '1 1 4D9' '2 1 1' '2 2 3' >a.mtx
    replay 2 my.calls workspace=safe
    holds '.status == "ok" and .result.checked == 6'
    # A singular matrix is no fault of the library's, and leaves nothing to check.
    printf '%s\n' '%%MatrixMarket matrix array real general' '2 2' 1 1 1 1 >a.mtx
    replay 2 my.calls workspace=safe
    holds '.status == "ok" and .result.checked == 4'
    says "not checked (pdgesv)"
    sed -i 's/n=2 nrhs/n=3 nrhs/' my.calls
    run "$MINISCF" plan workload=replay calls=my.calls ranks=2
    exits 2
    says "a.mtx:2: the matrix is 2 x 2, and the list's call works on 3 x 3"
}

@test "--save keeps the inputs of a routine's call, or of the call that fails, and the replay uses them" {
    watch 1 --save PDGEMM:1 -- "$HOSTS/routines" 0
    mv out first
    [[ $(cd first && echo ./*.mtx) == "./pdgemm.a.mtx ./pdgemm.b.mtx ./pdgemm.c.mtx" ]]
    watch 2 --save wrong -- "$HOSTS/routines" 0
    holds '.status == "ok" and .watch.verified_routines > 0'
    [[ -z $(find out -name '*.mtx*') ]]
    WRONG_BYTE=pdgemm PRELOAD=$MINISCF_BUILD/tests/corrupt/byte.so watch 2 --save wrong -- "$HOSTS/routines" 0
    holds '.watch.saved_inputs == "pdgemm"'
    for name in a b c; do
        cmp "first/pdgemm.$name.mtx" "out/pdgemm.$name.mtx"
    done
    [[ $("$MINISCF" report out --format calls | grep pdgemm | head -n 1) == *a.file=pdgemm.a.mtx* ]]
    mv out seen
    launch 2 seen/replay.deck
    exits 0
    rm seen/pdgemm.b.mtx
    launch 2 seen/replay.deck
    exits 2
}

@test "a watched program's replay makes the program's calls, and its report says how many" {
    watch 2 -- "$HOSTS/solver" 3
    holds '.watch.coverage | .calls > 10 and .replayed == .calls and .left_out == []'
    run "$MINISCF" report out
    says "replay.deck repeats all of its"
    mv out seen
    launch 2 seen/replay.deck
    exits 0
    diff <("$MINISCF" report seen --format calls | grep -v MPI_Finalize) <("$MINISCF" report out --format calls)
}

@test "a workspace that one rank states and another asks for leaves neither waiting" {
    write 2 "g = blacs_gridinit order=R nprow=1 npcol=2" "0: pdsyevd n=40 lwork=30000 liwork=3000 context=g block=4" \
        "1: pdsyevd n=40 context=g block=4"
    replay 2 my.calls hang_timeout=3s
    exits 0
}

@test "a routine that cannot be replayed is named, and the rest is made" {
    write 1 "g = blacs_gridinit order=R nprow=1 npcol=1" pdlanhs "pdpotrf n=9 context=g block=4"
    replay 1 my.calls
    exits 0
    says "not replayed (pdlanhs)"
    holds '.result | .calls == 3 and .replayed == 2'
}

@test "steps repeats the main loop, so that a leak shows in its call; a healthy library has none" {
    write 2 "twin = MPI_Comm_dup comm=world" "repeat 3" "MPI_Allreduce count=9 datatype=MPI_DOUBLE op=MPI_SUM comm=twin" \
        "MPI_Bcast count=9 datatype=MPI_INT root=1 comm=twin" end "MPI_Comm_free comm=twin"
    replay 2 my.calls steps=400
    holds '.status == "ok" and .result.calls == 2 * 802'
    PLANT_CALL=MPI_Allreduce PLANT_SIZE=4096 PRELOAD=$MINISCF_BUILD/tests/leak/leaky.so replay 2 my.calls steps=400
    holds 'found("memory-growth") | .call == "MPI_Allreduce" and .library == "leaky.so"'
}

@test "a burst of set-up calls is no leak" {
    write 2 "$(for i in {1..60}; do echo "c$i = MPI_Comm_dup comm=world"; done)"
    replay 2 my.calls
    holds 'lacks("memory-growth")'
}

@test "a list as people save it is read as the clean one" {
    printf '\xef\xbb\xbf# mine\r\nRANKS 1\r\n\r\nRepeat 2\r\n\tmpi_allreduce\tCOUNT=3 datatype=mpi_double op=mpi_sum comm=world  # a sum\r\nEND\r\n' >my.calls
    printf 'g = BLACS_GRIDINIT order=r nprow=1 npcol=1\r\nPDSCAL n=3 alpha=1.5D0 context=g block=2' >>my.calls
    run "$MINISCF" run workload=replay calls=my.calls -o out
    exits 0
    holds '.result.checked == 4'
}

@test "a bad list is refused with its file and line, before anything runs" {
    local text first second send="MPI_Send count=4 datatype=MPI_INT tag=0 comm=world" receive="MPI_Recv datatype=MPI_INT tag=0 comm=world"
    while IFS='|' read -r text first second; do
        write 2 "$first" "$second"
        run "$MINISCF" plan workload=replay calls=my.calls ranks=2
        echo "$output"
        exits 2
        says "my.calls:$text"
    done <<END
2: 'MPI_Sned' is no routine|MPI_Sned count=1
2: MPI_Barrier lacks its argument comm|MPI_Barrier
2: there is no rank 2|2: MPI_Barrier comm=world
2: |MPI_Barrier comm=nowhere
2: |1: $receive count=4 source=0
2: |0: $send dest=1
2: |0: $send dest=2
3: |0: $send dest=1|1: $receive count=3 source=0
2: |0: MPI_Barrier comm=world
3: |0: MPI_Barrier comm=world|1: MPI_Bcast count=1 datatype=MPI_INT root=0 comm=world
3: |0: MPI_Bcast count=1 datatype=MPI_INT root=0 comm=world|1: MPI_Bcast count=2 datatype=MPI_INT root=0 comm=world
3: |t = MPI_Type_contiguous count=2 oldtype=MPI_INT|MPI_Bcast count=1 datatype=t root=0 comm=world
2: |repeat 2|MPI_Barrier comm=world
2: |g = blacs_gridinit order=R nprow=2 npcol=2
3: pdpotrf works on a up to row 9|g = blacs_gridinit order=R nprow=1 npcol=2|pdpotrf n=9 a=5x5 context=g block=2
END
    write 2 "MPI_Barrier comm=world"
    refuses "my.calls:1: the list is for 2 ranks, and the run has 1" workload=replay calls=my.calls
}

@test "an argument that the library refuses is the list's fault, and no finding" {
    write 1 "g = blacs_gridinit order=R nprow=1 npcol=1" "pdsyevd n=20 lwork=5 context=g block=4"
    replay 1 my.calls
    exits 2
    says "my.calls:3: pdsyevd refuses this value of lwork"
    [[ ! -e out/run.json ]]
}

@test "the bundle of a replay has its list without the author's names, and runs elsewhere" {
    mkdir secretproject
    write 2 "# for secretcustomer" "secretname = MPI_Graph_create comm_old=world nnodes=2 index=1,2 edges=1,0 reorder=0" \
        "MPI_Allreduce count=4 datatype=MPI_DOUBLE op=MPI_SUM comm=secretname"
    mv my.calls secretproject/secretlist.calls
    export WRONG_BYTE=MPI_Allreduce
    PRELOAD=$MINISCF_BUILD/tests/corrupt/byte.so replay 2 secretproject/secretlist.calls
    unpack out
    run grep -rla secret vendor
    exits 1
    grep -q "Allreduce count=4 datatype=MPI_DOUBLE op=MPI_SUM comm=comm1" vendor/report.md
    PRELOAD=$MINISCF_BUILD/tests/corrupt/byte.so launch 2 vendor/case.deck
    holds 'found("wrong-result").call == "MPI_Allreduce"'
    launch 2 vendor/case.deck
    exits 0
}
