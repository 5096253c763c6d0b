/* Reports for other programs: CSV, Extra-P's JSON Lines and JUnit. */
#include "diag/report/report.h"

void report_print_markup(const char *text, FILE *out) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (strchr("&<>\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c < ' ' && *c != '\n' && *c != '\t' ? '?' : *c, out);
}

/* A leading apostrophe keeps a spreadsheet from taking the text for a formula. */
static void print_field(const char *text, FILE *out) {
    fputs(text[0] && strchr("=+-@\t\r", text[0]) ? "\"'" : "\"", out);
    for (; *text; text++)
        fputs(*text == '"' ? "\"\"" : (char[2]){*text, 0}, out);
    fputs("\",", out);
}

static void print_run_csv(const json_t *report, FILE *out) {
    const json_t *phase;
    fputs("phase,calls,seconds_min,seconds_mean,seconds_max,slowest_rank,self_seconds,mpi_seconds,peak_bytes,"
          "fullest_rank,own_bytes\n",
          out);
    JSON_EACH (get(report, "phases"), phase) {
        const json_t *seconds = get(phase, "seconds"), *peak = get(phase, "peak_bytes");
        print_field(get_text(phase, "name"), out);
        fprintf(out, "%.0f,%.9f,%.9f,%.9f,%.0f,%.9f,%.9f,%.0f,%.0f,%.0f\n", get_number(phase, "calls"),
                get_number(seconds, "min"), get_number(seconds, "mean"), get_number(seconds, "max"),
                get_number(seconds, "max_rank"), get_number(get(phase, "self_seconds"), "mean"),
                get_number(get(phase, "mpi_seconds"), "mean"), get_number(peak, "max"),
                get_number(peak, "max_rank"), get_number(get(phase, "own_bytes"), "max"));
    }
}

static void print_sweep_row(const json_t *point, const json_t *row, FILE *out) {
    const char *name;
    const json_t *value;
    json_object_foreach (get(point, "at"), name, value)
        print_field(json_string_value(value), out);
    print_field(row == point ? "whole run" : get_text(row, "name"), out);
    fprintf(out, "%.0f,%.0f,%.9f,%.4f,%.4f,%.0f\n", get_number(point, "nodes"), get_number(point, "completed"),
            get_number(row, "seconds"), get_number(row, "speedup"), get_number(row, "efficiency"),
            get_number(row, "peak_bytes"));
}

void report_print_csv(const json_t *report, FILE *out) {
    if (!get(report, "kind")) {
        print_run_csv(report, out);
        return;
    }
    const json_t *point, *item;
    const char *name;
    json_object_foreach (get(json_array_get(get(report, "points"), 0), "at"), name, item)
        print_field(name, out);
    fputs("phase,nodes,launches,seconds,speedup,efficiency,peak_bytes\n", out);
    JSON_EACH (get(report, "points"), point) {
        if (get(point, "seconds"))
            print_sweep_row(point, point, out);
        JSON_EACH (get(point, "phases"), item) {
            print_sweep_row(point, item, out);
        }
    }
}

/* Extra-P's parameters are numbers, so any other coordinate becomes the root of the call path. */
static json_t *parameters_of(const json_t *point, Text *root) {
    json_t *parameters = json_pack("{s:f}", "ranks", get_number(point, "ranks")), *value;
    const char *name;
    json_object_foreach (get(point, "at"), name, value) {
        char *end;
        const double number = strtod(json_string_value(value), &end);
        if (starts_with(name, "env.") || *end || end == json_string_value(value))
            text_add(root, "%s=%s->", name, json_string_value(value));
        else
            json_object_set_new(parameters, name, number_json(number));
    }
    return parameters;
}

static void print_measurements(json_t *parameters, const char *root, const char *path, const json_t *phase,
                               FILE *out) {
    Text callpath = {0};
    text_add(&callpath, "%s", root);
    for (; *path; path++)
        text_add(&callpath, *path == '/' ? "->" : "%c", *path);
    for (int metric = 0; metric < 2; metric++) {
        json_t *line = json_pack("{s:O, s:s, s:s, s:f}", "params", parameters, "callpath", callpath.data,
                                 "metric", metric ? "peak_bytes" : "time", "value",
                                 get_number(phase, metric ? "peak_bytes" : "seconds"));
        json_dumpf(line, out, JSON_REAL_PRECISION(12));
        fputc('\n', out);
        json_decref(line);
    }
    text_free(&callpath);
}

void report_print_extrap(const json_t *study, FILE *out) {
    const json_t *point, *launch, *phase;
    JSON_EACH (get(study, "points"), point) {
        Text root = {0};
        json_t *parameters = parameters_of(point, &root);
        JSON_EACH (get(point, "launches"), launch) {
            const char *path;
            json_object_foreach (json_is_true(get(launch, "completed")) ? get(launch, "phases") : NULL, path,
                                 phase)
                print_measurements(parameters, root.length ? root.data : "", path, phase, out);
        }
        json_decref(parameters);
        text_free(&root);
    }
}

/* Prints the faults of a point, or with no `out` only counts them. */
static int point_faults(const json_t *report, const json_t *point, FILE *out) {
    const json_t *finding;
    int count = 0;
    JSON_EACH (get(report, "findings"), finding) {
        if (!same(get_text(finding, "severity"), "fault") ||
            !same(get_text(finding, get(finding, "case") ? "case" : "point"), get_text(point, "label")))
            continue;
        count++;
        if (!out)
            continue;
        fputs("    <failure type=\"", out);
        report_print_markup(get_text(finding, "id"), out);
        fputs("\" message=\"", out);
        report_print_markup(get_text(finding, "message"), out);
        fputs("\"/>\n", out);
    }
    return count;
}

void report_print_junit(const json_t *report, FILE *out) {
    const json_t *point;
    int failures = 0;
    JSON_EACH (get(report, "points"), point) {
        failures += point_faults(report, point, NULL) > 0;
    }
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"miniscf\" tests=\"%zu\" "
            "failures=\"%d\">\n",
            json_array_size(get(report, "points")), failures);
    JSON_EACH (get(report, "points"), point) {
        fputs("  <testcase classname=\"miniscf\" name=\"", out);
        report_print_markup(get_text(point, "label"), out);
        fputs("\">\n", out);
        if (!point_faults(report, point, out) &&
            (same(get_text(point, "time"), "inconclusive") || starts_with(get_text(point, "status"), "inco")))
            fputs("    <skipped message=\"inconclusive\"/>\n", out);
        fputs("  </testcase>\n", out);
    }
    fputs("</testsuite>\n", out);
}
