#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # pick reads and sets variables by name; each test is a subshell
load common

# Starts a long run in the background, and returns once it has made steps.
start_long_run() {
    rm -rf out
    "$@" "$MINISCF" run n=32 steps=100000000 -o out </dev/null >log 2>&1 3>&- &
    for _ in $(seq 600); do
        holds '.status == "running" and .result.steps > 2' >/dev/null 2>&1 && return
        sleep 0.05
    done
    return 1
}

teardown() {
    jobs -p | xargs -r kill -KILL 2>/dev/null || true
}

@test "a crash names the rank, step, phase and routine, with a backtrace" {
    PLANT=crash PLANT_RANK=1 launch 2 n=64
    died
    says "FAILED: crash"
    holds 'found("crash") | .ranks == [1] and .step == 3 and .phase == "scf/solve/eigensolve" and .call == "pdsyevd" and
           any(.backtrace[]; startswith("diagonalise"))'
    holds '.by_rank[0].step == 2 and (.memory_trend.steps | length) == 2'
}

@test "a library's exit, even with status 0, and an MPI error inside BLACS are faults" {
    PLANT=exit PLANT_RANK=0 launch 2 n=64
    died
    holds 'found("crash").message | contains("exit(0)")'
    PLANT=mpi-error PLANT_RANK=1 launch 2 n=64
    died
    holds 'found("library-error") | .call == "MPI_Bcast" and .ranks == [1]'
}

@test "after SIGKILL the report tells which rank went first, and where" {
    PLANT=kill PLANT_RANK=1 launch 2 n=64
    holds '.status == "failed" and (found("killed") | .step == 3)'
    holds '.by_rank[1].phase == "scf/solve/eigensolve"'
    [[ ! $OPEN_MPI ]] || holds 'found("killed").ranks == [1]'
    run "$MINISCF" report out
    exits 1
}

@test "a rank that is killed while the launcher looks away is killed, and no hang" {
    # shellcheck disable=SC2016
    PLANT=kill PLANT_RANK=1 OMPI_MCA_odls_base_sigkill_timeout=0 run "$MPIRUN" -np 2 sh -c \
        'LD_PRELOAD=$1 "$0" run n=64 hang_timeout=0.3s -o out; [ $? = 1 ] || sleep 20' "$MINISCF" "$(PLANT=any preloads)"
    holds 'found("killed").ranks == [1] and lacks("hang")'
}

@test "the watchdog ends a hang and names the stuck rank; it leaves a long solve alone" {
    PLANT=hang PLANT_RANK=1 launch 2 n=64 hang_timeout=0.5s
    died
    says "FAILED: hang"
    holds 'found("hang") | .ranks == [1] and .phase == "scf/solve/eigensolve"'
    PLANT=long-solve PLANT_RANK=1 launch 2 n=64 steps=1 hang_timeout=1s
    exits 0
}

# bats test_tags=long
@test "a solve that computes for longer than its size can explain is a hang" {
    PLANT=spin PLANT_RANK=1 launch 2 n=10 hang_timeout=0.3s
    died
    holds 'found("hang") | .ranks == [1] and .call == "pdsyevd" and (.message | test("size explains"))'
    PLANT=livelock launch 2 n=2 hang_timeout=0.3s
    holds 'found("hang") | .ranks == [] and .phase == "scf/solve/eigensolve"'
}

# bats test_tags=long
@test "a hang in MPI_Init leaves a record that names the call, and the rank if others got through" {
    echo 'hang_timeout = 0.3s' >deck
    (PLANT=init-spin RECORD=all launch 2 deck n=8 && RECORD=all died && says "FAILED: hang") 3>&- &
    PLANT=init-hang PLANT_RANK=1 launch 2 deck n=8
    died
    holds 'found("hang") | .call == "MPI_Init" and .ranks == [1]'
    wait $!
    holds '.ranks == 2 and (found("hang") | .call == "MPI_Init" and .ranks == [])' all
}

@test "a crash, exit, kill or hang in MPI_Finalize is a fault, and the result is kept" {
    local seed=4
    local -A findings=([crash]=crash [exit]=library-error [kill]=killed [hang]=hang)
    export OMPI_MCA_odls_base_sigkill_timeout=0
    for fault in finalize-{crash,exit,kill,hang} finalized-{crash,kill,hang}; do
        pick rank 0 1
        PLANT=$fault PLANT_RANK=$rank launch 2 n=8 hang_timeout=0.3s
        died
        [[ $output != *OK:* ]]
        holds ".result.converged and (.findings[0] | .id == \"${findings[${fault#*-}]}\" and .call == \"MPI_Finalize\")"
        [[ $fault != finalized-* ]] || holds ".findings[0].ranks == [$rank]"
    done
    PLANT=finalize-hang sweep n=8 probe=off hang_timeout=0.3s -o swept
    exits 1
    holds 'found("hang").call == "MPI_Finalize"' swept
}

