#include "diag/record/format1.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool fits(int64_t offset, int64_t count, int64_t most, size_t size, int64_t end) {
    return offset >= 0 && offset <= end && offset % 8 == 0 && count >= 0 && count <= most &&
           offset + count * (int64_t)size <= end;
}

static bool well_formed(const OldHead *old, size_t room) {
    return room >= sizeof *old && memcmp(old->magic, LOG_MAGIC, sizeof old->magic) == 0 && old->format == 1 &&
           old->bytes > 0 && old->bytes % 8 == 0 && (size_t)old->bytes <= room &&
           fits(old->samples_at, old->sample_count, LOG_SAMPLES, sizeof(OldSample), old->bytes) &&
           fits(old->calls_at, old->call_count, OLD_CALLS, sizeof(OldCall), old->samples_at) &&
           fits(sizeof *old, old->phase_count, OLD_PHASES, sizeof(OldPhase), old->calls_at);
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
        head->xerbla.argument = strtoll(space, nullptr, 10);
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

size_t format1_migrate(const char *bytes, size_t room, const OldRun *run, RankLog *log) {
    const OldHead *old = (const OldHead *)bytes;
    if (!well_formed(old, room))
        return 0;
    log->head = migrate_head(old, run->watched);
    for (int64_t i = 0; i < old->phase_count; i++) {
        log->phases[i] = (PhaseEntry){};
        memcpy(&log->phases[i], ((const OldPhase *)(old + 1))[i].entry, offsetof(PhaseEntry, step_seconds));
        log->phases[i].name[sizeof log->phases[i].name - 1] = '\0';
    }
    for (int64_t i = 0; i < old->sample_count; i++) {
        const OldSample *sample = (const OldSample *)(bytes + old->samples_at) + i;
        log->samples[i] = (StepSample){sample->step, sample->seconds, .resident = sample->resident,
                                       .own = sample->own, .allocated = sample->use[USE_HEAP]};
        for (int kind = 0; kind <= HANDLE_REQUEST; kind++)
            log->samples[i].handles[kind] = (int32_t)sample->handles[kind];
    }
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
    }
    format1_add_owner(old, run, log);
    return (size_t)old->bytes;
}
