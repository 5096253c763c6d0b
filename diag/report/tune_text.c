/* The text report of tune. */
#include "diag/report/report.h"

enum { MOST_ROWS = 8 };

static void add_cost(const json_t *row, const char *figure, const char *change, Phrase (*in_words)(double),
                     Text *text) {
    if (!json_is_number(json_object_get(row, figure)))
        return;
    text_add(text, "%s%s", text->length ? ", " : "", in_words(json_number_at(row, figure)).s);
    if (json_is_number(json_object_get(row, change)) && json_number_at(row, change) != 0)
        text_add(text, " (%+.0f%%)", 100 * json_number_at(row, change));
}

static void print_row(const char *label, const json_t *row, const char *lead, FILE *out) {
    Text text = {};
    add_cost(row, "seconds", "time_change", text_seconds, &text);
    add_cost(row, "bytes", "memory_change", text_bytes, &text);
    fprintf(out, "%-*s%s%s\n", MARGIN, label, lead, json_text_at(row, "label"));
    report_print_line(out, "", &text);
}

/* The line to paste: variables are exported, and a deck's keys follow as a comment. */
static void print_cure(const char *label, const json_t *cure, FILE *out) {
    json_t *row = json_copy((json_t *)cure), *value;
    const char *name, *whole = json_text_at(cure, "label");
    json_object_foreach (json_object_get(cure, "keys"), name, value) {
        const char *keys = strstr(whole, phrase_of(" %.40s=", name).s);
        if (keys)
            json_object_set_new(row, "label", json_sprintf("%.*s  # with%s", (int)(keys - whole), whole, keys));
        break;
    }
    print_row(label, row, json_object_size(json_object_get(cure, "settings")) ? "export " : "", out);
    json_decref(row);
}

static bool is_among(const json_t *rows, const json_t *row) {
    const json_t *other;
    JSON_EACH (rows, other) {
        if (json_equal(other, row))
            return true;
    }
    return false;
}

/* By kind of setting, and then by what they did. */
static void print_others(const json_t *report, FILE *out) {
    const bool cures = streq(json_text_at(report, "goal"), "cure");
    const char *kind, *state;
    json_t *kinds = json_object(), *states, *count;
    const json_t *row;
    JSON_EACH (json_object_get(report, "points"), row) {
        if (row_index == 0)
            continue;
        kind = json_text_at(row, "kind");
        state = is_among(json_object_get(report, "cures"), row) ? (cures ? "cures it" : "gains")
                : streq(json_text_at(row, "state"), "passes")   ? "no confirmed gain"
                                                                : json_text_at(row, "state");
        if (!json_object_get(kinds, kind))
            json_object_set_new(kinds, kind, json_object());
        states = json_object_get(kinds, kind);
        json_object_set_new(states, state, json_real(json_number_at(states, state) + 1));
    }
    fputs(json_object_size(kinds) ? "\n" : "", out);
    json_object_foreach (kinds, kind, states) {
        const char *separator = "";
        fprintf(out, "%-11s", kind);
        json_object_foreach (states, state, count) {
            fprintf(out, "%s%s: %.0f", separator, state, json_number_value(count));
            separator = "; ";
        }
        fputc('\n', out);
    }
    json_decref(kinds);
}

void report_print_tune(const json_t *report, FILE *out) {
    const json_t *cure, *usual = json_array_get(json_object_get(report, "points"), 0);
    fprintf(out, "%s\n", json_text_at(report, "verdict"));
    text_print_wrapped(out, "case", MARGIN, json_text_at(report, "title"));
    if (json_number_at(usual, "launches") > 0)
        print_row("now", usual, "", out);
    JSON_EACH (json_object_get(report, "cures"), cure) {
        if (cure_index < MOST_ROWS)
            print_cure(cure_index ? "or" : "best", cure, out);
    }
    print_others(report, out);
}
