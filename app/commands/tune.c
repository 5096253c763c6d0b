#include "app/search/tune/tune.h"
#include "app/commands/command.h"
#include "app/deck/case_words.h"
#include "app/search/launch.h"
#include "diag/probe/phase.h"
#include "diag/report/report.h"
#include "kernels/failure.h"

static int run_and_print(Tuning *tuning, const json_t *report, const char *folder) {
    Text error = {};
    launch_catch_interrupts();
    tune_run(tuning);
    json_t *outcome = tune_outcome(tuning, report);
    if (!record_write_json(folder, TUNE_MANIFEST, outcome, &error))
        fprintf(stderr, "miniscf: %s\n", error.data);
    text_free(&error);
    putchar('\n');
    return command_print(outcome, nullptr, "text", false);
}

static int tune_record(Tuning *tuning, const Record *record, const char *id, const char *folder) {
    Search *search = &tuning->search;
    json_t *report = report_build(record);
    const json_t *finding = tuning->goal == GOAL_CURE ? case_finding(report, id) : nullptr;
    char *trials = text_format("%s/trials", folder);
    Text error = {};
    search->launcher = search->launcher ? search->launcher : search_usual_launcher(record, report);
    search->folder = trials;
    if (tuning->goal == GOAL_CURE && !finding)
        text_add(&error, "%s has no finding%s%s to cure%s: give --for time or --for memory", record->folder,
                 id ? " " : "", id ? id : "", case_other_findings(report, nullptr).s);
    const bool claimed =
        !error.length &&
        !launch_check(&(Launch){search->launcher, nullptr, (int64_t)json_number_at(report, "ranks")}) &&
        record_claim(folder, TUNE_MANIFEST, &error) && record_make_folder(trials);
    const int status =
        command_fail_with(&error) || failure.id[0] || tune_prepare(tuning, record, report, finding)
            ? command_refuse()
            : run_and_print(tuning, report, folder);
    if (claimed)
        record_remove_tree(trials);
    json_decref(report);
    free(trials);
    return status;
}

static int tune_main(int count, char **words) {
    const char *folder = nullptr, *id = nullptr, *goal = nullptr, *budget = "10m";
    Tuning tuning = {};
    const Option options[] = {{"-o", &folder},       {"--finding", &id},
                              {"--for", &goal},      {"--launcher", &tuning.search.launcher},
                              {"--budget", &budget}, {}};
    double seconds;
    if (command_options(&count, words, options) || command_seconds("--budget", budget, &seconds))
        return command_refuse();
    Record record;
    Text error = {};
    if (count != 1 || !folder || (goal && id))
        text_add(&error, "tune takes a run's folder, -o DIR2, and either --finding or --for");
    else if (goal && !in_word_list("time memory", goal))
        text_add(&error, "--for is '%.80s', and must be time or memory", goal);
    if (error.length || !record_read(words[0], &record, &error)) {
        command_fail_with(&error);
        return command_refuse();
    }
    tuning.goal = !goal ? GOAL_CURE : in_word_list("time", goal) ? GOAL_TIME : GOAL_MEMORY;
    tuning.search.deadline = phase_clock() + seconds;
    const int status = tune_record(&tuning, &record, id, folder);
    tune_free(&tuning);
    record_free(&record);
    return status;
}

const Command command_tune = {
    .name = "tune",
    .run = tune_main,
    .usage = "miniscf tune DIR [--finding ID | --for time|memory] [--launcher T] [--budget TIME] -o DIR2",
    .summary = "which setting cures the fault, or is fastest or leanest?",
    .help = "Reruns the case in DIR, or a watched program's calls, under the settings that its libraries\n"
            "offer. It exits 0 if it finds a cure or could rank them, and 1 if none cures the fault.\n\n"
            "  --finding ID    the fault to cure; by default the first\n"
            "  --for GOAL      time or memory: rank the settings, block sizes, grids and solvers\n"
            "  --launcher T    as for shrink\n"
            "  --budget TIME   stop after this long; by default 10m",
};
