/* The order of a run: MPI_Init, one broadcast, the first grid, the workload, and only then anything that could
 * disturb it. */
#include "app/catalogue.h"
#include "app/command.h"
#include "app/outcome.h"
#include "app/resolve.h"
#include "app/supervise.h"
#include "diag/probe/ending.h"
#include "diag/probe/ledger.h"
#include "diag/probe/probe.h"
#include "diag/report/report.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"
#include "kernels/share.h"

#include <errno.h>
#include <mpi.h>
#include <sys/resource.h>

/* All that the other ranks need from rank 0 before the first grid. */
typedef struct {
    bool refused, mixed_mpi;
    int64_t run_id;
    char folder[CASE_PATH];
    Case c;
} Handshake;

static Handshake start;

static int refuse_beyond_memory(const Estimate *estimate) {
    const Place *place = &probe.log->head.place;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        TRY(resolve_memory(estimate, 1, (double)limit.rlim_cur, "the address space limit (ulimit -v)"));
    return place->memory_room > 0 && resolve_memory(estimate, stack_ranks_on_node(), (double)place->memory_room,
                                                    place->room_is_cgroup ? "the job's cgroup" : "this node");
}

/* Rank 0 alone: reads the input, and claims the record's folder. */
static int prepare(int count, char **words, int ranks, Resolved *resolved, Record *record) {
    json_t *command = outcome_command("run", count, words);
    const char *folder = NULL;
    Deck deck;
    if (command_options(&count, words, (Option[]){{"-o", &folder, NULL}, {0}}) ||
        command_deck(count, words, &deck) || resolve_case(&deck, ranks, resolved) ||
        resolve_index_limits(&deck.c, &resolved->estimate) ||
        (!deck.c.force && refuse_beyond_memory(&resolved->estimate))) {
        json_decref(command);
        return 1;
    }
    json_t *manifest = json_pack("{s:o, s:o, s:i, s:o, s:o, s:o, s:o}", "command", command, "title",
                                 text_json(resolved->title), "ranks", ranks, "deck", deck_json(&deck), "given",
                                 deck_given_json(&deck), "build", stack_build(), "stack", stack_describe());
    json_object_set_new(manifest, "private", outcome_private(&deck));
    Text error = {0};
    if (!record_create(folder, manifest, record, &error))
        failure_set(BAD_INPUT, NULL, "%s", error.data);
    else if (snprintf(start.folder, sizeof start.folder, "%s", record->folder) >= CASE_PATH)
        failure_set(BAD_INPUT, NULL, "the output folder's path must be under %d characters", CASE_PATH);
    text_free(&error);
    start.run_id = record->run_id;
    start.c = deck.c;
    return failure.id[0] != '\0';
}

/* Rank 0 alone. The report comes from memory, so a full disk does not lose the result. */
static int conclude(Record *record, bool *saved) {
    Text error = {0};
    *saved = record_save(record, &error);
    putchar('\n');
    const int status = command_print(report_build(record), record, "text", false);
    if (!*saved)
        fprintf(stderr, "miniscf: %s; the report above is complete, but the record is not\n", error.data);

    text_free(&error);
    return status;
}

static void open_journal(int rank) {
    if (!(record_make_folder(start.folder) && journal_open(start.folder, start.run_id, rank)) && rank == 0)
        fprintf(stderr, "miniscf: no journal in %s (%s): a kill would leave little evidence\n", start.folder,
                strerror(errno));
    ending_catch_failures(start.folder);
}

static int run_case(int rank, int ranks, const Geometry *geometry, Record *record) {
    if (rank != 0)
        open_journal(rank);
    supervise_start(&start.c, start.folder, ranks);
    Job job = catalogue_job(&start.c);
    job.geometry = *geometry;
    const double seconds = start.mixed_mpi ? 0 : supervise_workload(&job);
    if (!start.mixed_mpi && !failure_is(BAD_INPUT))
        json_object_set_new(record->manifest, "survey", supervise_survey(&job));

    struct {
        int status, spent; /* spent: the journals hold nothing that is still needed */
    } end = {EXIT_BAD_INPUT, true};
    if (!failure_is(BAD_INPUT)) {
        record_gather(record, probe.log);
        if (rank == 0) {
            bool saved;
            outcome_store(&job, seconds, record->manifest);
            end.status = conclude(record, &saved);
            end.spent = saved;
        }
        MUST(MPI_Bcast(&end, 2, MPI_INT, 0, MPI_COMM_WORLD));
    }
    ending_finish(end.status);
    if (end.spent)
        journal_remove();
    if (end.status == EXIT_BAD_INPUT && rank == 0) {
        command_refuse();
        record_discard(record);
    }
    own_free(job.table.values);
    if (!start.mixed_mpi)
        grid_destroy(&job.layout.grid);
    return end.status;
}

/* Rank 0 alone. BLACS would crash on a second MPI library's handles, so that is looked for first. */
static void announce(const Resolved *resolved) {
    open_journal(0);
    printf("%s\nrecord: %s\n", resolved->title, start.folder);
    fflush(stdout);
    Text which = {0};
    start.mixed_mpi = stack_mixes_mpi(&which);
    if (start.mixed_mpi)
        failure_set("mixed-mpi", NULL, "Libraries of two MPI families are loaded, so nothing was run: %s",
                    which.data);
    text_free(&which);
}

static int run_main(int count, char **words) {
    int rank, ranks;
    probe_start();
    stack_default_to_one_thread();
    stack_locate("", &probe.log->head.place);
    ending_catch_stop_signals();
    ledger_take(LEDGER_BEFORE_INIT);
    phase_begin("mpi_init");
    MUST(MPI_Init(NULL, NULL));
    phase_end();
    ledger_take(LEDGER_AFTER_INIT);
    stack_read_binding(&probe.log->head.place);
    MUST(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &ranks));

    Resolved resolved = {.title = ""};
    Record record = {.manifest = NULL};
    if (rank == 0) {
        phase_begin("input");
        start.refused = prepare(count, words, ranks, &resolved, &record);
        if (start.refused)
            command_refuse();
        else
            announce(&resolved);
        phase_end();
    }
    phase_begin("handshake");
    share_bytes(&start, sizeof start);
    phase_end();

    const int status = start.refused ? EXIT_BAD_INPUT : run_case(rank, ranks, &resolved.geometry, &record);
    record_free(&record);
    own_free(resolved.geometry.atoms);
    MUST(MPI_Finalize());
    return status;
}

const Command command_run = {
    .name = "run",
    .run = run_main,
    .usage = "mpirun -np 4 miniscf run [DECK] [key=value ...] [-o DIR]",
    .summary = "run a case, print its report, keep its record",
    .help = "Runs a case under a launcher, or bare as one rank. A deck holds key = value lines and #\n"
            "comments; the command line wins over it.\n\n"
            "  -o DIR   the record's folder, which must be new or empty; by default miniscf-DATE-TIME",
    .takes_keys = true,
};
