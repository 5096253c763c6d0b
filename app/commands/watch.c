/* Checks what it can, and becomes the program: the process, its signals and its exit status are the program's
 * own. The rest happens in the library that it preloads (app/preload). No library's constructor has run yet
 * (see main.c), so nothing here may call MPI or the BLAS. */
#include "app/commands/command.h"
#include "app/deck/case_words.h"
#include "app/preload/config.h"
#include "app/run/outcome.h"
#include "app/search/launch.h"
#include "diag/calls/routine.h"
#include "diag/probe/watch_names.h"
#include "diag/stack/build.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"
#include "kernels/input/lines.h"
#include "kernels/random.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <math.h>
#include <unistd.h>

#define WATCH_KEYS "hang_timeout memory_limit growth_threshold setup_threshold fail_on log_level"

enum { MOST_WORDS = 64, LONGEST_WORD = 256 };

/* The loader splits LD_PRELOAD at spaces and colons, so such a path goes by an open descriptor. */
static char *find_library(void) {
    static const char *const places[] = {"", "../lib/miniscf/"};
    char *program = realpath("/proc/self/exe", nullptr), *found = nullptr;
    for (size_t i = 0; program && !found && i < sizeof places / sizeof places[0]; i++) {
        char *path =
            text_format("%.*s%s" PRELOAD_LIBRARY, (int)(basename(program) - program), program, places[i]);
        found = realpath(path, nullptr);
        free(path);
    }
    free(program);
    if (!found || !strpbrk(found, " :$"))
        return found;
    const int file = open(found, O_RDONLY);
    free(found);
    return file < 0 ? nullptr : text_format("/proc/%d/fd/%d", (int)getpid(), file);
}

static bool is_static(const char *path) {
    FILE *file = fopen(path, "rbe");
    ElfW(Ehdr) head;
    ElfW(Phdr) part;
    bool alone = file && fread(&head, sizeof head, 1, file) == 1 &&
                 memcmp(head.e_ident, ELFMAG, SELFMAG) == 0 && head.e_phentsize == sizeof part &&
                 fseeko(file, (off_t)head.e_phoff, SEEK_SET) == 0;
    for (int i = 0; alone && i < head.e_phnum; i++)
        alone = fread(&part, sizeof part, 1, file) == 1 && part.p_type != PT_INTERP;
    if (file)
        fclose(file);
    return alone;
}

static int check_program(const char *name) {
    char *path = launch_find(name);
    if (!path)
        failure_set(BAD_INPUT, nullptr, "the program %.200s was not found, or is not executable", name);
    else if (is_static(path))
        failure_set(
            BAD_INPUT, nullptr,
            "%.200s is linked statically, so nothing can be preloaded into it: link it with shared libraries",
            name);
    free(path);
    return failure.id[0] != '\0';
}

static int read_keys(int count, char **words, Deck *deck) {
    deck_init(deck);
    for (int i = 0; i < count; i++) {
        if (!command_is_assignment(words[i]))
            return failure_set(BAD_INPUT, nullptr,
                               "expected key=value, and got '%.80s'; the program goes behind --", words[i]);
        TRY(deck_assign(deck, words[i]));
    }
    for (int i = 0; i < key_count; i++)
        if (deck->lines[i] && !in_word_list(WATCH_KEYS, keys[i].name))
            return failure_set(BAD_INPUT, nullptr, "%s does nothing under watch, which takes: " WATCH_KEYS,
                               keys[i].name);
    return 0;
}

/* Every rank of one launch arrives at the same id without a message, and other launches mostly at another. Only
 * the first variable that is set counts: under Slurm, mpirun starts its own node's ranks with fewer of the
 * batch system's than the others'. */
static int64_t launch_id(void) {
    static const char *const names[] = {"PMIX_NAMESPACE", "I_MPI_HYDRA_UUID", "PALS_APID", "SLURM_JOB_ID",
                                        "PBS_JOBID"};
    uint64_t id = 0;
    for (size_t i = 0; i < sizeof names / sizeof names[0] && id == 0; i++)
        for (const char *c = getenv(names[i]); c && *c; c++)
            id = random_mix(id + (uint64_t)*c);
    return (int64_t)(id >> 12) + 1;
}

