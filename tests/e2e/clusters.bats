#!/usr/bin/env bats
# bats file_tags=long
load common
load nodes

# Mounts the folder "server" at "remote", through tests/fuse/remote.c.
mount_remote() {
    cc -D_GNU_SOURCE -o serve "$ROOT/tests/fuse/remote.c" -lfuse3 2>/dev/null || skip "needs libfuse3"
    mkdir server remote
    (cd server && exec ../serve "$BATS_TEST_TMPDIR/remote") >/dev/null 2>&1 3>&- &
    local server=$!
    until mountpoint -q remote; do
        kill -0 "$server" || skip "needs the right to mount"
        sleep 0.05
    done
}

teardown() {
    rm -f server/stall
    if mountpoint -q remote; then fusermount3 -uz remote; fi
}

# start_paced ROUNDS: returns once the program is under way, with the launcher's process in `launcher`.
start_paced() {
    "$MPIRUN" -np 2 "$MINISCF" watch -o remote/out -- "$HOSTS/calls" paced "$1" </dev/null >rounds 2>errors 3>&- &
    launcher=$!
    await 10
}

await() {
    local tries=0
    until grep -qx "$1" rounds; do
        ((++tries < 600))
        sleep 0.05
    done
}

barriers() {
    echo "(.routines[] | select(.name == \"MPI_Barrier\") | .calls)"
}

@test "on a file system that refuses mappings, a run and a watched program leave whole records" {
    mount_remote
    RECORD=remote/run launch 2 n=32
    exits 0
    holds '.status == "ok" and (.by_rank | length) == 2' remote/run
    RECORD=remote/out watch 2 -- "$HOSTS/calls" paced 5
    exits 0
    holds ".status == \"ok\" and $(barriers) == 10" remote/out
}

@test "while the server stalls the program runs on, and the record catches up" {
    mount_remote
    start_paced 300
    touch server/stall
    await 250
    rm server/stall
    wait "$launcher"
    holds ".status == \"ok\" and $(barriers) == 600" remote/out
}

@test "when the server fails the program is unharmed, and the record is neither OK nor a fault" {
    mount_remote
    start_paced 200
    touch server/fail
    wait "$launcher"
    grep -qx 200 rounds
    holds '.status == "incomplete" and .cut_off and .findings == []' server/out
}

@test "after SIGKILL a remote record lacks under two seconds of calls" {
    mount_remote
    start_paced 3000
    await 350
    pkill -KILL -f "^$HOSTS/calls paced 3000"
    wait "$launcher" || true
    holds "$(barriers) > 2 * ($(grep -x '[0-9]*' rounds | tail -n 1) - 200) and (found(\"killed\") | .severity == \"fault\")" server/out
}

@test "under Slurm's variables, which mpirun's ranks inherit from their node's daemon, each rank keeps its own log" {
    use_nodes
    # shellcheck disable=SC2016
    run "$MPIRUN" -np 4 sh -c 'SLURM_JOB_ID=7 SLURM_NTASKS=2 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_STEP_ID=$([ "$(hostname)" = alpha ] || echo 0) \
        exec "$0" watch -o out -- "$1" nested 3' "$MINISCF" "$HOSTS/calls"
    exits 0
    holds '.status == "ok" and .ranks == 4 and [.by_rank[].rank] == [0, 1, 2, 3] and [.nodes[].host] == ["alpha", "beta"]'
}
