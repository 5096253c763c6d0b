/* The report that fits one screen. */
#include "diag/report/report.h"

enum { MOST_NODE_KINDS = 4 };
static const double MIB = 1048576;

static void print_verdict(const json_t *report, FILE *out) {
    const char *status = json_text_at(report, "status");
    const bool by_clock = streq(json_text_at(json_object_get(report, "watch"), "steps"), "clock");
    const double count = json_number_at(json_object_get(report, "result"), "steps");
    const Phrase time = text_seconds(json_number_at(report, "seconds")),
                 steps = by_clock ? time : text_count(count, "step");
    json_t *faults = json_array();
    const json_t *finding;
    double warnings = 0;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        if (streq(json_text_at(finding, "severity"), "fault"))
            json_array_append(faults, json_object_get(finding, "id"));
        else
            warnings++;
    }
    if (streq(status, "ok") && by_clock)
        fprintf(out, "OK: %s, no fault seen", time.s);
    else if (streq(status, "ok") && json_number_at(json_object_get(report, "result"), "unproven_subsets") > 0)
        fprintf(out, "OK: %s in %s, but whether the solver skipped an eigenvalue could not be checked", steps.s,
                time.s);
    else if (streq(status, "ok"))
        fprintf(out, "OK: %s in %s, %s", steps.s, time.s,
                json_object_get(report, "watch") ? "no fault seen" : "every check passed");
    else if (streq(status, "failed") && count == 0 && !by_clock)
        fprintf(out, "FAILED: %s, before a step was complete", text_names(faults).s);
    else if (streq(status, "failed"))
        fprintf(out, "FAILED: %s, after %s", text_names(faults).s, steps.s);
    else if (streq(status, "running") && json_array_size(faults))
        fprintf(out, "RUNNING, with %s: %s so far", text_names(faults).s, steps.s);
    else if (streq(status, "running"))
        fprintf(out, "RUNNING: %s so far", steps.s);
    else if (json_object_get(report, "watch") && json_array_size(json_object_get(report, "by_rank")) == 0)
        fprintf(out, "INCOMPLETE: nothing is recorded. The program has not got through MPI_Init of a shared "
                     "MPI library, or a script replaced LD_PRELOAD");
    else if (!json_object_get(report, "stopped_by"))
        fprintf(out, "INCOMPLETE: the record does not show how the run ended. The disk may have been full, or "
                     "journals may be on other nodes");
    else
        fprintf(out, "INCOMPLETE: stopped by %s after %s",
                streq(json_text_at(report, "stopped_by"), "time_limit") ? "time_limit" : "a signal", steps.s);
    if (streq(status, "ok") &&
        (double)json_array_size(json_object_get(report, "by_rank")) < json_number_at(report, "ranks"))
        fprintf(out, " on the %s whose journals are here",
                text_count((double)json_array_size(json_object_get(report, "by_rank")), "rank").s);
    fprintf(out, warnings > 0 ? "; %s\n" : "\n", text_count(warnings, "warning").s);
    json_decref(faults);
}

static void print_case(const json_t *report, FILE *out) {
    Text text = {};
    text_add(&text, "%s; %s", json_text_at(report, "title"),
             text_count(json_number_at(report, "ranks"), "rank").s);
    report_print_line(out, json_object_get(report, "watch") ? "watched" : "case", &text);
    text_add(&text, "%s", json_text_at(report, "summary"));
    report_print_line(out, "result", &text);
    report_describe_time(report, &text);
    report_print_line(out, "time", &text);
    const json_t *stack = json_object_get(report, "stack");
    text_add(&text, "%s", json_text_at(json_object_get(stack, "mpi"), "name"));
    if (json_array_size(json_object_get(report, "transport")))
        text_add(&text, " (%s)", text_names(json_object_get(report, "transport")).s);
    text_add(&text, "; %s; %s", json_text_at(json_object_get(stack, "scalapack"), "name"),
             json_text_at(json_object_get(stack, "blas"), "name"));
    report_print_line(out, "stack", &text);
}

/* Nodes that are alike share a line. */
static void print_nodes(const json_t *report, FILE *out) {
    json_t *kinds = json_object(), *hosts;
    const json_t *node;
    JSON_EACH (json_object_get(report, "nodes"), node) {
        const char *kernel = json_text_at(node, "blas_kernel");
        char *kind =
            text_format("%s, %s, %s; %s%s%s", json_text_at(node, "os"), json_text_at(node, "cpu"),
                        text_count(json_number_at(node, "cpus"), "CPU").s, kernel, kernel[0] ? " kernel, " : "",
                        text_count(json_number_at(node, "blas_threads"), "thread").s);
        json_array_append(json_list_at(kinds, kind), json_object_get(node, "host"));
        free(kind);
    }
    const char *kind;
    size_t printed = 0;
    json_object_foreach (kinds, kind, hosts) {
        Text text = {};
        if (printed < MOST_NODE_KINDS)
            text_add(&text, "%s: %s", text_names(hosts).s, kind);
        else if (printed == MOST_NODE_KINDS)
            text_add(&text, "and %zu more kinds of node", json_object_size(kinds) - printed);
        report_print_line(out, printed++ ? "" : "nodes", &text);
    }
    json_decref(kinds);
}

