#include "app/search/shrink.h"
#include "app/commands/command.h"
#include "app/deck/case_words.h"
#include "app/search/launch.h"
#include "diag/probe/phase.h"
#include "diag/report/report.h"
#include "kernels/failure.h"

static void print_not_started(const char *trials) {
    char *first = text_format("%s/1", trials);
    json_t *output = launch_output(first, nullptr);
    printf("INCONCLUSIVE: the case did not start, or could not write its record; check --launcher. %s.log "
           "begins: %s\n",
           first, json_string_value(output));
    json_decref(output);
    free(first);
}

static int print_smallest(const char *folder, Text *error) {
    Record record;
    if (error->length || !record_read(folder, &record, error)) {
        command_fail_with(error);
        return command_refuse();
    }
    putchar('\n');
    const int status = command_print(report_build(&record), nullptr, "text", false);
    record_free(&record);
    return status;
}

static int search_and_print(Search *search, const Record *record, const json_t *report, const json_t *finding,
                            const char *folder) {
    Text error = {};
    const char *id = json_text_at(finding, "id");
    printf("shrinking %s%s, with %s\n", id, case_other_findings(report, finding).s, search->launcher);
    launch_catch_interrupts();
    if (shrink_record(search, record, report, finding, folder, &error) || error.length) {
        const int status = print_smallest(folder, &error);
        if (status != EXIT_BAD_INPUT)
            record_remove_tree(search->folder);
        return status;
    }
    if (search->trials > 0 && search->recorded == 0)
        print_not_started(search->folder);
    else if (record_watch(record))
        printf("INCONCLUSIVE: the replay did not show %s, so it may be the program's own, or need its matrices "
               "(watch --save)\n",
               id);
    else
        printf("INCONCLUSIVE: the original case did not show %s again; the launcher's output is in %s\n", id,
               search->folder);
    return 3;
}

static int shrink_folder(const Record *record, Search *search, const char *id, const char *folder) {
    json_t *report = report_build(record);
    const json_t *finding = case_finding(report, id);
    char *trials = text_format("%s/trials", folder);
    search->launcher = search->launcher ? search->launcher : search_usual_launcher(record, report);
    search->folder = trials;
    Text error = {};
    if (!finding)
        text_add(&error, "%s has no finding%s%s to shrink%s", record->folder, id ? " " : "", id ? id : "",
                 case_other_findings(report, nullptr).s);
    else if (record_watch(record) && streq(json_text_at(finding, "source"), WATCH_APPLICATION))
        text_add(&error, "the growth in %s is the program's own, and no replay of its calls would show it",
                 record->folder);
    else if (!launch_check(&(Launch){search->launcher, nullptr, (int64_t)json_number_at(report, "ranks")}) &&
             record_claim(folder, RECORD_MANIFEST, &error))
        record_make_folder(trials);
    const int status = command_fail_with(&error) || failure.id[0]
                           ? command_refuse()
                           : search_and_print(search, record, report, finding, folder);
    search_free(search);
    json_decref(report);
    free(trials);
    return status;
}

static int shrink_main(int count, char **words) {
    const char *folder = nullptr, *id = nullptr, *budget = "10m";
    Search search = {.progress = stdout};
    const Option options[] = {{"-o", &folder, nullptr},
                              {"--finding", &id, nullptr},
                              {"--launcher", &search.launcher, nullptr},
                              {"--budget", &budget, nullptr},
                              {0}};
    double seconds;
    if (command_options(&count, words, options) || command_seconds("--budget", budget, &seconds))
        return command_refuse();
    Record record;
    Text error = {};
    if (count != 1 || !folder)
        text_add(&error, "shrink takes a run's folder and -o DIR2");
    if (error.length || !record_read(words[0], &record, &error)) {
        command_fail_with(&error);
        return command_refuse();
    }
    search.deadline = phase_clock() + seconds;
    const int status = shrink_folder(&record, &search, id, folder);
    record_free(&record);
    return status;
}

const Command command_shrink = {
    .name = "shrink",
    .run = shrink_main,
    .usage = "miniscf shrink DIR -o DIR2 [--finding ID] [--launcher T] [--budget TIME]",
    .summary = "the smallest case with the same finding",
    .help = "Reruns the case in DIR, and then the list of its calls, with fewer calls, ranks, repeats and\n"
            "settings and smaller sizes. It keeps each change with which the finding recurs. DIR2 is the\n"
            "record of the smallest, and shrink exits as it did.\n\n"
            "  --finding ID    by default the first\n"
            "  --launcher T    a template with {ranks}, {nodes} and {ppn}; by default that of the sweep or\n"
            "                  check that made DIR, or '" DEFAULT_LAUNCHER "'\n"
            "  --budget TIME   stop searching after this long; by default 10m",
};
