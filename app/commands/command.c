#include "app/commands/command.h"

#include "app/deck/from_calls.h"
#include "app/deck/shipped.h"
#include "diag/calls/list_text.h"
#include "diag/report/report.h"
#include "kernels/failure.h"
#include "kernels/input/lines.h"

#include <errno.h>
#include <strings.h>

int command_refuse(void) {
    fprintf(stderr, "miniscf: %s\n", failure.message);
    return EXIT_BAD_INPUT;
}

/* The number of words that the option takes here: 0 if it is another, -1 if its value is missing. */
static int match_option(const Option *option, int left, char **words) {
    const size_t length = strlen(option->name);
    if (option->name[length - 1] == '=') {
        if (strncasecmp(words[0], option->name, length) != 0)
            return 0;
        *option->value = words[0] + length;
        return 1;
    }
    if (strncmp(words[0], option->name, length) != 0 ||
        (words[0][length] && (option->flag || words[0][length] != '=')))
        return 0;
    if (option->flag)
        return *option->flag = true;
    if (words[0][length] == '=') {
        *option->value = words[0] + length + 1;
        return 1;
    }
    *option->value = left > 1 ? words[1] : nullptr;
    return left > 1 ? 2 : -1;
}

int command_options(int *count, char **words, const Option *options) {
    int kept = 0;
    for (int i = 0; i < *count;) {
        int taken = 0;
        for (const Option *option = options; option->name && !taken; option++)
            taken = match_option(option, *count - i, words + i);
        if (taken < 0)
            return failure_set(BAD_INPUT, nullptr, "%s needs a value", words[i]);
        if (!taken && words[i][0] == '-')
            return failure_set(BAD_INPUT, nullptr, "unknown option '%.80s' (see --help)", words[i]);
        if (!taken)
            words[kept++] = words[i++];
        i += taken;
    }
    *count = kept;
    return 0;
}

bool command_is_assignment(const char *word) {
    return word[strcspn(word, "=/")] == '=';
}

int command_deck(int count, char **words, Deck *deck) {
    const char *path = nullptr;
    deck_init(deck);
    for (int i = 0; i < count; i++) {
        if (command_is_assignment(words[i]))
            TRY(deck_assign(deck, words[i]));
        else if (path)
            return failure_set(
                BAD_INPUT, nullptr,
                "expected one deck, and got '%s' and '%s'; write keys as key=value, without spaces", path,
                words[i]);
        else
            path = words[i];
    }
    return (path && deck_read(deck, shipped_deck(path))) || deck_take_solve(deck);
}

int command_count(const char *name, const char *text, int64_t most, int64_t *value) {
    if (text && (!lines_integer(text, value) || *value < 1 || *value > most))
        return failure_set(BAD_INPUT, nullptr, "%s is '%.80s', and must be a whole number from 1 to %lld", name,
                           text, (long long)most);
    return 0;
}

int command_seconds(const char *name, const char *text, double *seconds) {
    Case limits;
    TRY(key_parse(&(Key){name, offsetof(Case, time_limit), KEY_TIME, .least = 1, .most = 1e7}, text, &limits,
                  "command line"));
    *seconds = limits.time_limit;
    return 0;
}

int command_format(const char **format, const char *formats) {
    static const char *const spellings[] = {"text", "json", "csv", "html", "jsonl", "junit", "calls", "deck"};
    for (size_t i = 0; i < sizeof spellings / sizeof spellings[0]; i++)
        if (strcasecmp(*format, spellings[i]) == 0 && in_word_list(formats, spellings[i])) {
            *format = spellings[i];
            return 0;
        }
    return failure_set(BAD_INPUT, nullptr, "--format is '%.80s', and here it must be one of: %s", *format,
                       formats);
}

int command_fail_with(Text *error) {
    const int status = error->length && failure_set(BAD_INPUT, nullptr, "%s", error->data);
    text_free(error);
    return status;
}

int command_print(json_t *report, const Record *record, const char *format, bool full) {
    if (streq(format, "text"))
        report_print_text(report, full, stdout);
    else if (streq(format, "json"))
        report_print_json(report, stdout);
    else if (streq(format, "csv"))
        report_print_csv(report, stdout);
    else if (streq(format, "html"))
        report_print_html(report, record, stdout);
    else if (streq(format, "junit"))
        report_print_junit(report, stdout);
    else if (streq(format, "calls"))
        calls_print(record->ranks, record->rank_count, (int64_t)json_number_at(report, "ranks"), stdout);
    const int status = report_exit_status(report);
    json_decref(report);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "miniscf: cannot write the report: %s\n", strerror(errno));
        return EXIT_BAD_INPUT;
    }
    return status;
}
