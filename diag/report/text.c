/* The report that fits one screen. */
#include "diag/report/report.h"

enum { MARGIN = 9, MOST_NODE_KINDS = 4 };
static const double MIB = 1048576;

void report_print_line(FILE *out, const char *label, Text *text) {
    if (text->length)
        text_print_wrapped(out, label, MARGIN, text->data);
    text_free(text);
}

static void print_verdict(const json_t *report, FILE *out) {
    const char *status = get_text(report, "status");
    const bool by_clock = same(get_text(get(report, "watch"), "steps"), "clock");
    const double count = get_number(get(report, "result"), "steps");
    const Phrase time = text_seconds(get_number(report, "seconds")),
                 steps = by_clock ? time : text_count(count, "step");
    json_t *faults = json_array();
    const json_t *finding;
    double warnings = 0;
    JSON_EACH (get(report, "findings"), finding) {
        if (same(get_text(finding, "severity"), "fault"))
            json_array_append(faults, get(finding, "id"));
        else
            warnings++;
    }
    if (same(status, "ok") && by_clock)
        fprintf(out, "OK: %s, no fault seen", time.s);
    else if (same(status, "ok") && get_number(get(report, "result"), "unproven_subsets") > 0)
        fprintf(out, "OK: %s in %s, but whether the solver skipped an eigenvalue could not be checked", steps.s,
                time.s);
    else if (same(status, "ok"))
        fprintf(out, "OK: %s in %s, %s", steps.s, time.s,
                get(report, "watch") ? "no fault seen" : "every check passed");
    else if (same(status, "failed") && count == 0 && !by_clock)
        fprintf(out, "FAILED: %s, before a step was complete", text_names(faults).s);
    else if (same(status, "failed"))
        fprintf(out, "FAILED: %s, after %s", text_names(faults).s, steps.s);
    else if (same(status, "running") && json_array_size(faults))
        fprintf(out, "RUNNING, with %s: %s so far", text_names(faults).s, steps.s);
    else if (same(status, "running"))
        fprintf(out, "RUNNING: %s so far", steps.s);
    else if (!get(report, "stopped_by"))
        fprintf(out, "INCOMPLETE: the record does not show how the run ended. The disk may have been full, or "
                     "journals may be on other nodes");
    else
        fprintf(out, "INCOMPLETE: stopped by %s after %s",
                same(get_text(report, "stopped_by"), "time_limit") ? "time_limit" : "a signal", steps.s);
    if (same(status, "ok") && (double)json_array_size(get(report, "by_rank")) < get_number(report, "ranks"))
        fprintf(out, " on the %s whose journals are here",
                text_count((double)json_array_size(get(report, "by_rank")), "rank").s);
    fprintf(out, warnings > 0 ? "; %s\n" : "\n", text_count(warnings, "warning").s);
    json_decref(faults);
}

void report_print_findings(const json_t *findings, FILE *out) {
    const json_t *finding;
    JSON_EACH (findings, finding) {
        Text text = {0};
        text_add(&text, "%s: %s", get_text(finding, "id"), get_text(finding, "message"));
        if (get(finding, "also_at"))
            text_add(&text, " Also at %s.",
                     text_count((double)json_array_size(get(finding, "also_at")), "other point").s);
        report_print_line(out, same(get_text(finding, "severity"), "fault") ? "FAULT" : "warning", &text);
        if (get_text(finding, "next")[0])
            text_print_wrapped(out, "  next", MARGIN, get_text(finding, "next"));
        const json_t *frame;
        JSON_EACH (get(finding, "backtrace"), frame) {
            if (frame_index < 10)
                fprintf(out, "%-*s%s\n", MARGIN, frame_index ? "" : "  at", json_string_value(frame));
        }
    }
}

static void print_case(const json_t *report, FILE *out) {
    Text text = {0};
    text_add(&text, "%s; %s", get_text(report, "title"), text_count(get_number(report, "ranks"), "rank").s);
    report_print_line(out, get(report, "watch") ? "watched" : "case", &text);
    text_add(&text, "%s", get_text(report, "summary"));
    report_print_line(out, "result", &text);
    const json_t *stack = get(report, "stack");
    text_add(&text, "%s", get_text(get(stack, "mpi"), "name"));
    if (json_array_size(get(report, "transport")))
        text_add(&text, " (%s)", text_names(get(report, "transport")).s);
    text_add(&text, "; %s; %s", get_text(get(stack, "scalapack"), "name"),
             get_text(get(stack, "blas"), "name"));
    report_print_line(out, "stack", &text);
}

