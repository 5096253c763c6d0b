#!/usr/bin/env bats
load common

# leaky BYTES COMMAND WORD...: with the leak of tests/leak in pdsyevd, or in PLANT_CALL.
leaky() {
    PLANT_SIZE=$1 PLANT_CALL=${PLANT_CALL:-pdsyevd} PRELOAD=$MINISCF_BUILD/tests/leak/leaky.so "${@:2}"
}

# The one fault is the planted leak, of about so many bytes a step.
is_planted_leak() {
    holds '[.findings[] | select(.severity == "fault")] | length == 1 and (.[0] | .id == "memory-growth" and .source == "preload" and
           .library == "leaky.so" and (.bytes_per_step | near('"$1; $1"' / 5)))'
}

MIB=1048576

@test "a leak is named with its library, function, call and backtrace, and with the time at which memory runs out" {
    PLANT=leak PLANT_RANK=1 launch 2 n=64 steps=100
    exits 1
    says "in the preloaded mpi.so under MPI_Bcast in scf/solve/eigensolve"
    holds 'found("memory-growth") | .ranks == [1] and .call == "MPI_Bcast" and .phase == "scf/solve/eigensolve" and
           .source == "preload" and .library == "mpi.so" and .function == "MPI_Bcast" and .block_bytes == 16384 and
           (.backtrace[0] | test("^MPI_Bcast.*mpi.so")) and (.bytes_per_step | near(16384; 100)) and .own_flat and
           .out_of_memory_step > 100 and .out_of_memory_seconds > 1'
}

@test "a healthy run and a plateau are no leak, and do not read like one" {
    launch 2 n=64 steps=100
    exits 0
    says "trend no leak seen"
    PLANT=plateau launch 2 n=64 steps=100
    exits 0
}

@test "a leak is found however its memory was got" {
    for means in mmap mremap shmat strdup; do
        PLANT_BY=$means leaky 16384 launch 1 n=32 steps=30
        is_planted_leak 16384
        holds 'found("memory-growth").call == "pdsyevd"'
    done
}

@test "large growth is a fault in any shape: late, every second step, of random size, in stairs" {
    PLANT_FROM=6 leaky $((64 * MIB)) launch 1 n=64
    is_planted_leak $((64 * MIB))
    PLANT_EVERY=2 leaky $((16 * MIB)) launch 1 n=64
    is_planted_leak $((8 * MIB))
    PLANT_RANDOM=1 leaky $MIB launch 1 n=32 steps=100
    is_planted_leak $MIB
    PLANT_EVERY=20 leaky $((16 * MIB)) launch 1 n=32 steps=110
    is_planted_leak $((16 * MIB / 20))
    PLANT_FROM=61 leaky 16384 launch 1 n=32 steps=100
    is_planted_leak 16384
}

@test "a shared pool that fills is named by who mapped it" {
    PLANT_BY=pool leaky $MIB launch 1 n=32 steps=60
    is_planted_leak $MIB
    holds 'found("memory-growth").resource == "shared"'
}

@test "one large rise late in a run is a warning that says how long a run would decide, and that run does" {
    PLANT_EVERY=10 leaky $((64 * MIB)) launch 1 n=32 steps=13
    exits 0
    holds 'found("memory-growth") | .severity == "warning" and .library == "leaky.so" and .deciding_steps == 30'
    PLANT=plateau PLANT_SIZE=$MIB launch 1 n=32 steps=120
    holds 'lacks("memory-growth")'
}

@test "descriptors and threads that are never released are found, and blamed on no one" {
    for resource in descriptor thread; do
        PLANT_BY=$resource leaky 1 launch 1 n=32 steps=40
        holds '[found("memory-growth") | select(.resource == "'$resource's") | .source == "unknown" and .count_per_step == 1] == [true]'
    done
}

@test "a leak's owner outlives a kill" {
    PLANT_CALL=pdsyevd LD_PRELOAD=$MINISCF_BUILD/tests/leak/leaky.so "$MINISCF" run n=32 steps=100000 -o out >log 2>&1 3>&- &
    until [[ $("$MINISCF" report out --format json 2>/dev/null | jq '.result.steps > 300') == true ]]; do sleep 0.05; done
    kill -KILL $!
    wait $! || true
    holds 'found("killed") and (found("memory-growth") | .library == "leaky.so" and .call == "pdsyevd")'
}

@test "Open MPI's intercommunicator leak is traced to its function; a split loop is clean" {
    launch 2 "$INPUTS/leak-intercomm.deck"
    if "$MPIRUN" --version | grep -qF ' 4.1.4'; then
        holds 'found("memory-growth") | .call == "MPI_Intercomm_create" and .source == "mpi" and .function == "pmix_hash_fetch" and
               (.library | startswith("libpmix")) and (.bytes_per_step | near(48; 10))'
    fi
    launch 2 "$INPUTS/leak-intercomm.deck" operation=split
    exits 0
}