@test "the real pdsyevd hang ends in a report that names it; a safe workspace passes" {
    launch 2 "$INPUTS/hang-evd-100.deck" workspace=safe
    exits 0
    launch 2 "$INPUTS/hang-evd-100.deck" hang_timeout=1s
    if has_workspace_faults; then
        holds 'found("hang") | .routine == "pdsyevd" and (.call | startswith("MPI_")) and any(.backtrace[]; startswith("pdlasrt"))'
    fi
}

# bats test_tags=long
@test "the real pdgemr2d exit is named" {
    has_workspace_faults || skip "needs ScaLAPACK 2.2.1"
    (($(awk '/MemAvailable/ { print $2 }' /proc/meminfo) > 6000000)) || skip "needs 6 GB"
    launch 1 "$INPUTS/exit-gemr2d.deck"
    exits 1
    holds 'found("crash") | (.routine | endswith("pdgemr2d")) and (.next | contains("2 GiB"))'
}

# bats test_tags=long
@test "ScaLAPACK of the other MPI family is mixed-mpi, before any BLACS call" {
    other=$(find /usr/lib -name "libscalapack-$([[ $OPEN_MPI ]] && echo mpich || echo openmpi).so.*" | head -n 1)
    [[ $other ]] || skip "only one MPI family is installed"
    run "$MPIRUN" -np 2 env "LD_PRELOAD=$(ldd "$MINISCF" | awk '/libmpi(ch)?[.]so/ { print $3; exit }'):$other" "$MINISCF" run -o out
    exits 1
    holds 'found("mixed-mpi").severity == "fault" and all(.phases[]; .name != "grid")'
}

@test "time_limit and memory_limit stop cleanly with a full report" {
    launch 2 n=32 steps=100000000 time_limit=1s
    exits 3
    says "INCOMPLETE: stopped by time_limit"
    holds '.status == "incomplete" and .result.energy < 0'
    PLANT=ballast PLANT_SIZE=3e8 PLANT_RANK=1 launch 2 n=64 memory_limit=250MiB
    exits 1
    holds '.result.steps == 1 and (found("memory-limit") | .ranks == [1] and .phase == "scf/solve/eigensolve")'
    launch 2 n=64 memory_limit=250MiB
    exits 0
}

@test "a refused allocation is memory-limit" {
    ulimit -v 3000000
    launch 1 workload=linear n=30000 force=on
    exits 1
    holds 'found("memory-limit").message | contains("malloc refused")'
}

@test "a live run is running, and SIGUSR1 to one rank stops all cleanly" {
    start_long_run "$MPIRUN" -np 2
    run "$MINISCF" report out
    exits 3
    pkill -USR1 -n -f "^$MINISCF run n=32 steps=100000000"
    wait || true
    grep -q "INCOMPLETE: stopped by a signal" log
    holds '.status == "incomplete" and .stopped_by == "signal" and .result.energy < 0'
}

@test "kills at random moments leave a readable record" {
    RANDOM=5
    for _ in $(seq "${KILLS:-10}"); do
        rm -rf out
        "$MINISCF" run n=24 steps=300 -o out </dev/null >log 2>&1 3>&- &
        until [[ -e out/run.json ]]; do sleep 0.002; done
        sleep "0.$((RANDOM % 4))$((RANDOM % 10))"
        kill -KILL $! 2>/dev/null || true
        wait $! || true
        holds '.status == "ok" or .by_rank == [] or (.status == "failed" and found("killed").severity == "fault")'
    done
}

@test "a full disk does not lose the result" {
    mkdir disk
    unshare -m mount -t tmpfs none disk 2>/dev/null || skip "needs the right to mount"
    # shellcheck disable=SC2016
    run unshare -m sh -c 'mount -t tmpfs -o size=40k none disk && "$0" -np 2 "$1" run n=16 -o disk/out' "$MPIRUN" "$MINISCF"
    exits 0
    says "OK: "
    says "No space left on device"
}

@test "a disk that fills during the run keeps the verdict" {
    mkdir disk
    unshare -m mount -t tmpfs none disk 2>/dev/null || skip "needs the right to mount"
    for plant in fill-disk fill-disk-wrongly; do
        # shellcheck disable=SC2016
        PLANT=$plant OMPI_MCA_odls_base_sigkill_timeout=0 run unshare -m sh -c 'mount -t tmpfs -o size=400k none disk &&
            "$0" -np 2 env "LD_PRELOAD=$2" "$1" run n=16 -o disk/out; cp -r disk/out "$PLANT"' "$MPIRUN" "$MINISCF" "$(PLANT=$plant preloads)"
        says "No space left on device"
    done
    holds '.status == "ok" and .unsaved and .result.energy < 0' fill-disk
    holds '[.findings[].id] == ["wrong-result"] and .findings[0].call == "pdsyevd"' fill-disk-wrongly
    rm fill-disk/node-*
    run "$MINISCF" report fill-disk
    exits 3
    says "does not show how the run ended"
}
