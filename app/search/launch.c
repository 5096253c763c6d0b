#include "app/search/launch.h"

#include "app/run/outcome.h"
#include "diag/probe/phase.h"
#include "diag/report/report.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    interrupted = number;
}

void launch_catch_interrupts(void) {
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    signal(SIGUSR1, on_interrupt);
}

bool launch_interrupted(void) {
    return interrupted != 0;
}

/* The template is split as a shell would split it, but runs no command. Nothing else passes through a shell. */
static int launcher_words(const Launch *launch, wordexp_t *words) {
    const int64_t ppn = launch->ppn && launch->ppn < launch->ranks ? launch->ppn : launch->ranks;
    const struct {
        const char *mark;
        int64_t value;
    } marks[] = {{"{ranks}", launch->ranks}, {"{ppn}", ppn}, {"{nodes}", (launch->ranks + ppn - 1) / ppn}};
    Text line = {};
    text_add(&line, " ");
    for (const char *c = launch->launcher; *c;) {
        size_t i = 0;
        while (i < 3 && !starts_with(c, marks[i].mark))
            i++;
        if (i < 3)
            text_add(&line, "%lld", (long long)marks[i].value);
        else
            text_add(&line, "%c", *c);
        c += i < 3 ? strlen(marks[i].mark) : 1;
    }
    const int error = wordexp(line.data, words, WRDE_NOCMD);
    text_free(&line);
    return error && failure_set(BAD_INPUT, nullptr,
                                "cannot split the launcher '%.200s' into words: it may hold {ranks}, {nodes}, "
                                "{ppn} and quotes, but no other "
                                "braces or shell syntax",
                                launch->launcher);
}

char *launch_find(const char *program) {
    char *paths = text_format("%s", strchr(program, '/') || !getenv("PATH") ? "" : getenv("PATH")),
         *rest = paths, *found = nullptr;
    for (const char *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = text_format("%s%s%s", folder, folder[0] ? "/" : "", program);
        struct stat status;
        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            found = path;
        else
            free(path);
    }
    free(paths);
    return found;
}

static bool runnable(const char *program) {
    char *path = launch_find(program);
    const bool found = path != nullptr;
    free(path);
    return found;
}

int launch_check(const Launch *launch) {
    const bool places = strstr(launch->launcher, "{ppn}") || strstr(launch->launcher, "{nodes}");
    if (launch->ppn && !places)
        return failure_set(
            BAD_INPUT, nullptr,
            "ppn needs a --launcher with {ppn} or {nodes}, such as 'srun -N {nodes} -n {ranks}'");
    if (launch->ranks > 1 && !places && !strstr(launch->launcher, "{ranks}"))
        return failure_set(BAD_INPUT, nullptr, "the launcher '%.200s' lacks {ranks}", launch->launcher);
    wordexp_t words;
    TRY(launcher_words(launch, &words));
    if (words.we_wordc > 0 && !runnable(words.we_wordv[0]))
        failure_set(BAD_INPUT, nullptr, "the launcher %.200s was not found: give --launcher",
                    words.we_wordv[0]);
    if (launch->program && !runnable(launch->program))
        failure_set(BAD_INPUT, nullptr, "the build %.200s is not a program", launch->program);
    wordfree(&words);
    return failure.id[0] != '\0';
}

/* Variables are set for the launcher, which reads some, and again by env on every rank, since launchers differ
 * in what they pass to other nodes. */
static json_t *command_of(const Launch *launch, const char *folder) {
    json_t *command = json_array(), *value;
    wordexp_t words;
    if (launcher_words(launch, &words))
        return command;
    for (size_t i = 0; i < words.we_wordc; i++)
        json_array_append_new(command, json_string_nocheck(words.we_wordv[i]));
    wordfree(&words);
    json_array_append_new(command, json_string("env"));
    Text expected = {};
    text_add(&expected, "MINISCF_EXPECT=");
    const char *name;
    for (int setting = 0; setting < 2; setting++)
        json_object_foreach (launch->environment, name, value) {
            if (setting != json_is_string(value))
                continue;
            json_array_append_new(command, setting ? json_sprintf("%s=%s", name, json_string_value(value))
                                                   : json_sprintf("-u%s", name));
            text_add(&expected, "%s,", setting ? name : "");
            if (setting && !streq(name, "LD_PRELOAD") ? setenv(name, json_string_value(value), 1)
                                                      : unsetenv(name))
                _exit(127);
        }
    const char *const rest[] = {expected.data,
                                text_format(LAUNCHER_VARIABLE "=%s", launch->launcher),
                                launch->program ? launch->program : realpath("/proc/self/exe", nullptr),
                                "run",
                                "-o",
                                folder};
    for (size_t i = 0; i < sizeof rest / sizeof rest[0]; i++)
        json_array_append_new(command, json_string_nocheck(rest[i]));
    json_array_extend(command, launch->words);
    return command;
}