@test "under watch, the program, a linked library and a preloaded one are told apart, and a healthy twin shows none" {
    needs_tight_mpi
    watch 2 -- "$HOSTS/solver" 30
    holds '.status == "ok" and .result.steps == 30 and phase("program/pdsyevd").calls == 30 and phase("program/pdtrsm").calls == 30'
    mv out healthy
    watch 2 -- "$HOSTS/solver" 120 2000
    holds 'found("memory-growth") | .source == "application" and .library == "solver" and .call? == null and (.bytes_per_step | near(2016; 300))'
    run "$MINISCF" compare healthy out
    exits 1
    says memory-growth
    PLANT=leak PLANT_RANK=1 watch 2 -- "$HOSTS/solver" 30
    holds 'found("memory-growth") | .source == "preload" and .phase == "program/pdsyevd" and .call == "MPI_Bcast" and .ranks == [1]'
    # shellcheck disable=SC2086 # lists of options
    ${MINISCF_CC:?} -o linked "$HOSTS/solver.o" -Wl,--no-as-needed "$MINISCF_BUILD/tests/leak/leaky.so" ${MINISCF_LIBS:?} -lm -pthread
    PLANT_CALL=pdsyevd watch 1 -- ./linked 30
    holds 'found("memory-growth") | .source == "library" and .library == "leaky.so" and .call == "pdsyevd"'
    PLANT_CALL=MPI_Bcast PLANT_SIZE=1000 watch 2 -- ./linked 30
    holds 'found("memory-growth") | .source == "mpi" and .library == "leaky.so" and .call == "MPI_Bcast"'
}

@test "a program that is over in a moment shows its leak, and communicators that it never frees are its own" {
    watch 2 -- "$HOSTS/calls" unfreed 3000
    holds 'found("memory-growth") | .source == "application" and .call == "MPI_Comm_dup" and (.message | test("Live communicators rose"))'
    watch 2 -- "$HOSTS/calls" nested 3000
    holds '.status == "ok"'
}

@test "a leak after the last solve is found by the clock, and so is one that the program frees at its end" {
    watch 1 -- "$HOSTS/solver" 2 20000 tail
    holds '.watch.steps == "clock" and .watch.replay.calls == 2 and found("memory-growth").source == "application"'
    watch 1 -- "$HOSTS/plain" hoard
    holds 'found("memory-growth") | .source == "application" and .severity == "fault"'
}

@test "the program's heap is laid out as it would have been, and its own allocator is used" {
    run "$MPIRUN" -np 1 "$HOSTS/calls" layout 20000
    local alone=$output
    watch 1 -- "$HOSTS/calls" layout 20000
    [[ $output == "$alone" && $output == *[0-9]* ]]
    local other
    other=$(cc -print-file-name=libjemalloc.so.2)
    [[ $other == /* ]] || skip "jemalloc is not installed"
    MALLOC_CONF=stats_print:true PRELOAD=$other watch 1 -- "$HOSTS/solver" 120 2000
    says "jemalloc statistics"
    holds 'found("memory-growth") | .source == "application" and (.bytes_per_step | near(2016; 300))'
}

@test "a library that overwrites munmap to guard its registered memory still gets the C library's" {
    watch 1 -- "$HOSTS/calls" hooks
    says libc.so
    run readelf -W --dyn-syms "$MINISCF"
    [[ $output == *" munmap@GLIBC"* && $output != *" munmap"$'\n'* ]]
}

# bats test_tags=long
@test "a sanitizer's quarantine and valgrind's are no leak" {
    [[ $OPEN_MPI ]] || skip "tested with Open MPI"
    # shellcheck disable=SC2086 # a list of options
    ${MINISCF_CC:?} -D_GNU_SOURCE -fsanitize=address -o sanitized "$ROOT/tests/hosts/plain.c" ${MINISCF_LIBS:?} -lm
    ASAN_OPTIONS=detect_leaks=0 watch 2 -- ./sanitized churn
    exits 0
    holds '.status == "ok" and (.memory_trend.resident_bytes | max - min > 5e7)'
    ASAN_OPTIONS=detect_leaks=0 watch 2 -- ./sanitized leak
    holds 'found("memory-growth") | .source == "application" and .ranks == [1]'
    command -v valgrind || skip "valgrind is not installed"
    rm -rf out
    OPENBLAS_CORETYPE=Nehalem run valgrind -q --undef-value-errors=no "$MINISCF" run n=24 steps=60 -o out
    exits 0
    says "leaks were not looked for"
}

@test "owners make up the footprint, and a comparison and a sweep show them" {
    launch 2 n=300 steps=2
    says "owners"
    holds '([.memory_owners[]] | add) / .footprint.steady.total | near(0.95; 0.1)'
    holds '.memory_owners["heap of miniscf"] >= .footprint.steady.arrays and any(.memory_owners | keys[]; startswith("shared "))'
    mv out lean
    PLANT_FROM=1 PLANT_EVERY=2 leaky $((8 * MIB)) launch 2 n=300 steps=2
    run "$MINISCF" compare lean out --format json
    true_of '.points[0] | (.unowned_change | fabs) < 2e6 and (.memory_owners[0] | .name == "heap of leaky.so" and .base == 0 and .new > 16e6)' <<<"$output"
    sweep n=100 ranks=1,2 --repeat 1 -o swept
    says "MiB on a node, by owner; its ranks are 1 2"
}
