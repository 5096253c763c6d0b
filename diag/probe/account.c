#include "diag/probe/account.h"

#include "diag/probe/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { REMEMBERED_HANDLES = 64, TIMED_EVERY = 31 };

static CallEntry unrecorded; /* takes the calls for which the log has no room */
static CallEntry *open_call;
static double call_began, call_weight;
static int64_t use_before[USE_KINDS];
static bool call_traced, tracing_too_dear;

static const void *object_of(const void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

void *account_target(MpiFunction *function, bool by_mpi_name) {
    if (!__atomic_load_n(&function->targets[0], __ATOMIC_ACQUIRE)) {
        char profiled[40];
        snprintf(profiled, sizeof profiled, "P%s", function->name);
        void *library = dlsym(RTLD_NEXT, profiled), *tool = dlsym(RTLD_NEXT, function->name);
        if (!library)
            phase_fatal("library-error", "no shared MPI library provides %s", profiled);
        function->targets[1] =
            tool && object_of(tool) != object_of(dlsym(RTLD_NEXT, "PMPI_Initialized")) ? tool : library;

        function->never_waits = strncmp(function->name, "MPI_Type_", strlen("MPI_Type_")) == 0;
        __atomic_store_n(&function->targets[0], library, __ATOMIC_RELEASE);
    }
    return function->targets[by_mpi_name];
}

bool account_begin(MpiFunction *function) {
    if (!probe.on || !(probe.any_thread || pthread_equal(pthread_self(), probe.thread)) || open_call)
        return false;
    RankLog *log = probe.log;
    int16_t *entry = &function->entries[log->head.phase + 1];
    if (*entry == 0 && log->head.call_count < LOG_CALLS) {
        CallEntry *fresh = &log->calls[log->head.call_count];
        snprintf(fresh->name, sizeof fresh->name, "%s", function->name);
        fresh->phase = log->head.phase;
        *entry = (int16_t)++log->head.call_count;
    }
    open_call = *entry ? &log->calls[*entry - 1] : &unrecorded;
    log->head.call = *entry ? *entry - 1 : LOG_CALLS;
    call_traced = probe.tracing && !tracing_too_dear;
    if (call_traced)
        memory_use(0, use_before);
    /* BLACS makes, commits and frees a datatype for every message. Those calls never wait, and take about as
     * long as reading the clock, so one in so many is timed and stands for the others. */
    call_weight = !function->never_waits || open_call->calls < TIMED_EVERY ? 1
                  : open_call->calls % TIMED_EVERY                         ? 0
                                                                           : TIMED_EVERY;
    if (call_weight > 0)
        call_began = phase_clock();
    return true;
}

/* The call that answers for a handle's memory is the one that made it: were a free charged to itself, every
 * constructor would seem to leak. */
static CallEntry *answerable_call(HandleUse use) {
    static struct {
        uintptr_t key;
        CallEntry *maker;
    } made[HANDLE_KINDS][REMEMBERED_HANDLES];
    static unsigned counts[HANDLE_KINDS];
    if (use.kind == LOG_NONE)
        return open_call;
    if (use.change > 0) {
        const unsigned slot = counts[use.kind]++ % REMEMBERED_HANDLES;
        made[use.kind][slot].key = use.key;
        return made[use.kind][slot].maker = open_call;
    }
    for (unsigned age = 1; age <= REMEMBERED_HANDLES; age++) {
        const unsigned slot = (counts[use.kind] - age) % REMEMBERED_HANDLES;
        if (made[use.kind][slot].maker && made[use.kind][slot].key == use.key)
            return made[use.kind][slot].maker;
    }
    return open_call;
}

/* A datatype that a message still refers to outlives its free, and goes in some later call. What such a call
 * gives back first pays off what the last datatype's maker still holds. */
static void charge_growth(CallEntry *call, HandleUse use, const int64_t after[USE_KINDS]) {
    static CallEntry *type_maker;
    if (!call)
        return;
    if (use.kind == HANDLE_TYPE)
        type_maker = call;
    for (int kind = 0; kind < USE_KINDS; kind++) {
        int64_t change = after[kind] - use_before[kind];
        if (change < 0 && type_maker && type_maker->growth[kind] > 0) {
            const int64_t paid = -change < type_maker->growth[kind] ? -change : type_maker->growth[kind];
            type_maker->growth[kind] -= paid;
            change += paid;
        }
        call->growth[kind] += change;
    }
}

/* A step that is only partly traced would blame the wrong call, so then no call is blamed. */
static void pay_for_trace(double seconds) {
    probe.trace_seconds += seconds;
    tracing_too_dear = probe.trace_seconds > 2 * phase_trace_allowance();
    for (int64_t i = 0; tracing_too_dear && i < probe.log->head.call_count; i++)
        memset(probe.log->calls[i].growth, 0, sizeof probe.log->calls[i].growth);
}

void account_end(int64_t bytes, HandleUse use) {
    const double seconds = call_weight > 0 ? phase_clock() - call_began : 0;
    /* A sample that lost the CPU must not count many times over. */
    open_call->seconds += seconds * (seconds < 1e-5 ? call_weight : 1);
    open_call->bytes += bytes;
    if (++open_call->calls == 1)
        open_call->first_seconds = seconds;
    if (seconds > open_call->longest_seconds)
        open_call->longest_seconds = seconds;
    if (use.kind != LOG_NONE)
        probe.handles[use.kind] += use.change;
    if (call_traced) {
        int64_t after[USE_KINDS];
        const double began = phase_clock();
        memory_use(0, after);
        charge_growth(answerable_call(use), use, after);
        if (probe.preloaded)
            pay_for_trace(2 * (phase_clock() - began));
    }
    open_call = NULL;
    probe.log->head.call = LOG_NONE;
    __atomic_store_n(&probe.completed_calls, probe.completed_calls + 1, __ATOMIC_RELAXED);
}
