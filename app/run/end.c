/* MPI_Finalize is under test too. The record is stored before it, but a report that would say OK waits until
 * every rank is through, and the journals stay until then. */
#include "app/commands/command.h"
#include "app/run/outcome.h"
#include "app/run/run.h"
#include "app/run/supervise.h"
#include "diag/probe/exit.h"
#include "diag/probe/peers.h"
#include "diag/probe/probe.h"
#include "diag/probe/watchdog.h"
#include "diag/report/report.h"
#include "kernels/failure.h"

#include <mpi.h>
#include <unistd.h>

/* What rank 0 tells the others. */
typedef struct {
    int status;
    int printed;
    int saved; /* else the journals are all the record that there is */
} Conclusion;

/* Lists of eigenvalues or timings would not fit. */
static void keep_in_journal(const json_t *outcome) {
    json_t *brief = json_deep_copy(outcome), *value;
    const char *name;
    json_object_foreach (json_object_get(outcome, "result"), name, value) {
        if (json_is_array(value))
            json_object_del(json_object_get(brief, "result"), name);
    }
    char *text = json_dumps(brief, JSON_COMPACT);
    if (text)
        journal_keep_note(text);
    free(text);
    json_decref(brief);
}

/* The report comes from memory, so a full disk does not lose the result. */
static void print_report(const Record *record) {
    putchar('\n');
    command_print(report_build(record), record, "text", false);
}

/* Rank 0 alone. A fault is printed at once, and so is a run that a signal has asked to hurry. */
static Conclusion conclude(Record *record, const Job *job, double seconds) {
    json_t *outcome = outcome_json(job, seconds);
    keep_in_journal(outcome);
    json_object_update_new(record->manifest, outcome);
    json_t *report = report_build(record);
    Conclusion end = {.status = report_exit_status(report)};
    json_decref(report);
    end.printed = end.status == 1 || job->stopped == STOP_SIGNAL;
    json_object_set_new(record->manifest, RECORD_JOURNALS_KEPT, json_boolean(!end.printed));
    Text error = {};
    end.saved = record_save(record, &error);
    if (end.printed)
        print_report(record);
    if (!end.saved)
        fprintf(stderr, "miniscf: %s; the printed report is complete, but the record is not\n", error.data);
    text_free(&error);
    return end;
}

static void finalise_mpi(const Run *run, Job *job) {
    probe.on = true;
    supervise_count_calls();
    watchdog_set_timeout(run->shared.c.hang_timeout);
    phase_begin("mpi_finalize");
    if (job && !run->shared.mixed_mpi)
        if (job->layout.grid.context >= 0)
            grid_destroy(&job->layout.grid);
    MUST(MPI_Finalize());
    phase_end();
}

/* A rank that hangs or crashes ends the job by itself. The patience is for one that cannot. */
static bool others_finish(const Run *run) {
    const double timeout = run->shared.c.hang_timeout, deadline = phase_clock() + 4 * timeout + 10;
    watchdog_set_timeout(0);
    Peers peers = journal_peers(run->shared.folder);
    for (useconds_t pause = 200;
         peers.unfinished && !peers.failed && !peers.gone && (timeout == 0 || phase_clock() < deadline);
         pause += pause < 500000 ? pause / 4 : 0) {
        usleep(pause);
        peers = journal_peers(run->shared.folder);
    }
    watchdog_set_timeout(timeout);
    return peers.unfinished == 0;
}

static int end_refused(Run *run, Job *job) {
    exit_finish(EXIT_BAD_INPUT);
    if (job)
        journal_remove();
    if (job && run->rank == 0) {
        command_refuse();
        record_discard(&run->record);
    }
    finalise_mpi(run, job);
    return EXIT_BAD_INPUT;
}

int run_end(Run *run, Job *job, double seconds) {
    if (!job || failure_is(BAD_INPUT))
        return end_refused(run, job);
    record_gather(&run->record);
    Conclusion end = run->rank == 0 ? conclude(&run->record, job, seconds) : (Conclusion){};
    MUST(MPI_Bcast(&end, 3, MPI_INT, 0, MPI_COMM_WORLD));
    if (end.printed) {
        exit_finish(end.status);
        if (end.saved)
            journal_remove();
        else
            journal_close();
        finalise_mpi(run, job);
        return end.status;
    }
    finalise_mpi(run, job);
    /* A launcher ends the job at the first status that is not 0, and rank 0 has yet to print. */
    const int status = run->rank == 0 ? end.status : 0;
    exit_finish(status);
    if (end.saved)
        journal_remove_if_spent();
    else
        journal_close();
    if (run->rank != 0)
        return status;
    if (!others_finish(run)) {
        exit_print_report();
        return 1;
    }
    if (end.saved)
        journal_remove();
    print_report(&run->record);
    return status;
}