/* Nodes that are alike share a line. */
static void print_nodes(const json_t *report, FILE *out) {
    json_t *kinds = json_object(), *hosts;
    const json_t *node;
    JSON_EACH (get(report, "nodes"), node) {
        const char *kernel = get_text(node, "blas_kernel");
        char *kind =
            text_format("%s, %s, %s; %s%s%s", get_text(node, "os"), get_text(node, "cpu"),
                        text_count(get_number(node, "cpus"), "CPU").s, kernel, kernel[0] ? " kernel, " : "",
                        text_count(get_number(node, "blas_threads"), "thread").s);
        json_array_append(json_list_at(kinds, kind), get(node, "host"));
        free(kind);
    }
    const char *kind;
    size_t printed = 0;
    json_object_foreach (kinds, kind, hosts) {
        Text text = {0};
        if (printed < MOST_NODE_KINDS)
            text_add(&text, "%s: %s", text_names(hosts).s, kind);
        else if (printed == MOST_NODE_KINDS)
            text_add(&text, "and %zu more kinds of node", json_object_size(kinds) - printed);
        report_print_line(out, printed++ ? "" : "nodes", &text);
    }
    json_decref(kinds);
}

static void print_phases(const json_t *report, FILE *out) {
    if (json_array_size(get(report, "phases")) == 0)
        return;
    const bool ours = !get(report, "watch");
    fprintf(out, "\n%-22s%7s %9s%9s%9s%5s%9s%5s %9s%5s%s\n", "phase (seconds, MiB)", "calls", "min", "mean",
            "max", "rank", "self", "MPI", same(get_text(report, "peaks"), "exact") ? "peak" : "sampled", "rank",
            ours ? "     ours" : "");
    const json_t *phase;
    JSON_EACH (get(report, "phases"), phase) {
        const char *name = get_text(phase, "name");
        int indent = 0;
        for (const char *slash; (slash = strchr(name, '/')); name = slash + 1)
            indent += 2;
        const json_t *seconds = get(phase, "seconds"), *peak = get(phase, "peak_bytes");
        const double mean = get_number(seconds, "mean");
        const int digits = get_number(seconds, "max") < 1000 ? 4 : 1;
        fprintf(out, "%*s%-*s%7.0f %9.*f%9.*f%9.*f%5.0f%9.*f%4.0f%% %9.1f%5.0f", indent, "", 22 - indent, name,
                get_number(phase, "calls"), digits, get_number(seconds, "min"), digits, mean, digits,
                get_number(seconds, "max"), get_number(seconds, "max_rank"), digits,
                get_number(get(phase, "self_seconds"), "mean"),
                mean > 0 ? 100 * get_number(get(phase, "mpi_seconds"), "mean") / mean : 0,
                get_number(peak, "max") / MIB, get_number(peak, "max_rank"));
        fprintf(out, ours ? "%9.1f\n" : "\n", get_number(get(phase, "own_bytes"), "max") / MIB);
    }
}

static void print_timings(const json_t *table, FILE *out) {
    const json_t *row;
    JSON_EACH (table, row) {
        if (row_index == 0)
            fprintf(out, "\n%13s%13s%13s%13s%13s%13s\n", "#bytes", "#repetitions", "t_min[usec]", "t_max[usec]",
                    "t_avg[usec]", "spread[%]");
        fprintf(out, "%13.0f%13.0f%13.2f%13.2f%13.2f%13.1f\n", get_number(row, "bytes"),
                get_number(row, "repetitions"), get_number(row, "t_min_usec"), get_number(row, "t_max_usec"),
                get_number(row, "t_avg_usec"), get_number(row, "spread_percent"));
    }
}

void report_print_text(const json_t *report, bool full, FILE *out) {
    if (get(report, "kind")) {
        report_print_study(report, out);
        return;
    }
    print_verdict(report, out);
    report_print_findings(get(report, "findings"), out);
    if (get(report, "unsaved"))
        text_print_wrapped(out, "note", MARGIN,
                           "The run could not write its last files. This is read from its journals, which lack "
                           "the settings' states and any list of eigenvalues or timings.");
    fputc('\n', out);
    print_case(report, out);
    print_nodes(report, out);
    report_print_watch(report, out);
    report_print_notes(report, out);
    print_timings(get(get(report, "result"), "table"), out);
    print_phases(report, out);
    if (full)
        report_print_details(report, out);
}

char *report_text(const json_t *report, bool full) {
    char *text = NULL;
    size_t length = 0;
    FILE *memory = text_stream(&text, &length);
    report_print_text(report, full, memory);
    fclose(memory);
    return text;
}