/* An argument may be a secret, or the name of an option whose value is one. */
static json_t *command_json(int count, char **words) {
    json_t *command = outcome_command("watch", 0, nullptr);
    for (int i = 0; i < count && i < MOST_WORDS; i++) {
        const bool secret = stack_is_secret(i > 0 && words[i - 1][0] == '-' ? words[i - 1] : "", words[i]);
        json_array_append_new(command,
                              text_json(secret || strlen(words[i]) > LONGEST_WORD ? WITHHELD : words[i]));
    }
    return command;
}

/* hwloc's plug-ins know only devices, and loading them would run the constructors. */
static void read_topology(WatchConfig *config) {
    NodeInfo node = {.cores = 0};
    char **const variables = environ;
    environ = (char *[]){"HWLOC_PLUGINS_PATH=", nullptr};
    stack_read_topology(&node);
    environ = variables;
    config->numbers.packages = node.packages;
    config->numbers.cores = node.cores;
    config->numbers.numa_nodes = node.numa_nodes;
    config->numbers.cache_bytes = node.cache_bytes;
    config->numbers.memory_bytes = node.memory_bytes;
}

static json_t *manifest_json(const Deck *deck, const WatchConfig *config, json_t *command,
                             const char *program) {
    json_t *defaults = deck_json(deck), *judging = json_object();
    for (int i = 0; i < key_count; i++)
        if (in_word_list(WATCH_KEYS, keys[i].name))
            json_object_set(judging, keys[i].name, json_object_get(defaults, keys[i].name));
    json_t *watch =
        json_pack("{s:o, s:f, s:b, s:I}", "program", text_json(basename(program)), "clock_step_seconds",
                  WATCH_TICK, "verify", config->numbers.verify != 0, "save", (json_int_t)config->numbers.save);
    if (config->saved_routine[0])
        json_object_set_new(watch, "save_inputs", json_string(config->saved_routine));
    return json_pack("{s:I, s:O, s:o, s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "id",
                     (json_int_t)config->numbers.run_id, "command", command, "title",
                     text_json(basename(program)), "ranks", (json_int_t)stack_ranks(), "deck", judging,
                     "defaults", defaults, "given", deck_given_json(deck), "build", stack_build(), "private",
                     outcome_private(), "watch", watch);
}

/* These decks point to the record, so they hold whatever becomes of the program. */
static void write_deck(const char *folder, const char *name, const char *lines, const json_t *manifest,
                       Text *error) {
    Pairs given = case_keys(manifest);
    char *judging = case_deck(&given), *text = text_format("%s%s", judging, lines);
    record_write_file(folder, name, text, strlen(text), error);
    free(text);
    free(judging);
    pairs_free(&given);
}

/* MPI_Init may be no barrier, so rank 0 alone claims the folder, and the others can only see whether another
 * launch has. */
static int claim_record(const char *folder, const WatchConfig *config, json_t *manifest) {
    Text error = {};
    Record record = {.folder = nullptr};
    if (stack_rank() != 0) {
        record_admits(folder, config->numbers.run_id, &error);
        json_decref(manifest);
    } else if (record_create(folder, manifest, &record, &error)) {
        write_deck(folder, WATCH_REPLAY,
                   "# It repeats the calls that miniscf watch saw. `miniscf report . --format calls` prints "
                   "them.\nworkload = replay\ncalls = .\n",
                   record.manifest, &error);
        if (config->numbers.save != SAVE_NONE && !error.length)
            write_deck(folder, WATCH_SAVED,
                       "# It solves the matrices that miniscf watch saved.\ncalls = .\nsolve = saved\n",
                       record.manifest, &error);
    }
    record_free(&record);
    return command_fail_with(&error);
}

/* Our library comes first, so that it sees each call as the program made it and passes it on to the others. */
static int become(char **program, WatchConfig *config) {
    const char *others = getenv("LD_PRELOAD");
    config->numbers.had_preload = others != nullptr;
    config->numbers.folder_is_local = journal_folder_is_local(config->folder);
    if (stack_rank_on_node() == 0)
        read_topology(config);
    char *preload = text_format("%s%s%s", config->library, others ? ":" : "", others ? others : "");
    if (setenv("LD_PRELOAD", preload, 1) == 0 && config_export(config))
        execvp(program[0], program);
    free(preload);
    return failure_set(BAD_INPUT, nullptr, "cannot start %.200s: %s", program[0], strerror(errno));
}

