#include "diag/report/report.h"
#include "app/commands/command.h"
#include "app/deck/from_calls.h"
#include "diag/study/checks.h"
#include "diag/study/studies.h"
#include "kernels/failure.h"

static int report_on_run(const char *folder, const char *format, bool full) {
    Record record;
    Text error = {};
    if (command_format(&format, "text json csv html jsonl calls deck") ||
        (!record_read(folder, &record, &error) && command_fail_with(&error)))
        return command_refuse();
    if (streq(format, "calls") && json_number_at(record.manifest, "format") < 2)
        failure_set(BAD_INPUT, nullptr, "%s has format 1, which holds no calls", folder);
    if (streq(format, "deck"))
        deck_print_solve(&record, stdout);
    const int status =
        failure.id[0] ? command_refuse() : command_print(report_build(&record), &record, format, full);
    record_free(&record);
    return status;
}

static int report_on_study(const char *folder, const char *format) {
    Text error = {};
    json_t *study =
        command_format(&format, "text json csv html jsonl junit") ? nullptr : study_read(folder, &error);
    if (!study) {
        command_fail_with(&error);
        return command_refuse();
    }
    if (streq(format, "jsonl"))
        report_print_extrap(study, stdout, stderr);
    const int status = command_print(sweep_report(study), nullptr, format, false);
    json_decref(study);
    return status;
}

static int report_on_history(const char *folder, const char *format) {
    Text error = {};
    json_t *report = command_format(&format, "text json html junit") ? nullptr : history_report(folder, &error);
    command_fail_with(&error);
    return report ? command_print(report, nullptr, format, false) : command_refuse();
}

static int report_on_check(const char *folder, const char *format) {
    Text error = {};
    json_t *report = command_format(&format, "text json html junit") ? nullptr : check_read(folder, &error);
    command_fail_with(&error);
    return report ? command_print(report, nullptr, format, false) : command_refuse();
}

static int report_main(int count, char **words) {
    const char *format = "text";
    bool full = false;
    if (command_options(&count, words,
                        (Option[]){{"--format", &format, nullptr}, {"--full", nullptr, &full}, {0}}) ||
        (count != 1 && failure_set(BAD_INPUT, nullptr, "report takes one folder, and got %d words", count)))
        return command_refuse();
    if (folder_has(words[0], HISTORY_NIGHTS))
        return report_on_history(words[0], format);
    if (folder_has(words[0], CHECK_MANIFEST))
        return report_on_check(words[0], format);
    if (folder_has(words[0], SWEEP_MANIFEST) || in_word_list("jsonl", format))
        return report_on_study(words[0], format);
    return report_on_run(words[0], format, full);
}

const Command command_report = {
    .name = "report",
    .run = report_main,
    .usage = "miniscf report DIR [--format text|json|csv|html|jsonl|junit|calls|deck] [--full]",
    .summary = "report on a run, finished or not, on a sweep, a check or a nightly history",
    .help = "Prints the report of the record in DIR, and exits as its run did. Needs no MPI launcher.\n\n"
            "  --format F   text (the default), json, csv, html, jsonl for Extra-P, or junit for a sweep or\n"
            "               history; for a run, calls is the list of its calls, and deck that of its dominant "
            "solve\n"
            "  --full       in a run's text, add every MPI call by phase, the footprint by node, and the\n"
            "               libraries",
};
