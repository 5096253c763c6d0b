/* The charts of a sweep, a comparison, a history and a tuning. */
#include "diag/report/chart.h"
#include "diag/report/report.h"

#include <math.h>

static const double MIB = 1048576;
enum { MOST_BARS = 40 };

static void print_scaling_charts(const json_t *report, FILE *out) {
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

/* The points that have the figure, from the least up. */
static void print_ranked(const Chart *chart, const json_t *points, const char *key, double unit, FILE *out) {
    json_t *values = json_object(), *rows = json_object();
    const json_t *point;
    JSON_EACH (points, point) {
        if (json_number_at(point, key) > 0)
            json_object_set_new(values, json_text_at(point, "label"),
                                json_real(1 / json_number_at(point, key)));
    }
    for (const char *name; json_object_size(rows) < MOST_BARS && (name = json_largest(values));
         json_object_del(values, name))
        json_object_set_new(rows, name, json_pack("[f]", 1 / json_number_at(values, name) / unit));
    json_decref(values);
    chart_print_bars(chart, (const char *const[2]){}, true, rows, out);
}

static void print_sweep_charts(const json_t *report, FILE *out) {
    const json_t *points = json_object_get(report, "points"), *point, *usec;
    json_t *sizes = json_object();
    bool ranks_vary = false;
    JSON_EACH (points, point) {
        const char *bytes;
        ranks_vary |= json_number_at(point, "ranks") != json_number_at(json_array_get(points, 0), "ranks");
        json_object_foreach (json_object_get(point, "usec_by_bytes"), bytes, usec)
            chart_add(sizes, json_text_at(point, "label"), strtod(bytes, nullptr), json_number_value(usec));
    }
    chart_print_lines(&(Chart){"Time by message size", "bytes", "microseconds", true}, sizes, out);
    if (ranks_vary)
        return print_scaling_charts(report, out);
    if (json_number_at(json_array_get(points, 0), "table_seconds") > 0)
        print_ranked(&(Chart){"Time, fastest first", "microseconds, summed over the sizes"}, points,
                     "table_seconds", 1e-6, out);
    else
        print_ranked(&(Chart){"Time, fastest first", "seconds, median over launches"}, points, "seconds", 1,
                     out);
    print_ranked(&(Chart){"Memory, leanest first", "peak MiB of the fullest rank"}, points, "peak_bytes", MIB,
                 out);
}

static void print_tune_charts(const json_t *report, FILE *out) {
    json_t *passing = json_array(), *point;
    JSON_EACH (json_object_get(report, "points"), point) {
        if (point_index == 0 || streq(json_text_at(point, "state"), "passes"))
            json_array_append(passing, point);
    }
    print_ranked(&(Chart){"Time, fastest first", "seconds, median over launches"}, passing, "seconds", 1, out);
    print_ranked(&(Chart){"Memory, leanest first", "MiB, summed over the ranks' peaks"}, passing, "bytes", MIB,
                 out);
    json_decref(passing);
}

static json_t *night_marks(const json_t *report, const char *name) {
    json_t *marks = json_array();
    const json_t *night, *mark, *change;
    JSON_EACH (json_object_get(report, "nights"), night) {
        const char *date = json_string_value(night),
                   *verdict =
                       json_string_value(json_array_get(json_object_get(report, "verdicts"), night_index));
        Text text = {};
        text_add(&text, "%s: ", date);
        const size_t lead = text.length;
        if (streq(date, json_text_at(report, "baseline")))
            chart_mark(marks, MARK_BASELINE, (double)night_index, phrase_of("%.40s: the baseline", date).s);
        else if (starts_with(verdict, "FAILED"))
            chart_mark(marks, MARK_FAILED, (double)night_index, phrase_of("%.20s: %.70s", date, verdict).s);
        JSON_EACH (json_object_get(json_object_get(report, "stack_marks"), name), mark) {
            JSON_EACH (streq(json_text_at(mark, "night"), date) ? json_object_get(mark, "changes") : nullptr,
                       change) {
                text_add(&text, "%s%s from '%s' to '%s'", change_index ? ", " : "",
                         json_text_at(change, "name"), json_text_at(change, "base"),
                         json_text_at(change, "new"));
            }
        }
        if (text.length > lead)
            chart_mark(marks, MARK_CHANGE, (double)night_index, text.data);
        text_free(&text);
    }
    return marks;
}

static double figure_of(const json_t *trend, const char *key, size_t night) {
    const json_t *value = json_array_get(json_object_get(trend, key), night);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void print_trends(const json_t *report, const char *name, FILE *out) {
    static const struct {
        const char *key, *title, *unit;
        double scale;
    } figures[] = {{"seconds", "time", "seconds: median, least and most", 1},
                   {"efficiency", "scaling efficiency", "percent", 100},
                   {"peak_bytes", "memory", "peak MiB", 1.0 / 1048576}};
    const json_t *nights = json_object_get(report, "nights"), *trend;
    json_t *marks = night_marks(report, name);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        json_t *lines = json_object();
        JSON_EACH (json_object_get(report, "trends"), trend) {
            for (size_t night = 0; streq(json_text_at(trend, "case"), name) && night < json_array_size(nights);
                 night++)
                chart_add_spread(lines, json_text_at(trend, "label"), (double)night,
                                 figures[i].scale * figure_of(trend, figures[i].key, night),
                                 i == 0 ? figure_of(trend, "least_seconds", night) : NAN,
                                 figure_of(trend, "most_seconds", night));
        }
        char *title = text_format("%s: %s by night", name, figures[i].title);
        chart_print_lines(
            &(Chart){title,
                     "green is the baseline, orange a failed night, and a grey bar a change of the stack",
                     figures[i].unit, .from_zero = true, nights, marks},
            lines, out);
        free(title);
    }
    json_decref(marks);
}

void report_print_study_charts(const json_t *report, FILE *out) {
    const char *kind = json_text_at(report, "kind");
    const json_t *point;
    if (streq(kind, "sweep"))
        print_sweep_charts(report, out);
    else if (streq(kind, "comparison"))
        print_comparison_charts(report, out);
    else if (streq(kind, "tune"))
        print_tune_charts(report, out);
    JSON_EACH (streq(kind, "history") ? json_object_get(report, "points") : nullptr, point) {
        print_trends(report, json_text_at(point, "label"), out);
    }
}
