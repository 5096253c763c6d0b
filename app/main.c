#include "app/commands/command.h"
#include "app/deck/shipped.h"
#include "diag/base/json.h"
#include "diag/stack/build.h"
#include "kernels/failure.h"

#include <errno.h>
#include <locale.h>
#include <unistd.h>

static const Command *const commands[] = {&command_run,     &command_plan,   &command_report, &command_sweep,
                                          &command_compare, &command_shrink, &command_bundle, &command_watch,
                                          &command_check,   &command_tune,   nullptr};

static const Command *find_command(const char *name) {
    const Command *const *command = commands;
    while (*command && !streq((*command)->name, name))
        command++;
    return *command;
}

static void print_overview(FILE *out) {
    fputs("miniscf: a mini-app that finds leaks, stalls and wrong results in an MPI, ScaLAPACK and BLAS "
          "stack\n\n",
          out);
    for (const Command *const *command = commands; *command; command++)
        fprintf(out, "  %s\n      %s\n", (*command)->usage, (*command)->summary);
    char *scripts = shipped_path("../scripts"), *folder = realpath(scripts, nullptr);
    fprintf(out, "  %s/nightly HISTORY [SUITE]\n      run a suite, and judge it against the accepted night\n",
            folder ? folder : scripts);
    free(folder);
    free(scripts);
    fputs("\nMore: miniscf COMMAND --help, miniscf help keys, miniscf help KEY, miniscf --version\n"
          "Exit status: 2 bad input; 1 a fault; 3 stopped early, still running or inconclusive; else 0\n",
          out);
}

static void print_keys(void) {
    for (int i = 0; i < key_count; i++)
        key_print_help(&keys[i], stdout);
}

static int print_help(const char *topic) {
    const Command *command = find_command(topic);
    if (command) {
        printf("usage: %s\n\n%s\n%s", command->usage, command->help, command->takes_keys ? "\nKeys:\n" : "");
        if (command->takes_keys)
            print_keys();
    } else if (streq(topic, "keys")) {
        print_keys();
    } else if (key_find(topic)) {
        key_print_help(key_find(topic), stdout);
    } else {
        failure_set(BAD_INPUT, nullptr, "no command or key is called '%.80s'; the nearest key is '%s'", topic,
                    key_nearest(topic)->name);
        return command_refuse();
    }
    return 0;
}

static bool asks_for_help(const char *word) {
    return streq(word, "--help") || streq(word, "-h");
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (streq(argv[1], "help") || asks_for_help(argv[1])) {
        if (argc > 2)
            return print_help(argv[2]);
        print_overview(stdout);
        return 0;
    }
    if (streq(argv[1], "--version"))
        return printf("miniscf %s\n", stack_version) < 0;
    const Command *command = find_command(argv[1]);
    if (!command) {
        failure_set(BAD_INPUT, nullptr, "unknown command '%.80s' (miniscf --help lists them)", argv[1]);
        return command_refuse();
    }
    for (int i = 2; i < argc && !streq(argv[i], "--"); i++)
        if (asks_for_help(argv[i]))
            return print_help(command->name);
    return command->run(argc - 2, argv + 2);
}

int main(int argc, char **argv) {
    json_set_alloc_funcs(text_malloc, free);
    const int status = dispatch(argc, argv);
    /* A run's verdict stands in its record, but a report that was not written out is no report. A reader
     * that has closed its pipe has had what it wanted. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && !streq(argv[1], "run")) {
        perror("miniscf: cannot write the output");
        return EXIT_BAD_INPUT;
    }
    return status;
}

/* The loader calls this before any library's constructor. Under watch those would run twice, here and in the
 * program: some take 0.4 s, OpenMP's binds the process, and the user's preloads may print. The C library's has
 * not run either, so what it would set is set here. */
static void watch_at_once(int argc, char **argv, char **environment) {
    if (argc < 2 || !streq(argv[1], command_watch.name))
        return;
    environ = environment;
    program_invocation_name = argv[0];
    uselocale(LC_GLOBAL_LOCALE); /* the tables of ctype.h, before glibc 2.32 */
    _exit(main(argc, argv));
}

__attribute__((section(".preinit_array"), used)) static void (*const at_start)(int, char **,
                                                                               char **) = watch_at_once;
