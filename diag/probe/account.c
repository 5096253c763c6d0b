#include "diag/probe/account.h"

#include "diag/base/text.h"
#include "diag/probe/handles.h"
#include "diag/probe/probe.h"
#include "diag/probe/shapes.h"

enum { TIMED_EVERY = 31 };

static Tracked tracked_routines[LOG_ROUTINES];
static CallEntry unrecorded; /* takes the calls for which the log has no room */

static void find_arguments(Tracked *tracked) {
    const Signature *signature = &tracked->signature;
    tracked->bytes = tracked->comm = tracked->handle = tracked->requests = -1;
    for (int i = signature->count - 1; i >= 0; i--) {
        const Argument *argument = &signature->arguments[i];
        tracked->has_conditions |=
            (argument->only & (ONLY_AT_ROOT | UNLESS_INTER_ROOT | UNLESS_IN_PLACE | ONLY_WITH_VECTORS)) != 0;
        tracked->has_late |= argument_is_late(argument);
        if (argument->only & COUNTS_BYTES)
            tracked->bytes = i;
        if (argument->kind == ARG_HANDLE && argument->detail == HANDLE_COMM)
            tracked->comm = i;
        if (argument->kind == ARG_NEW_HANDLE || argument->kind == ARG_FREED_HANDLE ||
            argument->kind == ARG_POINTED_HANDLE)
            tracked->handle = i;
        if (argument->kind == ARG_REQUESTS || argument->kind == ARG_SOME_REQUESTS)
            tracked->requests = i;
    }
    tracked->root = signature_find(signature, signature_find(signature, "root") >= 0 ? "root" : "local_leader");
    tracked->status = signature_find_kind(signature, ARG_STATUS);
    tracked->flag = signature_find_kind(signature, ARG_FLAG);
    tracked->index = signature_find_kind(signature, ARG_INDEX);
    tracked->outcount = signature_find_kind(signature, ARG_OUTCOUNT);
}

/* The last two places take whatever finds no other. */
Tracked *account_track(Function *function) {
    RankLog *log = probe.log;
    const char *name = function->name;
    if (log->head.routine_count >= LOG_ROUTINES - 2)
        name = starts_with(name, "MPI_") ? "MPI_other" : "other";
    for (int64_t i = 0; i < log->head.routine_count; i++)
        if (streq(tracked_routines[i].name, name))
            return &tracked_routines[i];
    Tracked *tracked = &tracked_routines[log->head.routine_count];
    tracked->name = name;
    tracked->routine = (int)log->head.routine_count;
    signature_of(name, &tracked->signature);
    find_arguments(tracked);
    tracked->never_waits = tracked->signature.role == ROLE_LOCAL || starts_with(name, "MPI_Type_");
    snprintf(log->routines[tracked->routine].name, sizeof log->routines[0].name, "%s", name);
    log->head.routine_count++;
    return tracked;
}

static int64_t live_requests(const Frame *frame) {
    const Handle *requests = frame_word(frame, frame->tracked->requests);
    int64_t live = 0;
    for (int i = requests ? shape_length(frame, frame->tracked->requests) : 0; i > 0; i--)
        live += (uintptr_t)requests[i - 1] != null_handles[HANDLE_REQUEST];
    return live;
}

static uintptr_t pointed_handle(const Frame *frame) {
    const Handle *handle = frame_word(frame, frame->tracked->handle);
    return handle ? (uintptr_t)*handle : 0;
}

static void begin_mpi_call(Frame *frame) {
    RankLog *log = probe.log;
    Tracked *tracked = frame->tracked;
    int16_t *entry = &tracked->entries[log->head.phase + 1];
    if (*entry == 0 && log->head.call_count < LOG_CALLS) {
        CallEntry *fresh = &log->calls[log->head.call_count];
        snprintf(fresh->name, sizeof fresh->name, "%s", tracked->name);
        fresh->phase = log->head.phase;
        *entry = (int16_t)++log->head.call_count;
    }
    log->head.call = frame->entry = *entry ? *entry - 1 : LOG_CALLS;
    if (tracked->signature.role == ROLE_COMPLETE)
        frame->requests_before = live_requests(frame);
}

/* BLACS makes, commits and frees a datatype for every message. Such calls never wait, and take about as long as
 * reading the clock, so one in so many is timed and stands for the others. */
void account_begin(Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const RoutineEntry *routine = &probe.log->routines[tracked->routine];
    const uint64_t calls = (uint64_t)(routine->calls + routine->inner_calls);
    frame->weight = 1;
    if (tracked->never_waits && calls >= TIMED_EVERY)
        frame->weight = calls % TIMED_EVERY ? 0 : TIMED_EVERY;
    if (tracked->signature.is_mpi)
        begin_mpi_call(frame);
    else
        probe.log->head.routine = tracked->routine;
}

static void count_handles(const Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const Argument *argument = tracked->handle >= 0 ? &tracked->signature.arguments[tracked->handle] : nullptr;
    if (tracked->signature.role == ROLE_COMPLETE)
        probe.handles[HANDLE_REQUEST] += live_requests(frame) - frame->requests_before;
    else if (argument && argument->kind == ARG_FREED_HANDLE)
        probe.handles[argument->detail]--;
    else if (argument && argument->kind == ARG_NEW_HANDLE)
        probe.handles[argument->detail] += pointed_handle(frame) != null_handles[argument->detail];
}

static void end_mpi_call(const Frame *frame, double seconds) {
    CallEntry *call = frame->entry < LOG_CALLS ? &probe.log->calls[frame->entry] : &unrecorded;
    const bool succeeded = (int)frame->result == MPI_SUCCESS && frame->tracked->signature.routine;
    const bool in_vain = succeeded && frame_polled_in_vain(frame);
    call->seconds += seconds;
    call->bytes += succeeded ? shape_bytes(frame) : 0;
    if (++call->calls == 1)
        call->first_seconds = frame->seconds;
    if (frame->seconds > call->longest_seconds)
        call->longest_seconds = frame->seconds;
    if (succeeded && !in_vain)
        count_handles(frame);
    probe.log->head.call = LOG_NONE;
    if (in_vain) {
        __atomic_store_n(&probe.polled_call, frame->entry, __ATOMIC_RELAXED);
        __atomic_store_n(&probe.failed_polls, probe.failed_polls + 1, __ATOMIC_RELAXED);
    } else if (frame->tracked->signature.role != ROLE_LOCAL) {
        __atomic_store_n(&probe.completed_calls, probe.completed_calls + 1, __ATOMIC_RELAXED);
    }
}

void account_end(const Frame *frame) {
    RoutineEntry *routine = &probe.log->routines[frame->tracked->routine];
    /* A sample that lost the CPU must not count many times over. */
    const double seconds = frame->seconds * (frame->seconds < 1e-5 ? frame->weight : 1);
    routine->seconds += seconds;
    if (frame->inner)
        routine->inner_calls++;
    else
        routine->calls++;
    if (frame->tracked->signature.is_mpi)
        end_mpi_call(frame, seconds);
    else
        probe.log->head.routine = LOG_NONE;
}
