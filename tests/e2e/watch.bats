#!/usr/bin/env bats
# watch leaves the program as it is, and its record tells what happened.
# shellcheck disable=SC2016 # jq filters and inner scripts are in single quotes
load common
load nodes

@test "a watched program keeps its output, exit status, signals, peak memory, binding and preloads" {
    local preload=$MINISCF_BUILD/tests/trace/calls.so plain=0 watched=0
    export TRACE_START=1 OMP_PROC_BIND=true OMPI_MCA_hwloc_base_binding_policy=none
    "$MPIRUN" -np 2 env "LD_PRELOAD=$preload" "$HOSTS/plain" state </dev/null >plain 2>/dev/null || plain=$?
    "$MPIRUN" -np 2 env "LD_PRELOAD=$preload" "$MINISCF" watch -o out -- "$HOSTS/plain" state </dev/null >watched 2>errors ||
        watched=$?
    ((plain == 7 && watched == 7))
    grep -q 'peak of 150 MiB kept: 1' watched
    diff <(grep -v PID plain | sort) <(grep -v PID watched | sort)
    [[ $(grep -c '^miniscf' errors) == 0 ]]
    holds '.status == "ok" and .watch.exit_status == 7 and .peaks == "sampled" and (.by_rank | length) == 2
           and phase("program/application").peak_bytes.min > 150 * 1048576'
}

@test "the preloaded library brings no MPI or ScaLAPACK with it, and lacks no symbol in a shell" {
    run ldd -r "$MINISCF_BUILD/libminiscf-watch.so"
    says libc.so
    [[ $output != *undefined* && $output != *jansson* && $output != *libmpi* && $output != *scalapack* && $output != *hwloc* ]]
}

@test "without ScaLAPACK, watch says what it cannot see and finds a leak by the clock; filling an array is none" {
    watch 2 -- sh -c 'cd / && "$0" leak' "$HOSTS/plain"
    exits 0
    holds '.watch.steps == "clock" and .title == "plain" and (.watch.unseen[0] | test("statically"))
           and (.stack.mpi.name | length) > 0 and all(.by_rank[]; .binding != "" and .handles.requests <= 2)
           and (found("memory-growth") | .ranks == [1] and .source == "application" and .phase == "program/application")'
    refuses "hold no eigensolve or factorisation" calls=out
    unpack out
    [[ ! -e vendor/repro.c ]]
    grep -q "the growth is the program's own" vendor/report.md
    "$MINISCF" plan workload=replay calls=vendor/case.calls ranks=2
    run "$MINISCF" shrink out -o small
    exits 2
    says "is the program's own"
    watch 2 -- "$HOSTS/plain" fill
    holds '.status == "ok" and (.memory_trend.steps | length) >= 10'
}

@test "an abort, an early exit and a crash are placed, with the program's own exit status" {
    watch 2 -- "$HOSTS/plain" abort
    exits 5
    holds 'found("crash") | .ranks == [1] and (.message | test("the program called MPI_Abort with code 5"))'
    watch 2 -- "$HOSTS/plain" exit
    holds 'found("crash") | .ranks == [1] and .phase == "program/application" and (.message | test("exit\\(6\\)"))'
    watch 1 -- "$HOSTS/plain" late-signal
    holds '.watch.exit_status? == null and (.summary | test("ended by a signal"))'
    PLANT=crash PLANT_RANK=1 watch 2 -- "$HOSTS/solver" 5
    died
    holds '.result.steps >= 2 and (found("crash") | .ranks == [1] and .call == "pdsyevd" and (.open_call | test("^pdsyevd jobz=V uplo=U n=60 ")))'
    { "$MINISCF" report out --format deck || true; } | grep -q '^solver = evd'
    OMPI_MCA_odls_base_sigkill_timeout=1 PLANT="kill" PLANT_RANK=1 watch 2 -- "$HOSTS/solver" 5
    holds '.by_rank[1].phase == "program/pdsyevd" and found("killed").severity == "fault"'
    # Other launchers end the survivors too soon to tell.
    holds '(.stack.mpi.name | startswith("Open MPI 4") | not) or found("killed").ranks == [1]'
}

