#include "app/run/supervise.h"

#include "app/run/outcome.h"
#include "app/workloads/catalogue.h"
#include "diag/probe/interpose.h"
#include "diag/probe/ledger.h"
#include "diag/probe/memory.h"
#include "diag/probe/probe.h"
#include "diag/probe/timeline.h"
#include "diag/probe/watchdog.h"
#include "diag/stack/survey.h"
#include "kernels/failure.h"

#include <math.h>

static const Job *supervised;

/* BLACS does not look at MPI's return codes, and its communicators inherit this handler. */
static void on_mpi_error(MPI_Comm *, int *code, ...) {
    const RankLog *log = probe.log;
    const bool known = log->head.call >= 0 && log->head.call < log->head.call_count;
    failure_check_mpi(*code, known ? log->calls[log->head.call].name : "an MPI call");
}

/* BLACS ends the job this way when it meets an error. */
static void on_abort(int code) {
    phase_fatal("library-error", "a library called MPI_Abort with code %d", code);
}

void supervise_count_calls(void) {
    interpose_start((CallHooks){.abort = on_abort});
}

void supervise_start(const Case *c) {
    RankHead *head = &probe.log->head;
    if (!c->probe) {
        probe.on = false;
        interpose_stop();
        timeline_finish();
        head->phase_count = head->call_count = 0;
        memset(head->ledger, 0, sizeof head->ledger);
    }
    MPI_Errhandler handler;
    MUST(MPI_Comm_create_errhandler(on_mpi_error, &handler));
    MUST(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler));
    MUST(MPI_Errhandler_free(&handler));
    /* Without the MPI wrappers a rank that spins in MPI cannot be told from one that computes. */
    watchdog_set_timeout(c->probe ? c->hang_timeout : 0);
}

static void print_progress(const char *line) {
    puts(line);
    fflush(stdout);
}

static void take_steady_ledger(void) {
    probe.at_steady_state = nullptr;
    ledger_take(LEDGER_STEADY);
}

/* Called as each step ends. Steps take about equally long, so the run ends before one that would cross
 * time_limit. */
static int wish_to_stop(void) {
    const Case *c = supervised->c;
    RankHead *head = &probe.log->head;
    if (probe.at_steady_state && (supervised->step > 1 || c->steps == 1))
        take_steady_ledger();
    const double now = phase_clock(), step = now - supervised->started - head->work_seconds;
    head->work_seconds += step;
    if (c->memory_limit && !probe.on && head->peak_bytes < c->memory_limit)
        head->peak_bytes = memory_peak();
    if (c->memory_limit && head->peak_bytes >= c->memory_limit)
        return STOP_MEMORY;
    if (__atomic_load_n(&head->exit.stop_signal, __ATOMIC_RELAXED))
        return STOP_SIGNAL;
    return c->time_limit > 0 && now - probe.started + step >= c->time_limit ? STOP_TIME : 0;
}

/* Some faults depend on which communicators were made before. */
static void start_bare(Job *job) {
    Grid *grid = &job->layout.grid;
    job->started = phase_clock();
    phase_list_calls(false);
    *grid = (Grid){.context = -1, .rows = (int)job->c->grid.rows, .cols = (int)job->c->grid.cols};
    MUST(MPI_Comm_rank(MPI_COMM_WORLD, &grid->rank));
}

double supervise_workload(Job *job, const Estimate *estimate) {
    const Workload *workload = catalogue_workload(job->c->workload);
    RankHead *head = &probe.log->head;
    double running, queued;
    supervised = job;
    job->progress = print_progress;
    job->wish_to_stop = wish_to_stop;
    stack_read_schedule(&running, &queued);
    if (probe.on)
        interpose_list(streq(job->c->log_level, "mpi") ? LIST_MPI : LIST_OUTERMOST);
    if (workload->is_bare)
        start_bare(job);
    else
        job_start(job, streq(job->c->scalar, "complex") ? &scalar_complex : &scalar_real);
    if (probe.on) {
        ledger_take(LEDGER_FIRST_CONTACT);
        probe.at_steady_state = take_steady_ledger;
    }
    phase_begin(job->c->workload);
    watchdog_limit_phases(estimate->longest_phase > 0 ? estimate->longest_phase : HUGE_VAL);
    workload->run(job);
    watchdog_limit_phases(HUGE_VAL);
    interpose_list(LIST_NOTHING);
    phase_unwind(0);
    head->work_seconds = phase_clock() - job->started;
    probe.at_steady_state = nullptr;
    timeline_finish();
    head->share = job->share;
    stack_read_schedule(&head->cpu_seconds, &head->queue_seconds);
    head->cpu_seconds -= running;
    head->queue_seconds -= queued;
    return head->work_seconds;
}

json_t *supervise_survey(const Job *job) {
    if (!probe.on)
        return nullptr;
    RankHead *head = &probe.log->head;
    const int64_t peak = head->peak_bytes;
    phase_begin("survey");
    /* A second grid tells a cost that is paid once from one that is paid every time. */
    phase_begin("grid");
    const Grid grid = grid_create(job->layout.grid.rows, job->layout.grid.cols);
    phase_end();
    grid_destroy(&grid);
    json_t *survey = survey_run(&head->node);
    phase_end();
    head->peak_bytes = peak; /* the survey's memory is not the run's */
    return survey;
}
