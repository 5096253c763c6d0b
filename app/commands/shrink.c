#include "app/search/shrink.h"
#include "app/commands/command.h"
#include "app/deck/case_words.h"
#include "app/search/launch.h"
#include "diag/probe/phase.h"
#include "diag/report/report.h"
#include "kernels/failure.h"

/* The best trial's record becomes the output folder's own, with the search's outcome in its manifest. */
static int keep_best(const char *folder, json_t *outcome, const json_t *original) {
    Record record;
    Text error = {};
    if (!record_read(json_text_at(outcome, "record"), &record, &error))
        return command_fail_with(&error) ? command_refuse() : 3;
    char *deck = case_deck(json_object_get(outcome, "keys"));
    json_object_del(outcome, "record");
    json_object_del(outcome, "keys");
    json_object_set_new(outcome, "from",
                        json_sprintf("%s; %s",
                                     json_object_get(original, "watch") ? "the replay of a watched program"
                                                                        : json_text_at(original, "title"),
                                     text_count(json_number_at(original, "ranks"), "rank").s));
    json_object_set(record.manifest, "shrink", outcome);
    if (record_copy(&record, folder, &error))
        record_write_file(folder, "case.deck", deck, strlen(deck), &error);
    free(deck);
    putchar('\n');
    const int status = command_fail_with(&error) ? command_refuse()
                                                 : command_print(report_build(&record), nullptr, "text", false);
    record_free(&record);
    return status;
}

static const char *usual_launcher(const json_t *report) {
    if (json_array_size(json_object_get(report, "nodes")) < 2)
        return DEFAULT_LAUNCHER;
    return starts_with(json_text_at(json_object_get(json_object_get(report, "stack"), "mpi"), "name"),
                       "Open MPI")
               ? DEFAULT_LAUNCHER " --map-by ppr:{ppn}:node"
               : DEFAULT_LAUNCHER " -ppn {ppn}";
}

static void print_not_started(const char *trials) {
    char *first = text_format("%s/1", trials);
    json_t *output = launch_output(first);
    printf("INCONCLUSIVE: the case did not start, or could not write its record; check --launcher. %s.log "
           "begins: %s\n",
           first, json_string_value(output));
    json_decref(output);
    free(first);
}

static int shrink_record(const Record *record, ShrinkTask task, const char *id, const char *folder) {
    json_t *report = report_build(record), *outcome = nullptr;
    char *trials = text_format("%s/trials", folder);
    task.report = report;
    task.finding = case_finding(report, id);
    task.directory = json_text_at(json_object_get(record->manifest, "private"), "directory");
    task.launcher = task.launcher ? task.launcher : usual_launcher(report);
    task.folder = trials;
    Text error = {};
    int status = 3;
    if (!task.finding)
        text_add(&error, "%s has no finding%s%s to shrink%s", record->folder, id ? " " : "", id ? id : "",
                 case_other_findings(report, nullptr).s);
    else if (record_watch(record) && !json_object_get(record_watch(record), "replay"))
        text_add(&error, "%s has no solve to shrink. Run its " WATCH_REPLAY ", and bundle that record",
                 record->folder);
    else if (streq(json_text_at(json_object_get(report, "deck"), "workload"), "replay"))
        text_add(
            &error,
            "%s is a replay, whose list shrink cannot shorten: edit the list, or bundle the record as it is",
            record->folder);
    else if (!launch_check(&(Launch){task.launcher, nullptr, (int64_t)json_number_at(report, "ranks")}) &&
             record_claim(folder, RECORD_MANIFEST, &error))
        record_make_folder(trials);
    if (command_fail_with(&error) || failure.id[0]) {
        status = command_refuse();
    } else {
        printf("shrinking %s%s\n", json_text_at(task.finding, "id"),
               case_other_findings(report, task.finding).s);
        launch_catch_interrupts();
        bool started;
        outcome = shrink_search(&task, &started);
        if (outcome)
            status = keep_best(folder, outcome, report);
        else if (!started)
            print_not_started(trials);
        else if (record_watch(record))
            printf("INCONCLUSIVE: the replay did not show %s, so it may be the program's own, or need its "
                   "matrices (watch --save)\n",
                   json_text_at(task.finding, "id"));
        else
            printf("INCONCLUSIVE: the original case did not show %s again; the launcher's output is in %s\n",
                   json_text_at(task.finding, "id"), trials);
        if (outcome && status != EXIT_BAD_INPUT)
            record_remove_tree(trials);
    }
    json_decref(outcome);
    json_decref(report);
    free(trials);
    return status;
}

static int shrink_main(int count, char **words) {
    const char *folder = nullptr, *id = nullptr, *budget = "10m";
    ShrinkTask task = {.launcher = nullptr};
    const Option options[] = {{"-o", &folder, nullptr},
                              {"--finding", &id, nullptr},
                              {"--launcher", &task.launcher, nullptr},
                              {"--budget", &budget, nullptr},
                              {0}};
    const Key budget_key = {"--budget", offsetof(Case, time_limit), KEY_TIME, .least = 1, .most = 1e7};
    Case limits;
    if (command_options(&count, words, options) || key_parse(&budget_key, budget, &limits, "command line"))
        return command_refuse();
    Record record;
    Text error = {};
    if (count != 1 || !folder)
        text_add(&error, "shrink takes a run's folder and -o DIR2");
    if (error.length || !record_read(words[0], &record, &error)) {
        command_fail_with(&error);
        return command_refuse();
    }
    task.deadline = phase_clock() + limits.time_limit;
    const int status = shrink_record(&record, task, id, folder);
    record_free(&record);
    return status;
}

const Command command_shrink = {
    .name = "shrink",
    .run = shrink_main,
    .usage = "miniscf shrink DIR -o DIR2 [--finding ID] [--launcher T] [--budget TIME]",
    .summary = "the smallest case with the same finding",
    .help = "Reruns the case in DIR with fewer steps, a simpler workload, fewer ranks, a smaller n and\n"
            "fewer settings, and keeps each change with which the finding recurs. DIR2 is the record of\n"
            "the smallest, and shrink exits as it did.\n\n"
            "  --finding ID    by default the first\n"
            "  --launcher T    a template with {ranks}, {nodes} and {ppn}; by default\n"
            "                  '" DEFAULT_LAUNCHER "'\n"
            "  --budget TIME   stop searching after this long; by default 10m",
};
