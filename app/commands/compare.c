#include "app/commands/command.h"
#include "diag/study/checks.h"
#include "diag/study/studies.h"
#include "kernels/failure.h"

static int compare_main(int count, char **words) {
    const char *format = "text";
    if (command_options(&count, words, (Option[]){{"--format", &format, nullptr}, {0}}) ||
        command_format(&format, "text json html junit") ||
        (count != 2 && failure_set(BAD_INPUT, nullptr, "compare takes two folders, BASE and NEW")))
        return command_refuse();
    Text error = {};
    const bool of_checks = folder_has(words[0], CHECK_MANIFEST);
    json_t *(*const read)(const char *, Text *) = of_checks ? check_read : study_read;
    if (of_checks != folder_has(words[1], CHECK_MANIFEST))
        text_add(&error, "%s is a check, and %s is not", words[!of_checks], words[of_checks]);
    json_t *base = error.length ? nullptr : read(words[0], &error),
           *new = base ? read(words[1], &error) : nullptr;
    json_t *report = !new ? nullptr : of_checks ? check_compare(base, new) : compare_report(base, new, &error);
    json_decref(new);
    json_decref(base);
    return command_fail_with(&error) ? command_refuse() : command_print(report, nullptr, format, false);
}

const Command command_compare = {
    .name = "compare",
    .run = compare_main,
    .usage = "miniscf compare BASE NEW [--format text|json|html|junit]",
    .summary = "judge a run or sweep against another of the same case, or a check against another",
    .help = "Says whether time, memory or results regressed from BASE to NEW, and what differs in the\n"
            "stack. A verdict on time needs sweeps with repeats; two runs give memory, footprint and\n"
            "results. Exits 1 for a regression, 3 if time is inconclusive, and 2 for unlike cases.\n"
            "Of two checks it says which faults came and went, and exits 1 if any came.",
};
