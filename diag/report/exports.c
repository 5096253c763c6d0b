/* Reports for other programs: CSV and JUnit. */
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
    JSON_EACH (json_object_get(report, "phases"), phase) {
        const json_t *seconds = json_object_get(phase, "seconds"), *peak = json_object_get(phase, "peak_bytes");
        print_field(json_text_at(phase, "name"), out);
        fprintf(out, "%.0f,%.9f,%.9f,%.9f,%.0f,%.9f,%.9f,%.0f,%.0f,%.0f\n", json_number_at(phase, "calls"),
                json_number_at(seconds, "min"), json_number_at(seconds, "mean"), json_number_at(seconds, "max"),
                json_number_at(seconds, "max_rank"),
                json_number_at(json_object_get(phase, "self_seconds"), "mean"),
                json_number_at(json_object_get(phase, "mpi_seconds"), "mean"), json_number_at(peak, "max"),
                json_number_at(peak, "max_rank"), json_number_at(json_object_get(phase, "own_bytes"), "max"));
    }
}

static void print_sweep_row(const json_t *point, const json_t *row, FILE *out) {
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(point, "at"), name, value)
        print_field(json_string_value(value), out);
    print_field(row == point ? "whole run" : json_text_at(row, "name"), out);
    fprintf(out, "%.0f,%.0f,%.9f,%.4f,%.4f,%.0f\n", json_number_at(point, "nodes"),
            json_number_at(point, "completed"), json_number_at(row, "seconds"), json_number_at(row, "speedup"),
            json_number_at(row, "efficiency"), json_number_at(row, "peak_bytes"));
}

static void print_history_csv(const json_t *report, FILE *out) {
    static const char *const keys[] = {"seconds", "least_seconds", "most_seconds", "efficiency", "peak_bytes"};
    const json_t *night, *trend;
    fputs("night,verdict,case,point,seconds,least_seconds,most_seconds,efficiency,peak_bytes\n", out);
    JSON_EACH (json_object_get(report, "nights"), night) {
        JSON_EACH (json_object_get(report, "trends"), trend) {
            print_field(json_string_value(night), out);
            print_field(json_string_value(json_array_get(json_object_get(report, "verdicts"), night_index)),
                        out);
            print_field(json_text_at(trend, "case"), out);
            print_field(json_text_at(trend, "label"), out);
            for (size_t i = 0, count = sizeof keys / sizeof *keys; i < count; i++) {
                const json_t *value = json_array_get(json_object_get(trend, keys[i]), night_index);
                if (json_is_number(value))
                    fprintf(out, "%.12g", json_number_value(value));
                fputc(i + 1 < count ? ',' : '\n', out);
            }
        }
    }
}

void report_print_csv(const json_t *report, FILE *out) {
    if (streq(json_text_at(report, "kind"), "history"))
        return print_history_csv(report, out);
    if (!json_object_get(report, "kind")) {
        print_run_csv(report, out);
        return;
    }
    const json_t *point, *item;
    const char *name;
    json_object_foreach (json_object_get(json_array_get(json_object_get(report, "points"), 0), "at"), name,
                         item)
        print_field(name, out);
    fputs("phase,nodes,launches,seconds,speedup,efficiency,peak_bytes\n", out);
    JSON_EACH (json_object_get(report, "points"), point) {
        if (json_object_get(point, "seconds"))
            print_sweep_row(point, point, out);
        JSON_EACH (json_object_get(point, "phases"), item) {
            print_sweep_row(point, item, out);
        }
    }
}

/* Prints the faults of a point, or with no `out` only counts them. */
static int point_faults(const json_t *report, const json_t *point, FILE *out) {
    const json_t *finding;
    int count = 0;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        if (!streq(json_text_at(finding, "severity"), "fault") ||
            !streq(json_text_at(finding, json_object_get(finding, "case") ? "case" : "point"),
                   json_text_at(point, "label")))
            continue;
        count++;
        if (!out)
            continue;
        fputs("    <failure type=\"", out);
        report_print_markup(json_text_at(finding, "id"), out);
        fputs("\" message=\"", out);
        report_print_markup(json_text_at(finding, "message"), out);
        fputs("\"/>\n", out);
    }
    return count;
}

void report_print_junit(const json_t *report, FILE *out) {
    const json_t *point;
    int failures = 0;
    JSON_EACH (json_object_get(report, "points"), point) {
        failures += point_faults(report, point, nullptr) > 0;
    }
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"miniscf\" tests=\"%zu\" "
            "failures=\"%d\">\n",
            json_array_size(json_object_get(report, "points")) +
                json_array_size(json_object_get(report, "missing")),
            failures);
    JSON_EACH (json_object_get(report, "points"), point) {
        fputs("  <testcase classname=\"miniscf\" name=\"", out);
        report_print_markup(json_text_at(point, "label"), out);
        fputs("\">\n", out);
        if (!point_faults(report, point, out) && (streq(json_text_at(point, "time"), "inconclusive") ||
                                                  starts_with(json_text_at(point, "status"), "inco")))
            fputs("    <skipped message=\"inconclusive\"/>\n", out);
        fputs("  </testcase>\n", out);
    }
    JSON_EACH (json_object_get(report, "missing"), point) {
        fputs("  <testcase classname=\"miniscf\" name=\"", out);
        report_print_markup(json_string_value(point), out);
        fputs("\">\n    <skipped message=\"the new side lacks this point\"/>\n  </testcase>\n", out);
    }
    fputs("</testsuite>\n", out);
}
