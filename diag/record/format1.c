#include "diag/record/format1.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The structs that format 2 has changed. The others are as in log.h. */
typedef struct {
    char name[24];
    int64_t phase, calls, bytes;
    double seconds, first_seconds, longest_seconds;
    int64_t growth[USE_KINDS];
} OldCall;

typedef struct {
    int64_t state;
    int64_t signal; /* of a crash; under watch, OLD_EXITED plus the status once exit was called */
    double time;
    int64_t stop_signal;
    double stop_time;
    char id[24]; /* the finding, for RANK_FATAL; else the routine and argument that ScaLAPACK complained of */
    char message[256], backtrace[1536];
} OldExit;
enum { OLD_EXITED = 256, OLD_PEAKS_SAMPLED = 1, OLD_HEAP_NOT_WALKED = 2, OLD_PHASES = 64, OLD_CALLS = 384 };

typedef struct {
    char magic[8];
    int64_t format;
    int64_t bytes, calls_at, samples_at;
    int64_t phase_count, call_count, sample_count;
    int64_t run_id, rank;
    int64_t pid, pid_start, kernel_id;
    double heartbeat, last_progress;
    int64_t step, phase, call;
    int64_t peak_bytes, own_peak_bytes, flags;
    int64_t traced_steps;
    int64_t share; /* entries or cells owned; under watch, the solves that marked steps */
    double work_seconds, cpu_seconds, queue_seconds;
    Ledger ledger[LEDGER_POINTS];
    NodeInfo node;
    OldExit exit;
} OldHead;
_Static_assert(sizeof(OldHead) == 2768 && sizeof(PhaseEntry) == 160 && sizeof(OldCall) == 96 &&
                   sizeof(StepSample) == 88,
               "a struct that format 1 shares has changed, and needs a copy here");

static bool fits(int64_t offset, int64_t count, int64_t most, size_t size, int64_t end) {
    return offset >= 0 && offset <= end && offset % 8 == 0 && count >= 0 && count <= most &&
           offset + count * (int64_t)size <= end;
}

static bool well_formed(const OldHead *old, size_t room) {
    return room >= sizeof *old && memcmp(old->magic, LOG_MAGIC, sizeof old->magic) == 0 && old->format == 1 &&
           old->bytes > 0 && old->bytes % 8 == 0 && (size_t)old->bytes <= room &&
           fits(old->samples_at, old->sample_count, LOG_SAMPLES, sizeof(StepSample), old->bytes) &&
           fits(old->calls_at, old->call_count, OLD_CALLS, sizeof(OldCall), old->samples_at) &&
           fits(sizeof *old, old->phase_count, OLD_PHASES, sizeof(PhaseEntry), old->calls_at);
}

static void migrate_exit(const OldExit *old, bool watched, RankHead *head) {
    ExitState *state = &head->exit;
    *state = (ExitState){
        .state = old->state, .time = old->time, .stop_signal = old->stop_signal, .stop_time = old->stop_time};
    if (watched) {
        state->called_exit = (old->signal & OLD_EXITED) != 0;
        state->exit_status = old->signal & 0xff;
    } else {
        state->signal = old->signal;
    }
    memcpy(state->message, old->message, sizeof old->message);
    memcpy(state->backtrace, old->backtrace, sizeof old->backtrace);
    char id[sizeof old->id + 1] = "";
    memcpy(id, old->id, sizeof old->id);
    const char *space = strchr(id, ' ');
    if (old->state == RANK_FATAL) {
        memcpy(state->finding, id, sizeof state->finding);
    } else if (space) {
        snprintf(head->xerbla.routine, sizeof head->xerbla.routine, "%.*s", (int)(space - id), id);
        head->xerbla.argument = strtoll(space, NULL, 10);
    }
}

static RankHead migrate_head(const OldHead *old, bool watched) {
    RankHead head = {LOG_MAGIC,
                     RECORD_FORMAT,
                     .phase_count = old->phase_count,
                     .call_count = old->call_count,
                     .sample_count = old->sample_count,
                     .run_id = old->run_id,
                     .rank = old->rank,
                     .pid = old->pid,
                     .pid_start = old->pid_start,
                     .kernel_id = old->kernel_id,
                     .heartbeat = old->heartbeat,
                     .last_progress = old->last_progress,
                     .step = old->step,
                     .phase = old->phase,
                     .call = old->call,
                     .routine = LOG_NONE,
                     .polled_call = LOG_NONE,
                     .peak_bytes = old->peak_bytes,
                     .own_peak_bytes = old->own_peak_bytes,
                     .peaks_sampled = (old->flags & OLD_PEAKS_SAMPLED) != 0,
                     .heap_not_walked = (old->flags & OLD_HEAP_NOT_WALKED) != 0,
                     .traced_steps = old->traced_steps,
                     .share = watched ? 0 : old->share,
                     .work_seconds = old->work_seconds,
                     .cpu_seconds = old->cpu_seconds,
                     .queue_seconds = old->queue_seconds,
                     .node = old->node,
                     .solves.step_solves = watched ? old->share : 0};
    memcpy(head.ledger, old->ledger, sizeof head.ledger);
    migrate_exit(&old->exit, watched, &head);
    return head;
}

size_t format1_migrate(const char *bytes, size_t room, bool watched, RankLog *log) {
    const OldHead *old = (const OldHead *)bytes;
    if (!well_formed(old, room))
        return 0;
    log->head = migrate_head(old, watched);
    memcpy(log->phases, old + 1, (size_t)old->phase_count * sizeof(PhaseEntry));
    memcpy(log->samples, bytes + old->samples_at, (size_t)old->sample_count * sizeof(StepSample));
    for (int64_t i = 0; i < old->call_count; i++) {
        const OldCall *call = (const OldCall *)(bytes + old->calls_at) + i;
        log->calls[i] = (CallEntry){"",
                                    call->phase,
                                    call->calls,
                                    call->bytes,
                                    call->seconds,
                                    call->first_seconds,
                                    call->longest_seconds};
        memcpy(log->calls[i].name, call->name, sizeof call->name);
        memcpy(log->calls[i].growth, call->growth, sizeof call->growth);
    }
    return (size_t)old->bytes;
}
