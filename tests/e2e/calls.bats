#!/usr/bin/env bats
load common

list() {
    "$MINISCF" report out --format calls >list || [[ -s list ]]
    cat list
}

@test "the list rolls nested loops, and names a communicator by the call that made it" {
    watch 2 -- "$HOSTS/calls" nested 50
    list
    diff list - <<'END'
ranks 2
repeat 50
    comm1 = MPI_Comm_dup comm=world
    repeat 4
        MPI_Bcast count=7 datatype=MPI_INT root=1 comm=comm1
    end
    MPI_Comm_free comm=comm1
end
MPI_Finalize
END
    holds '.routines[] | select(.name == "MPI_Bcast") | .calls == 400 and .inner_calls == 0'
}

@test "a wildcard receive is listed with what it got, and polls in vain are counted only" {
    watch 2 -- "$HOSTS/calls" wildcard
    list
    grep -q '^0: request1 = MPI_Irecv count=3 datatype=MPI_INT source=1 tag=42 comm=world' list
    (($(wc -l <list) <= 5))
    holds '.routines[] | select(.name == "MPI_Test") | .calls > 1'
}

@test "the two levels list the library's routines or the messages inside them, and count alike" {
    local counts='.routines | map(select(.name | startswith("MPI_Test") | not) | [.name, .calls, .inner_calls]) | sort'
    launch 2 workload=eigen n=40 steps=2
    list
    grep -q ' pdsyevd jobz=V ' list
    holds '.routines[] | select(.name == "MPI_Bcast") | .inner_calls > 0'
    jq -c "$counts" report.json >first
    launch 2 workload=eigen n=40 steps=2 log_level=mpi
    list >/dev/null
    grep -q 'MPI_Bcast ' list
    run grep -c pdsyevd list
    exits 1
    holds "$counts == $(cat first)"
}

@test "a call through any of Fortran's bindings counts once, and is the same call" {
    [[ ${MINISCF_FC:-} ]] || skip "this stack has no Fortran compiler"
    $MINISCF_FC -w -fallow-argument-mismatch -o bindings "$ROOT/tests/hosts/bindings.f90"
    watch 2 -- ./bindings
    exits 0
    holds '.status == "ok" and (.routines[] | select(.name == "MPI_Allreduce") | .calls == 246)'
    list
    grep -A 1 '^repeat 123$' list | grep -q 'MPI_Allreduce .*count=1 datatype=MPI_INTEGER op=MPI_SUM comm=world'
}

@test "a program that loads MPI only while it runs, as Python does, is seen" {
    # shellcheck disable=SC2086 # a list of options
    ${MINISCF_CC:?} -D_GNU_SOURCE -shared -fPIC -Dmain=entry -o module.so "$ROOT/tests/hosts/calls.c" ${MINISCF_LIBS:?}
    cc -x c -o loader - -ldl <<'END'
#include <dlfcn.h>
int main(int argc, char **argv) {
    void *module = dlopen("./module.so", RTLD_NOW | RTLD_LOCAL);
    return module ? ((int (*)(int, char **))dlsym(module, "entry"))(argc, argv) : 9;
}
END
    watch 2 -- ./loader nested 5
    exits 0
    holds '.status == "ok" and (.routines[] | select(.name == "MPI_Bcast") | .calls == 40)'
}

@test "a full log keeps its counts and its end, and says so; repeated calls take no room" {
    watch 1 -- "$HOSTS/calls" varied 4000000
    holds '.status == "ok" and (.watch.unseen | any(test("log of calls was full"))) and
           (.routines[] | select(.name == "MPI_Send") | .calls == 4000000)'
    (($(cat out/node-* | wc -c) < 7000000))
    watch 1 -- "$HOSTS/calls" repeated 4000000
    holds '.status == "ok" and (.watch.unseen | any(test("log of calls was full")) | not)'
    (($(cat out/node-* | wc -c) < 50000))
    list
    grep -qx 'repeat 4000000' list
}

@test "a fatal MPI error has its text and names a negative count; one that the program handles is no fault" {
    watch 2 -- "$HOSTS/calls" negative
    died
    holds 'found("library-error") | .ranks == [1] and .call == "MPI_Bcast" and (.open_call | test("count=-2000000000")) and
           (.message | test("overflow") and test("[Ii]nvalid count"))'
    watch 2 -- "$HOSTS/calls" returned
    exits 0
    says "refused: 1"
    holds '.status == "ok"'
}

@test "a crash in a call is recorded with its arguments, and the program's own handler still runs" {
    watch 2 -- "$HOSTS/calls" handled
    [[ ! $OPEN_MPI ]] || exits 77
    holds 'found("crash") | .ranks == [1] and (.open_call | test("^MPI_Allreduce count=4 .*comm=self")) and (.backtrace | length > 2)'
}

@test "a hang is in the call of the rank that is furthest behind, and has a backtrace from each distinct position" {
    "$MPIRUN" -np 2 "$MINISCF" watch -o out hang_timeout=0.5s -- "$HOSTS/calls" deadlock </dev/null >/dev/null 2>&1 3>&- &
    local launcher=$! tries=0
    until holds 'found("hang").positions | length == 2 and all(.backtrace | length > 1)' >/dev/null || ((++tries > 100)); do sleep 0.1; done
    kill "$launcher"
    wait "$launcher" || true
    ((tries <= 100))
    holds 'found("hang").positions | map(.open_call) | sort ==
           ["MPI_Barrier comm=world", "MPI_Recv count=5 datatype=MPI_INT source=0 tag=9 comm=world"]'
    holds 'found("hang").call == "MPI_Recv"'
}
