#include "diag/base/text.h"
#include "diag/probe/growth.h"
#include "diag/probe/watch_names.h"
#include "diag/record/format1.h"

#include <math.h>

/* Bytes a step: those that grew, and those that the trace charged to each phase and call. */
typedef struct {
    const RankLog *log;
    double whole, phases[OLD_PHASES], calls[OLD_CALLS];
} Trace;

static bool has_phase(const Trace *trace, int64_t call) {
    return trace->log->calls[call].phase >= 0 && trace->log->calls[call].phase < trace->log->head.phase_count;
}

/* What a call takes and its caller gives back is no leak, so a call counts for no more than its phase. */
static double call_rate(const Trace *trace, int64_t call) {
    return has_phase(trace, call)
               ? fmin(trace->calls[call], fmax(trace->phases[trace->log->calls[call].phase], 0))
               : trace->calls[call];
}

/* Freed datatypes waited in malloc's cache, so their makers are taken together, and must match closely. */
static bool makes_types(const CallEntry *call) {
    return starts_with(call->name, "MPI_Type_");
}

/* Whether a part is near enough to the whole to be its source, and nearer than any before. */
static bool explains_best(const Trace *trace, double part, double *least_gap) {
    if (part <= 0.5 * trace->whole || part >= 2 * trace->whole || fabs(part - trace->whole) >= *least_gap)
        return false;
    *least_gap = fabs(part - trace->whole);
    return true;
}

static int64_t leaking_call(const Trace *trace) {
    const CallEntry *calls = trace->log->calls;
    int64_t best = LOG_NONE;
    double least_gap = HUGE_VAL;
    for (int64_t i = 0; i < trace->log->head.call_count; i++) {
        double sum = 0;
        bool largest = true;
        for (int64_t k = 0; k < trace->log->head.call_count; k++)
            if (streq(calls[k].name, calls[i].name) || (makes_types(&calls[k]) && makes_types(&calls[i]))) {
                sum += call_rate(trace, k);
                largest &= trace->calls[k] <= trace->calls[i];
            }
        if (largest && (!makes_types(&calls[i]) || fabs(sum / trace->whole - 1) < 0.1) &&
            explains_best(trace, sum, &least_gap))
            best = i;
    }
    return best;
}

static int64_t leaking_phase(const Trace *trace) {
    int64_t best = LOG_NONE;
    double least_gap = HUGE_VAL;
    for (int64_t i = 0; i < trace->log->head.phase_count; i++)
        if (explains_best(trace, trace->phases[i], &least_gap))
            best = i;
    return best;
}

static int64_t watched_party(const Trace *trace) {
    const RankLog *log = trace->log;
    double routines = 0, application = 0, mpi = 0;
    for (int64_t i = 0; i < log->head.phase_count; i++) {
        if (phase_is_routine(log->phases[i].name))
            routines += trace->phases[i];
        else
            application += trace->phases[i];
    }
    for (int64_t i = 0; i < log->head.call_count; i++) {
        mpi += makes_types(&log->calls[i]) ? 0 : call_rate(trace, i);
        if (!has_phase(trace, i) || !phase_is_routine(log->phases[log->calls[i].phase].name))
            application -= trace->calls[i];
    }
    if (fabs(application / trace->whole - 1) < 0.1)
        return PARTY_PROGRAM;
    if (leaking_call(trace) != LOG_NONE || mpi > 0.5 * trace->whole)
        return PARTY_MPI;
    return routines > 0.5 * trace->whole ? PARTY_LIBRARY : PARTY_PROGRAM;
}

static void follow_trace(const OldHead *old, const OldRun *run, int kind, Trace *trace, OwnerEntry *owner) {
    const OldPhase *phases = (const OldPhase *)(old + 1);
    const OldCall *calls = (const OldCall *)((const char *)old + old->calls_at);
    for (int64_t i = 0; i < old->phase_count; i++)
        trace->phases[i] = (double)phases[i].growth[kind] / (double)old->traced_steps;
    for (int64_t i = 0; i < old->call_count; i++)
        trace->calls[i] = (double)calls[i].growth[kind] / (double)old->traced_steps;
    owner->party = run->watched ? watched_party(trace) : PARTY_UNKNOWN;
    if (owner->party == PARTY_PROGRAM) {
        for (int64_t i = 0; i < old->phase_count; i++)
            if (streq(trace->log->phases[i].name, WATCH_ROOT "/" WATCH_APPLICATION))
                owner->phase = i;
        return;
    }
    owner->call = leaking_call(trace);
    owner->phase = owner->call == LOG_NONE ? leaking_phase(trace) : calls[owner->call].phase;
}

/* A watched program may fill, step by step, an array that it allocated at the start. */
static bool is_first_use(const OldSample *first, const OldSample *last) {
    const double allocated = (double)last->use[USE_HEAP] + (double)last->use[USE_MAPPED] -
                             (double)first->use[USE_HEAP] - (double)first->use[USE_MAPPED];
    return 2 * allocated < (double)last->use[USE_ANONYMOUS] - (double)first->use[USE_ANONYMOUS];
}

/* It looked at the last three quarters of each view of memory, and then at the last halves. */
void format1_add_owner(const OldHead *old, const OldRun *run, RankLog *log) {
    const OldSample *samples = (const OldSample *)((const char *)old + old->samples_at);
    const double uneven = GROWTH_UNEVEN_FACTOR * run->growth_threshold;
    Series series = {.count = (int)old->sample_count};
    Growth found = {GROWTH_NONE, .first = series.count / 2 + 1};
    int kind = 0;
    for (int view = 0; view < USE_KINDS; view++) {
        for (int i = 0; i < series.count; i++) {
            series.progress[i] = (double)samples[i].step;
            series.amount[i] = (double)samples[i].use[view];
        }
        const Growth growth =
            growth_steady(&series, view == USE_ANONYMOUS ? uneven : run->growth_threshold, uneven);
        if (growth.shape == GROWTH_STEADY && growth.first < found.first) {
            found = growth;
            kind = view;
        }
    }
    if (found.shape == GROWTH_NONE ||
        (run->watched && kind == USE_ANONYMOUS && is_first_use(samples + found.first, samples + found.last)))
        return;
    OwnerEntry *owner = &log->owners[log->head.owner_count++];
    *owner = (OwnerEntry){.phase = LOG_NONE, .call = LOG_NONE, .routine = LOG_NONE};
    for (int i = 0; i < series.count; i++)
        owner->bytes[i] = samples[i].use[kind];
    if (old->traced_steps > 0)
        follow_trace(old, run, kind, &(Trace){log, found.rate}, owner);
}
