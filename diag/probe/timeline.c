#include "diag/probe/timeline.h"

#include "diag/probe/growers.h"
#include "diag/probe/mappings.h"
#include "diag/probe/memory.h"
#include "diag/probe/probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Seconds between the first samples by the clock, and between readings of the kernel's files. */
static const double FIRST_INTERVAL = 1e-4, KERNEL_INTERVAL = 4e-3;

/* Shared segments are counted anew when the resident pages that are not anonymous have changed by this. */
enum { RECOUNT_BYTES = 1 << 20 };

static OwnerHistory history;
static int64_t stride = 1;
static double tick_due, solve_due;
static bool sampling; /* a thread is at it; another then need not */

/* The compiler must not take it for the C library's, which changes none of our variables. */
static bool sees_malloc(void) {
    void *(*volatile allocate)(size_t) = malloc;
    const int before = sites.site_count;
    free(allocate(64));
    return sites.site_count > before;
}

/* These keep freed memory in quarantine, and shadow the rest. */
static bool under_memory_checker(void) {
    const char *preloads = getenv("LD_PRELOAD");
    const bool checked = (preloads && strstr(preloads, "vgpreload")) ||
                         dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") != nullptr;
    dlerror();
    return checked;
}

void timeline_start(void) {
    probe.log->head.resident_judged = !under_memory_checker();
    sites_start();
    probe.log->head.allocations_seen = sees_malloc();
}

static void read_owners(StepSample *sample, int64_t at) {
    static int64_t shared[MOST_OWNERS], counted_at;
    const int64_t others = sample->resident - sample->anonymous;
    if (!sites_lock())
        return;
    if (llabs(others - counted_at) >= RECOUNT_BYTES + counted_at / 64) {
        memset(shared, 0, sizeof shared);
        mappings_count_resident(MAPPING_SHARED, shared);
        counted_at = others;
    }
    sample->allocated = -probe.own_bytes;
    for (int i = 0; i < sites.owner_count; i++) {
        history.bytes[i][false][at] = sites.owners[i].live;
        history.bytes[i][true][at] = shared[i];
        sample->allocated += sites.owners[i].live;
    }
    history.owner_count = sites.owner_count;
    growers_follow_sites();
    sites_unlock();
}

/* Of each pair the later stays, unless only the earlier one marks the end of a solve. */
static void thin_out(RankLog *log) {
    const StepSample *samples = log->samples;
    int kept[LOG_SAMPLES / 2];
    for (int i = 0; i < LOG_SAMPLES; i += 2)
        kept[i / 2] =
            i > 0 && samples[i].solves != samples[i - 1].solves && samples[i].solves == samples[i + 1].solves
                ? i
                : i + 1;
    log->head.owner_count = 0;
    log->head.sample_count = LOG_SAMPLES / 2;
    for (int i = 0; i < LOG_SAMPLES / 2; i++) {
        log->samples[i] = samples[kept[i]];
        for (int owner = 0; owner < history.owner_count; owner++) {
            history.bytes[owner][false][i] = history.bytes[owner][false][kept[i]];
            history.bytes[owner][true][i] = history.bytes[owner][true][kept[i]];
        }
    }
    growers_age_sites();
    stride *= 2;
}

static void take_sample(double seconds) {
    static StepSample sample; /* keeps the kernel's last reading */
    static double read_at = -1;
    RankLog *log = probe.log;
    if (!log->head.samples_by_clock || seconds - read_at >= KERNEL_INTERVAL) {
        memory_read(&sample);
        read_at = seconds;
    }
    sample.step = log->head.step;
    sample.seconds = seconds;
    sample.solves = log->head.solves.step_solves;
    sample.calls = probe.completed_calls;
    sample.own = probe.own_bytes;
    for (int kind = 0; kind < HANDLE_KINDS; kind++)
        sample.handles[kind] = (int32_t)probe.handles[kind];
    int64_t count = log->head.sample_count;
    read_owners(&sample, count);
    log->samples[count++] = sample;
    if (count == LOG_SAMPLES) {
        thin_out(log);
        count /= 2;
    }
    growers_publish(&history, count, false);
    log->head.sample_count = count;
}

void timeline_step(void) {
    if (sites_on && probe.log->head.step % stride == 0)
        take_sample(phase_clock() - probe.started);
}

/* The interval follows the time that has passed, which keeps the samples evenly spread through thinning. */
static void sample_if_due(double *due) {
    static double first = -1;
    const double seconds = phase_clock() - probe.started;
    if (seconds < *due || __atomic_test_and_set(&sampling, __ATOMIC_ACQUIRE))
        return;
    if (sites_on) {
        const int saved_errno = errno;
        first = first < 0 ? seconds : first;
        probe.log->head.samples_by_clock = true;
        take_sample(seconds);
        const double interval = (seconds - first) / LOG_SAMPLES;
        *due = tick_due = seconds + (interval > FIRST_INTERVAL ? interval : FIRST_INTERVAL);
        errno = saved_errno;
    }
    __atomic_clear(&sampling, __ATOMIC_RELEASE);
}

void timeline_tick(void) {
    sample_if_due(&tick_due);
}

void timeline_solved(void) {
    sample_if_due(&solve_due);
}

void timeline_finish(void) {
    if (sites_on && !__atomic_test_and_set(&sampling, __ATOMIC_ACQUIRE))
        growers_publish(&history, probe.log->head.sample_count, true);
    sites_stop();
}
