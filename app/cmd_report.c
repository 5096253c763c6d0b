#include "app/command.h"
#include "diag/report/report.h"
#include "kernels/failure.h"

static int report_main(int count, char **words) {
    const char *format = "text";
    bool full = false;
    const Option options[] = {{"--format", &format, NULL}, {"--full", NULL, &full}, {0}};
    if (command_options(&count, words, options) || command_format(format, "text json") ||
        (count != 1 && failure_set(BAD_INPUT, NULL, "report takes one folder, and got %d words", count)))
        return command_refuse();

    Record record;
    Text error = {0};
    if (!record_read(words[0], &record, &error)) {
        failure_set(BAD_INPUT, NULL, "%s", error.data);
        text_free(&error);
        return command_refuse();
    }
    json_t *report = report_build(&record);
    if (is(format, "json"))
        report_print_json(report, stdout);
    else
        report_print_text(report, full, stdout);
    const int status = report_exit_status(report);
    json_decref(report);
    record_free(&record);
    return status;
}

const Command command_report = {
    .name = "report",
    .run = report_main,
    .usage = "miniscf report DIR [--format text|json] [--full]",
    .summary = "report on a run, finished or not",
    .help = "Prints the report of the record in DIR, and exits as its run did. Needs no MPI launcher.\n\n"
            "  --format F   text (the default) or json\n"
            "  --full       in text, add every MPI call by phase, the footprint by node, and the libraries",
};