[[noreturn]] static void become_launcher(const Launch *launch, const char *folder) {
    const int log = open(text_format("%s.log", folder), O_WRONLY | O_CREAT | O_TRUNC, 0666),
              nothing = open("/dev/null", O_RDONLY);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* a launch must not outlive a sweep that was killed */
    if (log < 0 || nothing < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0 ||
        dup2(nothing, STDIN_FILENO) < 0)
        _exit(127);
    if (launch->hurries)
        setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", false);
    const json_t *command = command_of(launch, folder), *word;
    char **words = text_calloc(json_array_size(command) + 1, sizeof *words);
    JSON_EACH (command, word) {
        words[word_index] = (char *)json_string_value(word);
    }
    if (words[0])
        execvp(words[0], words);
    perror("miniscf: cannot start the launcher");
    _exit(127);
}

static json_t *report_in(const char *folder) {
    Record record;
    Text ignored = {};
    json_t *report = nullptr;
    if (record_read(folder, &record, &ignored)) {
        report = report_build(&record);
        record_free(&record);
    }
    text_free(&ignored);
    return report;
}

static bool still_running(const char *folder) {
    json_t *report = report_in(folder);
    const bool running = streq(json_text_at(report, "status"), "running");
    json_decref(report);
    return running;
}

json_t *launch_run(const Launch *launch, const char *folder) {
    enum { KILL_AFTER = 25 };
    fflush(nullptr);
    const pid_t child = fork();
    if (child == 0)
        become_launcher(launch, folder);
    /* A hang within the run is the watchdog's to end. This one is for a launcher that never starts it, or never
     * ends. */
    double next_look = phase_clock() + launch->patience, ended = 0;
    while (child > 0 && waitpid(child, nullptr, WNOHANG) == 0) {
        usleep(10000);
        const double now = phase_clock();
        const bool due = launch->patience > 0 && now > next_look;
        if (ended == 0 &&
            (interrupted || (launch->deadline > 0 && now > launch->deadline) ||
             (due && !still_running(folder))) &&
            kill(-child, SIGTERM) == 0)
            ended = now;
        if (ended > 0 && now - ended > KILL_AFTER)
            kill(-child, SIGKILL);
        next_look = due ? now + launch->patience : next_look;
    }
    json_t *report = report_in(folder);
    if (!streq(json_text_at(report, "status"), "incomplete") || json_object_get(report, "stopped_by"))
        return report;
    json_decref(report);
    return nullptr;
}

/* The launcher's rules of dashes are left out. */
json_t *launch_output(const char *folder, const char *mark) {
    static char log[1 << 18];
    Text words = {};
    char *rest = stack_read_file(folder, ".log", log, sizeof log);
    if (mark && strstr(rest, mark))
        rest = strstr(rest, mark);
    for (char *word; words.length < 240 && (word = strsep(&rest, " \t\r\n"));)
        if (word[strspn(word, "-=")])
            text_add(&words, "%s%.240s", words.length ? " " : "", word);
    json_t *output = text_json(words.length ? words.data : "(nothing)");
    text_free(&words);
    return output;
}

bool launch_script(const char *script, const char *first, const char *second) {
    char *const words[] = {"sh", "-ec", (char *)script, "miniscf", (char *)first, (char *)second, nullptr};
    pid_t child;
    int status;
    fflush(stdout);
    return posix_spawnp(&child, "sh", nullptr, nullptr, words, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}
