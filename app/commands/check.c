#include "app/search/check/check.h"
#include "app/commands/command.h"
#include "app/search/launch.h"
#include "diag/study/checks.h"
#include "kernels/failure.h"

static int run_and_print(Check *check) {
    Text error = {};
    if (!record_claim(check->folder, CHECK_MANIFEST, &error) && command_fail_with(&error))
        return command_refuse();
    launch_catch_interrupts();
    json_t *report = check_run(check) ? nullptr : check_read(check->folder, &error);
    command_fail_with(&error);
    putchar('\n');
    return report ? command_print(report, nullptr, "text", false) : command_refuse();
}

static int check_main(int count, char **words) {
    Check check = {.launcher = DEFAULT_LAUNCHER, .seed = 1, .most_ranks = 4};
    const char *budget = "3m", *seed = nullptr, *ranks = nullptr;
    bool dry = false;
    const Option options[] = {{"-o", &check.folder},        {"--launcher", &check.launcher},
                              {"--budget", &budget},        {"--seed", &seed},
                              {"ranks=", &ranks},           {"--no-known", nullptr, &check.no_known},
                              {"--dry-run", nullptr, &dry}, {}};
    const bool refused =
        command_options(&count, words, options) || command_seconds("--budget", budget, &check.budget) ||
        command_count("--seed", seed, 1000000000, &check.seed) ||
        command_count("ranks", ranks, 1024, &check.most_ranks) ||
        ((count > 0 || (!check.folder && !dry)) &&
         failure_set(BAD_INPUT, nullptr, "check takes -o DIR, and no deck")) ||
        launch_check(&(Launch){check.launcher, nullptr, check.most_ranks}) || known_read(&check.known);
    const int status = refused ? command_refuse()
                       : dry   ? puts("OK: the check can start") < 0
                               : run_and_print(&check);
    check_free(&check);
    return status;
}

const Command command_check = {
    .name = "check",
    .run = check_main,
    .usage = "miniscf check [--budget 3m] [--seed N] [--no-known] [ranks=4] [--launcher T] -o DIR",
    .summary = "is this stack safe to use? Tries the known faults, and searches for new ones",
    .help = "Makes thousands of valid calls to MPI, ScaLAPACK and ELPA, and checks their answers and memory.\n"
            "Each fault is confirmed, shrunk, and left in DIR as a record for bundle. Run it inside an\n"
            "allocation, and not under a launcher.\n\n"
            "  --budget TIME   how long to go on; by default 3m\n"
            "  --seed N        which cases; by default 1\n"
            "  --no-known      leave out the known faults\n"
            "  ranks=N         the most ranks to use; by default 4\n"
            "  --launcher T    a template with {ranks}; by default '" DEFAULT_LAUNCHER "'\n"
            "  --dry-run       only check these words",
};
