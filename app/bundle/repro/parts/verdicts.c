/* How a reproducer runs its case and judges it. Not part of the program. */
#include "app/workloads/job.h"
#include "diag/probe/fingerprint.h"
#include "diag/probe/growth.h"
#include "diag/probe/memory.h"
#include "diag/probe/probe.h"
#include "kernels/failure.h"
#include "kernels/share.h"

#include <malloc.h>
#include <math.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static unsigned step_patience;
static bool case_running;

static void print_step(const char *line) {
    puts(line);
    fflush(stdout);
}

static void on_death(int number) {
    const char *line = number == SIGALRM ? "verdict: REPRODUCED hang: a step did not end in time\n"
                       : number          ? "verdict: REPRODUCED crash: a rank got a fatal signal\n"
                                         : "verdict: REPRODUCED crash: a library called exit\n";
    _exit(write(STDOUT_FILENO, line, strlen(line)) > 0 ? 1 : 2);
}

static void on_exit_call(void) {
    if (case_running)
        on_death(0);
}

static int restart_alarm(void) {
    alarm(step_patience);
    return 0;
}

/* From now on a crash, a library's exit and a step of more than `seconds` (0 for no limit) end the program
 * with 1. */
void repro_expect_death(Job *job, unsigned seconds) {
    const int signals[] = {SIGALRM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
        signal(signals[i], on_death);
    atexit(on_exit_call);
    step_patience = seconds;
    job->wish_to_stop = restart_alarm;
    restart_alarm();
}

void repro_run(Job *job, int (*workload)(Job *), const Scalar *scalar) {
    int rank, ranks;
    MUST(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    if (ranks != job->c->grid.rows * job->c->grid.cols || failure_agree()) {
        fprintf(stderr, "this case needs %d ranks. %s\n", (int)(job->c->grid.rows * job->c->grid.cols),
                failure.message);
        _exit(2);
    }
    if (rank == 0)
        print_step("the case starts");
    case_running = true;
    job->progress = print_step;
    job_start(job, scalar);
    phase_begin(job->c->workload);
    workload(job);
    alarm(0);
    case_running = false;
}

static int say_verdict(const Job *job, const char *id, bool shows, const char *measurement) {
    if (job->layout.grid.rank == 0)
        printf("%s\nverdict: %s %s\n", measurement, shows ? "REPRODUCED" : "not reproduced: no", id);
    return shows;
}

int verdict_on_checks(const Job *job, const char *id) {
    return say_verdict(job, failure.id[0] ? failure.id : id, failure.id[0] != '\0',
                       failure.id[0] ? failure.message : job->summary);
}

int verdict_on_bits(const Job *job) {
    char line[128];
    snprintf(line, sizeof line, "first step whose bits differ (0 for none): %d between ranks, %d from step 1",
             (int)job->ranks_differ, (int)job->steps_differ);
    return say_verdict(job, "not-reproducible", job->ranks_differ || job->steps_differ, line);
}

/* What malloc has handed out, and what is mapped past it, after each step. */
static Series heap_series, mapped_series;

static void sample_memory(void) {
    static int64_t stride = 1;
    StepSample sample = {};
    if (probe.log->head.step % stride != 0)
        return;
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
#else
    const struct mallinfo heap = mallinfo(); /* whose counters wrap at 2 GiB */
#endif
    memory_read(&sample);
    const double values[] = {(double)heap.uordblks + (double)heap.hblkhd - (double)probe.own_bytes,
                             (double)sample.mapped - (double)heap.arena - (double)heap.hblkhd};
    for (int kind = 0; kind < 2; kind++) {
        Series *series = kind ? &mapped_series : &heap_series;
        series->progress[series->count] = (double)probe.log->head.step;
        series->amount[series->count++] = values[kind];
        for (int i = 0; i < LOG_SAMPLES / 2 && series->count == LOG_SAMPLES; i++) {
            series->progress[i] = series->progress[2 * i + 1];
            series->amount[i] = series->amount[2 * i + 1];
        }
    }
    if (heap_series.count == LOG_SAMPLES) {
        heap_series.count = mapped_series.count = LOG_SAMPLES / 2;
        stride *= 2;
    }
}

void repro_measure(void) {
    probe_start();
    probe.at_step = sample_memory;
}

static double growth_rate(const Series *series, double least) {
    Growth growth = growth_steady(series, least, GROWTH_UNEVEN_FACTOR * least);
    if (growth.shape == GROWTH_NONE)
        growth = growth_large(series, GROWTH_UNEVEN_FACTOR * least, 4);
    return growth.shape >= GROWTH_BURSTS ? growth.rate : 0;
}

int verdict_on_growth(const Job *job) {
    const double least = (double)job->c->growth_threshold;
    double rate = fmax(growth_rate(&heap_series, least), growth_rate(&mapped_series, least));
    share_max(&rate, 1);
    char line[128];
    snprintf(line, sizeof line, "steady growth on the worst rank: %.0f bytes a step", rate);
    return say_verdict(job, "memory-growth", rate > 0, line);
}

int verdict_on_peak(const Job *job) {
    double peak = (double)probe.log->head.peak_bytes;
    share_max(&peak, 1);
    char line[128];
    snprintf(line, sizeof line, "peak of the fullest rank: %.0f bytes; the limit is %.0f", peak,
             (double)job->c->memory_limit);
    return say_verdict(job, "memory-limit", peak >= (double)job->c->memory_limit, line);
}

/* The longest single call of a phase, on the rank that arrived last. */
int verdict_on_setup(const Job *job, const char *phase) {
    double longest = 0;
    for (int64_t i = 0; i < probe.log->head.phase_count; i++)
        if (streq(probe.log->phases[i].name, phase))
            longest = -probe.log->phases[i].longest_seconds;
    share_max(&longest, 1);
    char line[160];
    snprintf(line, sizeof line, "%s took %.6f s; the threshold is %g s", phase, fabs(longest),
             job->c->setup_threshold);
    return say_verdict(job, "slow-setup", -longest >= job->c->setup_threshold, line);
}

/* The setting is ignored if the sums lack the `shape` that its algorithm must give or, where that is not known,
 * if they are the `counts` of the run in which it was ignored. */
int verdict_on_fingerprint(const Job *job, const char *shape, const char *counts) {
    const Fingerprint print = fingerprint_take(FINGERPRINT_LARGE);
    char line[700];
    snprintf(line, sizeof line, "MPI_Allreduce adds in a %s%s%s: %s", print.shape,
             shape[0] ? ", and the setting asks for a " : "", shape, print.counts);
    return say_verdict(job, "setting-ignored",
                       shape[0] ? !streq(print.shape, shape) : streq(print.counts, counts), line);
}

int verdict_on_variable(const Job *job, const char *name) {
    int level, index;
    MUST(MPI_T_init_thread(MPI_THREAD_SINGLE, &level));
    const bool unknown = MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS;
    return say_verdict(job, "setting-ignored", unknown,
                       unknown ? "MPI_T has no variable of the setting's name" : "MPI_T knows the setting");
}
