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

static int report_on_history(const char *folder, const char *night, const char *format) {
    Text error = {};
    json_t *report =
        command_format(&format, "text json csv html junit") ? nullptr : history_report(folder, night, &error);
    command_fail_with(&error);
    return report ? command_print(report, nullptr, format, false) : command_refuse();
}

/* Returns -1 if the folder is no night of a history. */
static int report_on_night(const char *folder, const char *format) {
    char *history = realpath(folder, nullptr), *night = history ? strrchr(history, '/') : nullptr;
    int status = -1;
    if (night) {
        *night++ = '\0';
        char *nights = strrchr(history, '/');
        if (nights && streq(nights + 1, HISTORY_NIGHTS) && !folder_has(folder, RECORD_MANIFEST)) {
            *nights = '\0';
            status = report_on_history(history, night, format);
        }
    }
    free(history);
    return status;
}

/* The record of a check, or of tune, is its report. */
static int report_as_stored(const char *folder, const char *format) {
    Text error = {};
    const bool is_check = folder_has(folder, CHECK_MANIFEST);
    json_t *report = command_format(&format, is_check ? "text json html junit" : "text json html") ? nullptr
                     : is_check ? check_read(folder, &error)
                                : record_read_json(folder, TUNE_MANIFEST, &error);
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
        return report_on_history(words[0], nullptr, format);
    if (folder_has(words[0], CHECK_MANIFEST) || folder_has(words[0], TUNE_MANIFEST))
        return report_as_stored(words[0], format);
    if (folder_has(words[0], SWEEP_MANIFEST) || in_word_list("jsonl", format))
        return report_on_study(words[0], format);
    const int of_night = report_on_night(words[0], format);
    return of_night >= 0 ? of_night : report_on_run(words[0], format, full);
}

const Command command_report = {
    .name = "report",
    .run = report_main,
    .usage = "miniscf report DIR [--format text|json|csv|html|jsonl|junit|calls|deck] [--full]",
    .summary = "report on a run, finished or not, on a sweep, a check, a history or one of its nights",
    .help = "Prints the report of the record in DIR, and exits as its run did. Needs no MPI launcher.\n\n"
            "  --format F   text (the default), json, csv, html, jsonl for Extra-P, or junit for a sweep or\n"
            "               history; for a run, calls is the list of its calls, and deck that of its dominant "
            "solve\n"
            "  --full       in a run's text, add every MPI call by phase, the footprint by node, and the\n"
            "               libraries",
};
