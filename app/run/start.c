#include "app/commands/command.h"
#include "app/deck/shipped.h"
#include "app/run/outcome.h"
#include "app/run/run.h"
#include "app/run/supervise.h"
#include "diag/probe/exit.h"
#include "diag/probe/interpose.h"
#include "diag/probe/ledger.h"
#include "diag/probe/probe.h"
#include "diag/probe/ticks.h"
#include "diag/probe/timeline.h"
#include "diag/probe/watchdog.h"
#include "diag/record/stack_json.h"
#include "diag/stack/build.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"
#include "kernels/share.h"

#include <errno.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static Run run;

/* The command line, as every rank has it before MPI_Init. */
static struct {
    json_t *typed;
    int count;
    char **words; /* the deck and keys */
    const char *folder;
    bool folder_was_free;
    Failure refusal; /* of the options */
} command;

static int refuse_beyond_memory(const Estimate *estimate) {
    const NodeInfo *node = &probe.log->head.node;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        TRY(resolve_memory(estimate, 1, (double)limit.rlim_cur, "the address space limit (ulimit -v)"));
    return node->memory_room > 0 && resolve_memory(estimate, stack_ranks_on_node(), (double)node->memory_room,
                                                   node->room_is_cgroup ? "the job's cgroup" : "this node");
}

static json_t *describe_stack(void) {
    Pairs stack = {};
    stack_describe(&stack);
    json_t *json = stack_json(&stack);
    pairs_free(&stack);
    return json;
}

/* Reads the input, and claims the record's folder. */
static int create_record(void) {
    Deck deck;
    failure = command.refusal;
    TRY(failure.id[0] || command_deck(command.count, command.words, &deck));
    TRY(resolve_case(&deck, run.ranks, &run.resolved) || resolve_index_limits(&deck.c, &run.resolved.estimate));
    TRY(!deck.c.force && refuse_beyond_memory(&run.resolved.estimate));
    json_t *manifest =
        json_pack("{s:O, s:o, s:i, s:o, s:o, s:o, s:o}", "command", command.typed, "title",
                  text_json(run.resolved.title), "ranks", run.ranks, "deck", deck_json(&deck), "given",
                  deck_given_json(&deck), "build", stack_build(), "stack", describe_stack());
    json_object_set_new(manifest, "private", outcome_private());
    Text error = {};
    if (!record_create(command.folder, manifest, &run.record, &error))
        return command_fail_with(&error);
    if (snprintf(run.shared.folder, CASE_PATH, "%s", run.record.folder) >= CASE_PATH)
        return failure_set(BAD_INPUT, nullptr, "the output folder's path must be under %d characters",
                           CASE_PATH);
    run.shared.run_id = run.record.run_id;
    run.shared.c = deck.c;
    run.shared.estimate = run.resolved.estimate;
    return 0;
}

static void open_journal(void) {
    const char *folder = run.shared.folder;
    if (!(record_make_folder(folder) &&
          journal_open(&(JournalPlace){folder, journal_folder_is_local(folder), run.shared.run_id, run.rank,
                                       run.ranks})) &&
        run.rank == 0)
        fprintf(stderr, "miniscf: no journal in %s (%s): a kill would leave little evidence\n", folder,
                strerror(errno));
    exit_catch_failures(folder);
    watchdog_follow(folder, run.ranks);
}

/* Waits a moment for the record that another rank is making. */
static bool join_record(void) {
    for (int look = 0; look < 40 && !folder_has(command.folder, RECORD_MANIFEST); look++)
        usleep(25000);
    Text ignored = {};
    json_t *manifest = record_read_json(command.folder, RECORD_MANIFEST, &ignored);
    run.shared.run_id = json_integer_value(json_object_get(manifest, "id"));
    snprintf(run.shared.folder, CASE_PATH, "%s", command.folder);
    json_decref(manifest);
    text_free(&ignored);
    return run.shared.run_id != 0;
}

/* For a hang before the handshake is over. No message can be sent, so whichever rank comes first makes the
 * record. */
static void open_journal_unaided(void) {
    if (run.shared.run_id != 0 || (!command.folder && run.rank != 0))
        return;
    if (create_record() == 0 || (command.folder_was_free && join_record()))
        open_journal();
}

/* Every rank must know hang_timeout before it can be told. A deck from a pipe can be read only once, so it is
 * left to rank 0, as are all errors. */
static double read_command(int count, char **words) {
    Deck deck;
    command.typed = outcome_command("run", count, words);
    command_options(&count, words, (Option[]){{"-o", &command.folder, nullptr}, {0}});
    command.refusal = failure;
    command.count = count;
    command.words = words;
    command.folder_was_free = command.folder && !folder_has(command.folder, RECORD_MANIFEST);
    deck_init(&deck);
    struct stat file;
    for (int i = 0; i < count; i++)
        if (command_is_assignment(words[i]))
            deck_assign(&deck, words[i]);
    for (int i = 0; i < count; i++)
        if (!command_is_assignment(words[i]) && stat(shipped_deck(words[i]), &file) == 0 &&
            S_ISREG(file.st_mode))
            deck_read(&deck, shipped_deck(words[i]));
    failure_clear();
    return deck.c.hang_timeout;
}

static void initialise_mpi(double hang_timeout) {
    run.rank = (int)stack_rank();
    run.ranks = (int)stack_ranks();
    exit_catch_stop_signals();
    exit_on_early_hang(open_journal_unaided);
    watchdog_limit_phases(0); /* MPI_Init may spin */
    const int error = watchdog_start(hang_timeout, 5 + 0.1 * run.ranks);
    if (error)
        phase_fatal("crash", "the watchdog's thread could not start: %s", strerror(error));
    ledger_take(LEDGER_BEFORE_INIT);
    phase_begin("mpi_init");
    MUST(MPI_Init(nullptr, nullptr));
    phase_end();
    interpose_list(LIST_NOTHING);
    watchdog_limit_phases(HUGE_VAL);
    ledger_take(LEDGER_AFTER_INIT);
    stack_read_binding(&probe.log->head.node);
    probe.log->head.node_ranks = stack_ranks_on_this_node();
    MUST(MPI_Comm_rank(MPI_COMM_WORLD, &run.rank));
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &run.ranks));
}

/* Rank 0 alone. BLACS would crash on a second MPI library's handles, so that is looked for first. */
static void announce(void) {
    open_journal();
    printf("%s\nrecord: %s\n", run.resolved.title, run.shared.folder);
    fflush(stdout);
    Text which = {};
    run.shared.mixed_mpi = stack_mixes_mpi(&which);
    if (run.shared.mixed_mpi)
        failure_set("mixed-mpi", nullptr, "Two MPI libraries are loaded, so nothing was run: %s", which.data);
    text_free(&which);
}

Run *run_start(int count, char **words) {
    const double hang_timeout = read_command(count, words);
    probe_start();
    timeline_start();
    probe.at_step = timeline_step;
    ticks_calibrate();
    supervise_count_calls();
    stack_default_to_one_thread();
    stack_locate("", &probe.log->head.node);
    initialise_mpi(hang_timeout);
    if (run.rank == 0) {
        phase_begin("input");
        run.shared.refused = create_record();
        if (run.shared.refused)
            command_refuse();
        else
            announce();
        phase_end();
    }
    phase_begin("handshake");
    share_bytes(&run.shared, sizeof run.shared);
    phase_end();
    if (run.rank != 0 && !run.shared.refused)
        open_journal();
    json_decref(command.typed);
    command.typed = nullptr;
    return &run;
}