@test "a hang shows in the report while the job stands, and after it is killed; watch does not end it" {
    "$MPIRUN" -np 2 "$MINISCF" watch -o out hang_timeout=0.5s -- "$HOSTS/plain" hang </dev/null >/dev/null 2>&1 3>&- &
    local launcher=$! tries=0
    until "$MINISCF" report out 2>&1 | grep -q 'RUNNING, with hang' || ((++tries > 300)); do sleep 0.1; done
    kill "$launcher"
    wait "$launcher" || true
    ((tries <= 300))
    holds 'found("hang").ranks == [1] and .by_rank[0].call == "MPI_Barrier" and lacks("killed")'
}

@test "slow grids are found under watch, and a folder local to each node keeps each node's ranks" {
    use_nodes
    PLANT=slow-split PLANT_SIZE=0.15 RECORD=local/out watch 2 -- "$HOSTS/solver"
    exits 0
    holds '.status == "ok" and (.by_rank | length) == 1' local-alpha/out
    cp local-beta/out/node-*.bin local-alpha/out
    holds '[.nodes[].host] == ["alpha", "beta"] and (found("slow-setup") | .phase == "program/blacs_gridinit" and .call == "MPI_Comm_split")' \
        local-alpha/out
}

@test "watch refuses bad input with one line, before the program runs" {
    mkdir taken && touch taken/file
    echo 'int main(void) { return 0; }' | cc -x c -static -o static -
    while IFS='|' read -r text words; do
        # shellcheck disable=SC2086
        run "$MINISCF" watch $words
        exits 2
        says "$text"
        ((${#lines[@]} == 1))
    done <<'END'
then -- and the program|-o out touch ran
needs -o DIR|-- touch ran
never overwritten|-o taken -- touch ran
was not found|-o out -- ./absent
linked statically|-o out -- ./static
does nothing under watch|-o out n=5 -- touch ran
--save is '0'|-o out --save 0 -- touch ran
END
    [[ ! -e ran && ! -e out ]]
    run "$MINISCF" watch -o out -- false
    exits 1
    says "never called MPI_Init"
}

@test "a program on another MPI is refused before its main, with the way to rebuild" {
    local other
    other=$([[ $OPEN_MPI ]] && echo mpicc.mpich || echo mpicc.openmpi)
    command -v "$other" || skip "only one MPI family is installed"
    printf '#include <mpi.h>\n#include <stdio.h>\nint main(void) { fopen("ran", "w"); return MPI_Init(0, 0); }\n' | "$other" -x c -o other -
    run "$MINISCF" watch -o out -- ./other
    exits 2
    says "Rebuild miniscf with the program's MPI"
    [[ ! -e ran && ! -e out/run.json ]]
}

@test "watch works from an installed copy, in a folder with a space in its name" {
    make -s -C "$ROOT" -o all install BUILD="$MINISCF_BUILD" PREFIX="$PWD/my tools"
    MINISCF="$PWD/my tools/bin/miniscf" watch 2 -- "$HOSTS/solver"
    exits 0
    holds '.watch.replay.routine == "pdsyevd" and any(.stack.libraries[]; test("my tools/lib/miniscf"))'
}

@test "a complaint of ScaLAPACK's is a fault even without --verify, and a roomy workspace has none" {
    has_workspace_faults || skip "needs ScaLAPACK 2.2.1"
    # miniscf is the program here; its own wrapper of the complaint passes it on.
    watch 1 -- "$MINISCF" run "$INPUTS/wrong-vectors-evd-10.deck" probe=off -o queried
    holds 'found("library-error") | .call == "pdormtr" and (.message | test("PDORMTR"))'
    watch 1 -- "$MINISCF" run "$INPUTS/wrong-vectors-evd-10.deck" probe=off workspace=safe -o safe
    holds '.status == "ok" and any(.watch.unseen[]; test("--verify"))'
}

@test "a program whose record cannot be kept runs on, and its ranks still agree under --verify" {
    watch 2 --verify --save 1 -- \
        sh -c 'touch up.$$; until [ "$(ls up.* | wc -l)" = 2 ]; do sleep 0.01; done; mkdir first 2>/dev/null && { rm -r out; touch out; }; until [ -f out ]; do sleep 0.01; done; exec "$0"' "$HOSTS/solver"
    exits 0
    says "lowest"
    says "rank 0 goes on without a full record"
    [[ ! -e out/run.json && ! -e out/H.mtx ]]
}