/* N, last, wrong, ROUTINE or ROUTINE:N */
static int read_save(const char *which, WatchConfig *config) {
    static char routine[sizeof((SolveLog *)nullptr)->saved_routine];
    const char *colon = strchr(which, ':');
    Signature signature;
    for (size_t i = 0; which[i] && which + i != colon && i + 1 < sizeof routine; i++)
        routine[i] = (char)tolower((unsigned char)which[i]);
    signature_of(routine, &signature);
    config->numbers.saved_call = SAVE_LAST;
    if (in_word_list("last", which)) {
        config->numbers.save = SAVE_LAST;
    } else if (in_word_list(SAVE_WRONG, which)) {
        config->saved_routine = SAVE_WRONG;
        config->numbers.verify = true;
    } else if (signature_find_kind(&signature, ARG_MATRIX) >= 0 &&
               (!colon ||
                (lines_integer(colon + 1, &config->numbers.saved_call) && config->numbers.saved_call > 0))) {
        config->saved_routine = routine;
    } else if (!lines_integer(which, &config->numbers.save) || config->numbers.save < 1) {
        return failure_set(
            BAD_INPUT, nullptr,
            "--save is '%.80s', and must be last or an eigensolve's number, from 1; a routine with "
            "matrices, as pdgesvx or pdgesvx:3; or wrong",
            which);
    }
    if (config->saved_routine[0] && config->numbers.lists_all_mpi)
        return failure_set(BAD_INPUT, nullptr,
                           "--save %.80s needs the routine in the list, and log_level=mpi lists none", which);
    return 0;
}

static int watch(int count, char **words) {
    json_t *command = command_json(count, words);
    int ours = 0;
    while (ours < count && !streq(words[ours], "--"))
        ours++;
    char **program = ours + 1 < count ? words + ours + 1 : nullptr;
    const char *folder = nullptr, *which = nullptr;
    bool verify = false;
    Deck deck;
    if (!program)
        return failure_set(BAD_INPUT, nullptr,
                           "watch takes -o DIR, then -- and the program with its arguments");
    TRY(command_options(
            &ours, words,
            (Option[]){
                {"-o", &folder, nullptr}, {"--save", &which, nullptr}, {"--verify", nullptr, &verify}, {0}}) ||
        read_keys(ours, words, &deck));
    if (!folder)
        return failure_set(BAD_INPUT, nullptr, "watch needs -o DIR, the record's folder");
    WatchConfig config = {.saved_routine = "",
                          .numbers = {.run_id = launch_id(),
                                      .pid = getpid(),
                                      .lists_all_mpi = streq(deck.c.log_level, "mpi"),
                                      .verify = verify,
                                      .hang_milliseconds = llround(1e3 * deck.c.hang_timeout)}};
    TRY(which && read_save(which, &config));
    TRY(check_program(program[0]));
    char *library = find_library();
    if (!library)
        return failure_set(
            BAD_INPUT, nullptr,
            PRELOAD_LIBRARY
            " is neither beside miniscf nor in ../lib/miniscf: copy it too, or use make install");
    char *mpi = stack_mpi_file(), *absolute = nullptr;
    config.library = library;
    config.mpi = mpi;
    if (!claim_record(folder, &config, manifest_json(&deck, &config, command, program[0]))) {
        config.folder = absolute = realpath(folder, nullptr);
        if (absolute)
            become(program, &config);
        else
            failure_set(BAD_INPUT, nullptr, "cannot find %.200s: %s", folder, strerror(errno));
    }
    free(mpi);
    free(absolute);
    free(library);
    return 1;
}

static int watch_main(int count, char **words) {
    watch(count, words); /* returns only if it fails */
    watch_refuse(failure.message);
}

const Command command_watch = {
    .name = "watch",
    .run = watch_main,
    .usage = "mpirun -np 4 miniscf watch -o DIR [--verify] [--save WHAT] [key=value ...] -- PROGRAM [ARG ...]",
    .summary = "the same record from your own program, and a deck that replays its calls",
    .help = "Runs a dynamically linked MPI program as it is, with the probe preloaded.\n"
            "It prints nothing, and exits as the program does. Then: miniscf report DIR, and\n"
            "miniscf run DIR/replay.deck.\n\n"
            "  -o DIR     the record's folder, which must be new or empty\n"
            "  --verify   check the program's eigensolves, products, factorisations and solves\n"
            "  --save N   save H and S of eigensolve number N; `last` saves each over the one before\n"
            "  --save ROUTINE, --save ROUTINE:N, --save wrong\n"
            "             save the matrices of its last call, of its call number N, or of the first call\n"
            "             that fails --verify; the replay then uses them\n\n"
            "Keys, which steer the findings and never stop the program:\n  " WATCH_KEYS,
};
