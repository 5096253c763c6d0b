/* Runs many cases in one launch, each a line of key=value words in the file named by the argument, and prints a
 * line of JSON for each. Property tests use it, since a launch costs more than a small case. A word NAME=VALUE
 * in capitals sets that variable. */
#include "app/deck/resolve.h"
#include "app/run/outcome.h"
#include "app/workloads/catalogue.h"
#include "diag/probe/probe.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"
#include "kernels/input/lines.h"

#include <ctype.h>
#include <mpi.h>
#include <setjmp.h>

static jmp_buf case_end;

/* On one rank, a failure that would end the job need only end the case. */
static void end_case(void) {
    const ExitState *ending = &probe.log->head.exit;
    failure_set(ending->finding, nullptr, "%s", ending->message);
    longjmp(case_end, 1);
}

static void run_job(Job *job) {
    job_start(job, streq(job->c->scalar, "complex") ? &scalar_complex : &scalar_real);
    if (!setjmp(case_end))
        catalogue_workload(job->c->workload)->run(job);
    grid_destroy(&job->layout.grid);
}

static void set_variable(char *assignment) {
    const char *name = strsep(&assignment, "=");
    if (!assignment || setenv(name, assignment, 1) != 0)
        abort();
}

static void run_line(char *line, int rank, int ranks) {
    json_t *outcome = json_pack("{s:s}", "case", line);
    Deck deck;
    Resolved resolved = {.title = ""};
    deck_init(&deck);
    for (char *word; (word = lines_word(&line));) {
        if (isupper((unsigned char)word[0]))
            set_variable(word);
        else
            deck_assign(&deck, word);
    }
    Job job = {.c = &deck.c};
    if (!failure.id[0] && !resolve_case(&deck, ranks, &resolved)) {
        job = catalogue_job(&deck.c);
        job.geometry = resolved.geometry;
        run_job(&job);
    }
    json_object_update_new(outcome, outcome_json(&job, 0));
    if (rank == 0) {
        json_dumpf(outcome, stdout, 0);
        putchar('\n');
        fflush(stdout);
    }
    json_decref(outcome);
    own_free(job.table.values);
    own_free(resolved.geometry.atoms);
    failure_clear();
}

int main(int argc, char **argv) {
    int rank, ranks;
    Lines lines;
    if (argc != 2 || lines_open(&lines, argv[1]))
        return 2;
    stack_default_to_one_thread();
    MUST(MPI_Init(nullptr, nullptr));
    MUST(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    if (ranks == 1)
        probe.at_fatal = end_case;
    while (lines_next(&lines))
        run_line(lines.line, rank, ranks);
    lines_close(&lines);
    return MPI_Finalize();
}
