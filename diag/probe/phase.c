/* Nested phases with their time and resident peak. */
#include "diag/probe/memory.h"
#include "diag/probe/probe.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PHASE_DEPTH = 12 };

static RankLog private_log = {
    .head = {.phase = LOG_NONE, .call = LOG_NONE, .routine = LOG_NONE, .polled_call = LOG_NONE}};
Probe probe = {.log = &private_log};

static struct {
    int64_t entry;
    double since;
} open_phases[PHASE_DEPTH];
static int open_count;

void probe_start(void) {
    probe.log->head.peaks_sampled = !memory_open(!probe.preloaded);
    probe.thread = pthread_self();
    probe.started = phase_clock();
    probe.on = true;
}

static void raise_to(int64_t *mark, int64_t value) {
    if (value > *mark)
        *mark = value;
}

/* Charges what happened to memory since the last boundary to the open phases, and returns the time. The kernel
 * keeps one mark a process, so it goes into every open phase before it is reset. */
static double phase_boundary(void) {
    static double last_reading;
    static int64_t peak;
    RankLog *log = probe.log;
    __atomic_store_n(&probe.phase_boundaries, probe.phase_boundaries + 1, __ATOMIC_RELAXED);
    double now = phase_clock();
    if (now - last_reading >
        (probe.preloaded ? 1e-3 : 2e-6)) { /* a guest cannot choose how short its phases are */
        peak = memory_peak();
        now = last_reading = phase_clock();
    } else {
        peak = 0; /* one phase follows another directly: its own end will read what it starts with */
    }
    raise_to(&log->head.peak_bytes, peak);
    for (int i = 0; i < open_count; i++)
        raise_to(&log->phases[open_phases[i].entry].peak_bytes, peak);
    return now;
}

void phase_sample(void) {
    phase_boundary();
}

static int64_t phase_entry(const char *name) {
    RankLog *log = probe.log;
    const int64_t parent = log->head.phase;
    char path[sizeof log->phases[0].name] = "";
    const size_t prefix = parent == LOG_NONE ? 0 : strlen(log->phases[parent].name) + 1;
    for (int64_t i = parent + 1; i < log->head.phase_count; i++)
        if (log->phases[i].parent == parent && strcmp(log->phases[i].name + prefix, name) == 0)
            return i;
    if (log->head.phase_count == LOG_PHASES ||
        snprintf(path, sizeof path, "%s%s%s", phase_current(), prefix ? "/" : "", name) >= (int)sizeof path)
        phase_fatal("crash", "the probe has no room for the phase %s", name);
    PhaseEntry *entry = &log->phases[log->head.phase_count];
    memcpy(entry->name, path, sizeof path);
    entry->parent = parent;
    return log->head.phase_count++;
}

void phase_begin(const char *name) {
    if (!probe.on)
        return;
    if (open_count == PHASE_DEPTH)
        phase_fatal("crash", "the phase %s is nested too deeply", name);
    const int64_t index = phase_entry(name);
    open_phases[open_count].since = phase_boundary();
    open_phases[open_count++].entry = probe.log->head.phase = index;
    probe.log->phases[index].calls++;
    raise_to(&probe.log->phases[index].own_bytes, probe.own_bytes);
}

void phase_end(void) {
    if (!probe.on)
        return;
    PhaseEntry *entry = &probe.log->phases[probe.log->head.phase];
    const double seconds = phase_boundary() - open_phases[open_count - 1].since;
    if (entry->peak_bytes == 0)
        entry->peak_bytes = memory_peak();
    entry->seconds += seconds;
    if (probe.log->head.step < LOG_TIMED_STEPS)
        entry->step_seconds[probe.log->head.step] += (float)seconds;
    if (entry->calls == 1) {
        entry->first_seconds = seconds;
        entry->first_peak_bytes = entry->peak_bytes;
    }
    if (seconds > entry->longest_seconds)
        entry->longest_seconds = seconds;
    open_count--;
    probe.log->head.phase = entry->parent;
}

void phase_unwind(int depth) {
    while (probe.on && open_count > depth)
        phase_end();
}

const char *phase_current(void) {
    return probe.on && open_count > 0 ? probe.log->phases[probe.log->head.phase].name : "";
}

void phase_note_own(void) {
    raise_to(&probe.log->head.own_peak_bytes, probe.own_bytes);
    for (int i = 0; i < open_count; i++)
        raise_to(&probe.log->phases[open_phases[i].entry].own_bytes, probe.own_bytes);
}

void phase_step(int64_t step) {
    probe.log->head.step = step;
    if (probe.at_step)
        probe.at_step();
}

void phase_note_generic_elpa(void) {
    probe.log->head.elpa_is_generic = true;
}

void phase_list_calls(bool on) {
    probe.unlisted = !on;
}

[[noreturn]] void phase_fatal(const char *id, const char *format, ...) {
    ExitState *ending = &probe.log->head.exit;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ending->message, sizeof ending->message, format, arguments);
    va_end(arguments);
    snprintf(ending->finding, sizeof ending->finding, "%s", id);

    if (probe.at_fatal)
        probe.at_fatal();
    fprintf(stderr, "%s: %s\n", id, ending->message);
    _Exit(1); /* a launcher ends the other ranks when one leaves without MPI_Finalize */
}