static void print_phases(const json_t *report, FILE *out) {
    if (json_array_size(json_object_get(report, "phases")) == 0)
        return;
    const bool ours = !json_object_get(report, "watch");
    fprintf(out, "\n%-22s%7s %9s%9s%9s%5s%9s%5s %9s%5s%s\n", "phase (seconds, MiB)", "calls", "min", "mean",
            "max", "rank", "self", "MPI", streq(json_text_at(report, "peaks"), "exact") ? "peak" : "sampled",
            "rank", ours ? "     ours" : "");
    const json_t *phase;
    JSON_EACH (json_object_get(report, "phases"), phase) {
        const char *name = json_text_at(phase, "name");
        int indent = 0;
        for (const char *slash; (slash = strchr(name, '/')); name = slash + 1)
            indent += 2;
        const json_t *seconds = json_object_get(phase, "seconds"), *peak = json_object_get(phase, "peak_bytes");
        const double mean = json_number_at(seconds, "mean");
        const int digits = json_number_at(seconds, "max") < 1000 ? 4 : 1;
        fprintf(out, "%*s%-*s%7.0f %9.*f%9.*f%9.*f%5.0f%9.*f%4.0f%% %9.1f%5.0f", indent, "", 22 - indent, name,
                json_number_at(phase, "calls"), digits, json_number_at(seconds, "min"), digits, mean, digits,
                json_number_at(seconds, "max"), json_number_at(seconds, "max_rank"), digits,
                json_number_at(json_object_get(phase, "self_seconds"), "mean"),
                mean > 0 ? 100 * json_number_at(json_object_get(phase, "mpi_seconds"), "mean") / mean : 0,
                json_number_at(peak, "max") / MIB, json_number_at(peak, "max_rank"));
        fprintf(out, ours ? "%9.1f\n" : "\n", json_number_at(json_object_get(phase, "own_bytes"), "max") / MIB);
    }
}

/* By each phase's own time, so that the shares do not overlap. */
void report_describe_time(const json_t *report, Text *text) {
    enum { MOST_NAMED = 2 };
    json_t *own = json_object();
    const json_t *phase;
    double all = 0, in_mpi = 0;
    JSON_EACH (json_object_get(report, "phases"), phase) {
        const char *name = json_text_at(phase, "name");
        const double seconds = json_number_at(json_object_get(phase, "self_seconds"), "mean");
        all += seconds;
        in_mpi += strchr(name, '/') ? 0 : json_number_at(json_object_get(phase, "mpi_seconds"), "mean");
        json_object_set_new(own, name, number_json(seconds));
    }
    const char *name;
    for (int named = 0; all > 0 && named < MOST_NAMED && (name = json_largest(own)); named++) {
        text_add(text, named ? ", and %.0f%% to %s" : "%.0f%% of the time went to %s",
                 100 * json_number_at(own, name) / all, name);
        json_object_del(own, name);
    }
    if (text->length)
        text_add(text, "; MPI calls took %.0f%%", 100 * in_mpi / all);
    json_decref(own);
}

static void print_timings(const json_t *table, FILE *out) {
    const json_t *row;
    JSON_EACH (table, row) {
        if (row_index == 0)
            fprintf(out, "\n%13s%13s%13s%13s%13s%13s\n", "#bytes", "#repetitions", "t_min[usec]", "t_max[usec]",
                    "t_avg[usec]", "spread[%]");
        fprintf(out, "%13.0f%13.0f%13.2f%13.2f%13.2f%13.1f\n", json_number_at(row, "bytes"),
                json_number_at(row, "repetitions"), json_number_at(row, "t_min_usec"),
                json_number_at(row, "t_max_usec"), json_number_at(row, "t_avg_usec"),
                json_number_at(row, "spread_percent"));
    }
}

void report_print_text(const json_t *report, bool full, FILE *out) {
    const char *kind = json_text_at(report, "kind");
    if (streq(kind, "tune"))
        return report_print_tune(report, out);
    if (streq(kind, "check"))
        return report_print_check(report, out);
    if (streq(kind, "check comparison"))
        return report_print_check_comparison(report, out);
    if (kind[0])
        return report_print_study(report, out);
    print_verdict(report, out);
    report_print_findings(json_object_get(report, "findings"), out);
    if (json_object_get(report, "cut_off"))
        text_print_wrapped(out, "note", MARGIN,
                           "The file system refused a rank's last log, so the record ends before the run did.");
    if (json_object_get(report, "unsaved"))
        text_print_wrapped(out, "note", MARGIN,
                           "The run could not write its last files. This is read from its journals, which lack "
                           "the settings' states and any list of eigenvalues or timings.");
    fputc('\n', out);
    print_case(report, out);
    print_nodes(report, out);
    report_print_watch(report, out);
    report_print_notes(report, out);
    print_timings(json_object_get(json_object_get(report, "result"), "table"), out);
    print_phases(report, out);
    if (full)
        report_print_details(report, out);
}

char *report_text(const json_t *report, bool full) {
    char *text = nullptr;
    size_t length = 0;
    FILE *memory = text_stream(&text, &length);
    report_print_text(report, full, memory);
    fclose(memory);
    return text;
}
