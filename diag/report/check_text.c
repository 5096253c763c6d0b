/* The text reports of a check, and of two. */
#include "diag/report/report.h"

/* The routines or operations that met it, after the first. */
static void add_others(const json_t *fault, Text *text) {
    const json_t *names = json_object_get(fault, "met_by");
    const char *first = json_string_value(json_array_get(names, 0));
    if (!first)
        return;
    text_add(text, "%s", streq(first, json_text_at(fault, "call")) ? "" : phrase_of(", %.60s", first).s);
    if (json_array_size(names) > 1)
        text_add(text, " and %zu like it", json_array_size(names) - 1);
}

static void print_fault(const char *label, const json_t *fault, FILE *out) {
    const char *settings = json_text_at(fault, "settings"), *last = strrchr(settings, ' ');
    Text text = {};
    text_add(&text, "%s in %s", json_text_at(fault, "id"),
             json_text_at(fault, "call")[0] ? json_text_at(fault, "call") : json_text_at(fault, "point"));
    add_others(fault, &text);
    text_add(&text, "; %s; %s%s", json_is_object(json_object_get(fault, "known")) ? "known" : "new",
             settings[0] ? "only with " : "default settings", last ? last + 1 : settings);
    if (streq(label, "came") && json_is_false(json_object_get(fault, "tried_in_base")))
        text_add(&text, "; the base had not tried that case");
    fprintf(out, "%-*s %s\n", MARGIN, label[0] ? label : "FAULT", text.data);
    text_free(&text);
}

static void print_areas(const json_t *report, FILE *out) {
    const json_t *area;
    fprintf(out, "\n%-28s%8s%8s\n", "area", "tried", "passed");
    JSON_EACH (json_object_get(report, "points"), area) {
        fprintf(out, "%-28s%8.0f%8.0f", json_text_at(area, "label"), json_number_at(area, "tried"),
                json_number_at(area, "passed"));
        if (json_number_at(area, "skipped") > 0)
            fprintf(out, "   %.0f more could not be judged", json_number_at(area, "skipped"));
        fputc('\n', out);
    }
}

void report_print_check(const json_t *report, FILE *out) {
    json_t *warnings = json_array(), *finding;
    Text text = {};
    bool has_record = false;
    fprintf(out, "%s\n", json_text_at(report, "verdict"));
    text_print_wrapped(out, "stack", MARGIN, json_text_at(report, "title"));
    fprintf(out, "%-*sseed %.0f, up to %s, %.0f launches in %.0f s\n", MARGIN, "search",
            json_number_at(report, "seed"), text_count(json_number_at(report, "ranks"), "rank").s,
            json_number_at(report, "launches"), json_number_at(report, "seconds"));
    if (json_object_get(report, "launcher_output"))
        text_add(&text, "Check --launcher. It said: %s", json_text_at(report, "launcher_output"));
    report_print_line(out, "lost", &text);
    print_areas(report, out);
    JSON_EACH (json_object_get(report, "findings"), finding) {
        fputs(finding_index ? "" : "\n", out);
        has_record |= json_text_at(finding, "record")[0] != '\0';
        if (json_text_at(finding, "key")[0])
            print_fault(json_text_at(finding, "record"), finding, out);
        else
            json_array_append(warnings, finding);
    }
    report_print_findings(warnings, out);
    json_decref(warnings);
    if (json_array_size(json_object_get(report, "unconfirmed")))
        text_add(&text, "Cases of %s failed once, and not again, so no library is blamed.",
                 text_names(json_object_get(report, "unconfirmed")).s);
    report_print_line(out, "unsure", &text);
    if (has_record)
        text_print_wrapped(out, "next", MARGIN,
                           "Each fault-N in the check's folder is a record, for report, tune and bundle.");
}

void report_print_check_comparison(const json_t *report, FILE *out) {
    static const char *const lists[][2] = {
        {"findings", "came"}, {"went", "went"}, {"not_tried", "not tried"}, {"stayed", "stayed"}};
    const json_t *fault;
    fprintf(out, "%s\n\n", json_text_at(report, "verdict"));
    report_print_stack_changes(json_object_get(report, "stack_changes"), out);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        JSON_EACH (json_object_get(report, lists[i][0]), fault) {
            print_fault(lists[i][1], fault, out);
        }
}
