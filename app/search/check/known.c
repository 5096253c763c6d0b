#include "app/search/check/known.h"

#include "app/deck/shipped.h"
#include "app/search/remedies.h"
#include "diag/base/index.h"
#include "kernels/failure.h"
#include "kernels/input/lines.h"

static bool set_field(Known *fault, const char *name, char *value) {
    Phrase *text = in_word_list("what", name)     ? &fault->what
                   : in_word_list("seen", name)   ? &fault->seen
                   : in_word_list("report", name) ? &fault->report
                                                  : nullptr;
    if (text) {
        *text = phrase_of("%s", value);
        return true;
    }
    if (in_word_list("finding", name)) {
        const char *id = lines_word(&value), *routine = lines_word(&value), *op = lines_word(&value);
        fault->id = phrase_of("%s", id ? id : "");
        fault->routine = phrase_of("%s", routine ? routine : "");
        fault->op = phrase_of("%s", op ? op : "");
        return routine;
    }
    if (in_word_list("slow", name))
        return fault->slow = in_word_list("yes", value);
    if (in_word_list("settings", name))
        return settings_parse(value, &fault->settings);
    int64_t *count = in_word_list("ranks", name)      ? &fault->ranks
                     : in_word_list("launches", name) ? &fault->launches
                                                      : nullptr;
    return count && lines_integer(value, count) && *count > 0;
}

static int read_line(const Lines *lines, char *line, KnownFaults *known) {
    if (line[0] == '[' && line[strlen(line) - 1] == ']') {
        char *name = text_format("faults/%.*s", (int)strlen(line) - 2, line + 1);
        RESERVE(known->items, known->room, known->count + 1);
        known->items[known->count++] = (Known){shipped_path(name), 1, 1};
        free(name);
        return 0;
    }
    const char *name = lines_trim(strsep(&line, "="));
    return (!line || !known->items || !set_field(&known->items[known->count - 1], name, lines_trim(line))) &&
           lines_fail(lines, "expected [FILE], and then ranks, finding, what, seen, report, settings, launches "
                             "or slow = its value");
}

int known_read(KnownFaults *known) {
    char *path = shipped_path("faults/known.faults");
    Lines lines;
    int status = lines_open(&lines, path);
    while (!status && lines_next_filled(&lines)) {
        char *line = lines_trim(lines.line);
        status = line[0] != '#' && read_line(&lines, line, known);
    }
    lines_close(&lines);
    free(path);
    return failure.id[0] != '\0';
}

void known_free(KnownFaults *known) {
    for (size_t i = 0; i < known->count; i++) {
        free(known->items[i].path);
        pairs_free(&known->items[i].settings);
    }
    free(known->items);
}
