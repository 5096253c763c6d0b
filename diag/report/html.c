/* One self-contained page for any report: findings, charts, then the text report. */
#include "diag/report/chart.h"
#include "diag/report/report.h"

#include <math.h>

static const double MIB = 1048576;

static const char *const page_start =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
    "content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>body{font:15px/1.45 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:920px;margin:2em "
    "auto;padding:0 1em}"
    "h1{font-size:1.35em}figure{margin:2em "
    "0}figcaption{font-weight:600}svg{width:100%;font-size:12px}.grid{stroke:#ddd}"
    "pre{font-size:13px;overflow-x:auto;background:#f6f6f6;padding:1em}"
    ".fault,.warning{border-left:5px solid #d55e00;background:#fdf1e8;padding:.6em 1em;margin:.7em 0}"
    ".warning{border-color:#e69f00;background:#fdf8ea}</style>\n";

static void print_element(const char *tag, const char *text, FILE *out) {
    fprintf(out, "<%s>", tag);
    report_print_markup(text, out);
    fprintf(out, "</%s>\n", tag);
}

static void print_sweep_charts(const json_t *report, FILE *out) {
    json_t *speedup = json_object(), *memory = json_object(), *phases = json_object(),
           *heaviest = report_heaviest_phases(json_object_get(report, "points"), 6);
    const json_t *first = json_array_get(json_object_get(report, "points"), 0), *point, *phase, *name;
    JSON_EACH (json_object_get(report, "points"), point) {
        const char *series = json_text_at(point, "series")[0] ? json_text_at(point, "series") : "measured";
        const double ranks = json_number_at(point, "ranks");
        chart_add(speedup, series, ranks, json_number_at(point, "speedup"));
        chart_add(memory, series, ranks, json_number_at(point, "peak_bytes") / MIB);
        if (!streq(json_text_at(point, "series"), json_text_at(first, "series")))
            continue;
        chart_add(speedup, "~ideal", ranks, ranks / json_number_at(point, "base_ranks"));
        JSON_EACH (heaviest, name) {
            JSON_EACH (json_object_get(point, "phases"), phase) {
                if (json_equal(name, json_object_get(phase, "name")))
                    chart_add(phases, json_string_value(name), ranks, json_number_at(phase, "seconds"));
            }
        }
    }
    char *title = text_format("The heaviest phases%s%s", json_text_at(first, "series")[0] ? ", at " : "",
                              json_text_at(first, "series"));
    chart_print_lines(&(Chart){"Scaling against the ideal", "ranks",
                               json_is_true(json_object_get(report, "weak")) ? "scaled speed-up" : "speed-up",
                               true},
                      speedup, out);
    chart_print_lines(&(Chart){title, "ranks", "seconds", true}, phases, out);
    chart_print_lines(&(Chart){"Memory of the fullest rank", "ranks", "peak MiB", .from_zero = true}, memory,
                      out);
    free(title);
    json_decref(heaviest);
}

static void print_comparison_charts(const json_t *report, FILE *out) {
    static const char *const sides[2] = {"base", "new"};
    const json_t *point, *item;
    JSON_EACH (json_object_get(report, "points"), point) {
        json_t *times = json_object(), *bytes = json_object();
        const json_t *footprints = json_object_get(point, "footprint");
        JSON_EACH (json_object_get(point, "phases"), item) {
            json_object_set(times, json_text_at(item, "name"), json_object_get(item, "seconds"));
        }
        const char *part;
        json_object_foreach (json_array_get(footprints, 0), part, item)
            json_object_set_new(bytes, part,
                                json_pack("[f, f]", json_number_value(item) / MIB,
                                          json_number_at(json_array_get(footprints, 1), part) / MIB));
        char *time_title = text_format("Time by phase at %s", json_text_at(point, "label")),
             *memory_title = text_format("Footprint at %s", json_text_at(point, "label"));
        chart_print_bars(&(Chart){time_title, "seconds, median over launches"}, sides, false, times, out);
        chart_print_bars(&(Chart){memory_title, "MiB on all ranks (PSS)"}, sides, false, bytes, out);
        free(memory_title);
        free(time_title);
    }
}

static void print_trend(const json_t *report, const char *name, const char *key, FILE *out) {
    const bool time = streq(key, "seconds");
    json_t *lines = json_object();
    const json_t *trend, *value;
    JSON_EACH (json_object_get(report, "trends"), trend) {
        JSON_EACH (streq(json_text_at(trend, "case"), name) ? json_object_get(trend, key) : nullptr, value) {
            chart_add(lines, json_text_at(trend, "label"), (double)value_index + 1,
                      json_is_number(value) ? json_number_value(value) / (time ? 1 : MIB) : NAN);
        }
    }
    char *title = text_format("%s: %s by night", name, time ? "time" : "memory");
    char *nights =
        text_format("night (1 is %s)", json_string_value(json_array_get(json_object_get(report, "nights"), 0)));
    chart_print_lines(&(Chart){title, nights, time ? "seconds" : "peak MiB", .from_zero = true}, lines, out);
    free(nights);
    free(title);
}

void report_print_html(const json_t *report, const Record *record, FILE *out) {
    char *text = report_text(report, json_array_size(json_object_get(report, "by_rank")) <= 64);
    char *verdict = text_format("%.*s", (int)strcspn(text, "\n"), text);
    fputs(page_start, out);
    print_element("title", verdict, out);
    fputs("</head><body>\n", out);
    print_element("h1", verdict, out);
    print_element("p", json_text_at(report, "title"), out);
    const json_t *item;
    JSON_EACH (json_object_get(report, "findings"), item) {
        fprintf(out, "<div class=\"%s\">",
                streq(json_text_at(item, "severity"), "fault") ? "fault" : "warning");
        print_element("strong", json_text_at(item, "id"), out);
        print_element("div", json_text_at(item, "message"), out);
        print_element("em", json_text_at(item, "next"), out);
        fputs("</div>\n", out);
    }
    const char *kind = json_text_at(report, "kind");
    if (record)
        report_print_run_charts(record, out);
    else if (streq(kind, "sweep"))
        print_sweep_charts(report, out);
    else if (streq(kind, "comparison"))
        print_comparison_charts(report, out);
    JSON_EACH (streq(kind, "history") ? json_object_get(report, "points") : nullptr, item) {
        print_trend(report, json_text_at(item, "label"), "seconds", out);
        print_trend(report, json_text_at(item, "label"), "peak_bytes", out);
    }
    print_element("pre", text, out);
    fputs("</body></html>\n", out);
    free(verdict);
    free(text);
}
