/* The labelled paragraphs that every kind of text report has. */
#include "diag/report/report.h"

enum { MOST_POSITIONS = 4 };

void report_print_line(FILE *out, const char *label, Text *text) {
    if (text->length)
        text_print_wrapped(out, label, MARGIN, text->data);
    text_free(text);
}

void report_print_stack_changes(const json_t *changes, FILE *out) {
    const json_t *change;
    if (json_array_size(changes) == 0)
        text_print_wrapped(out, "stack", MARGIN, "no difference");
    JSON_EACH (changes, change) {
        Text text = {};
        text_add(&text, "%s: %s -> %s", json_text_at(change, "name"),
                 json_is_null(json_object_get(change, "base")) ? "(unset)" : json_text_at(change, "base"),
                 json_is_null(json_object_get(change, "new")) ? "(unset)" : json_text_at(change, "new"));
        report_print_line(out, change_index ? "" : "stack", &text);
    }
}

static void print_position(const json_t *position, size_t most_frames, FILE *out) {
    const json_t *frame;
    if (json_text_at(position, "open_call")[0]) {
        char *call = text_format("%.600s", json_text_at(position, "open_call"));
        text_print_wrapped(out, "  call", MARGIN, call);
        free(call);
    }
    JSON_EACH (json_object_get(position, "backtrace"), frame) {
        if (frame_index < most_frames && json_is_string(frame))
            fprintf(out, "%-*s%s\n", MARGIN, frame_index ? "" : "  at", json_string_value(frame));
    }
}

void report_print_findings(const json_t *findings, FILE *out) {
    const json_t *finding;
    JSON_EACH (findings, finding) {
        Text text = {};
        text_add(&text, "%s: %s", json_text_at(finding, "id"), json_text_at(finding, "message"));
        if (json_object_get(finding, "also_at"))
            text_add(&text, " Also at %s.",
                     text_count((double)json_array_size(json_object_get(finding, "also_at")), "other point").s);
        report_print_line(out, streq(json_text_at(finding, "severity"), "fault") ? "FAULT" : "warning", &text);
        if (json_text_at(finding, "next")[0])
            text_print_wrapped(out, "  next", MARGIN, json_text_at(finding, "next"));
        const json_t *positions = json_object_get(finding, "positions"), *position;
        if (json_array_size(positions) < 2)
            print_position(finding, 10, out);
        JSON_EACH (json_array_size(positions) > 1 ? positions : nullptr, position) {
            if (position_index == MOST_POSITIONS)
                break;
            fprintf(out, "%-*s%s: %s\n", MARGIN, "  where", text_ranks(json_object_get(position, "ranks")).s,
                    json_text_at(position, "position"));
            print_position(position, 8, out);
        }
    }
}
