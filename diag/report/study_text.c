/* The text reports of a sweep, a comparison and a history. */
#include "diag/report/report.h"

#include <math.h>

static const double MIB = 1048576;
enum { MOST_PHASE_COLUMNS = 5 };

static int label_width(const json_t *points) {
    const json_t *point;
    size_t width = 8;
    JSON_EACH (points, point) {
        width = strlen(json_text_at(point, "label")) > width ? strlen(json_text_at(point, "label")) : width;
    }
    return (int)width + 1;
}

/* Long labels would push a table off the screen, so they are listed once and its rows are numbered. Returns a
 * new reference: the points, with the labels to use. */
static json_t *with_short_labels(const json_t *points, FILE *out) {
    enum { LONGEST_LABEL = 21 };
    json_t *copies = json_array(), *point;
    const bool numbered = label_width(points) > LONGEST_LABEL;
    JSON_EACH (points, point) {
        json_t *copy = json_copy(point);
        if (numbered) {
            json_object_set_new(copy, "label", json_sprintf("#%zu", point_index + 1));
            text_print_wrapped(out, json_text_at(copy, "label"), 9, json_text_at(point, "label"));
        }
        json_array_append_new(copies, copy);
    }
    return copies;
}

static const json_t *phase_of(const json_t *point, const char *name) {
    const json_t *phase;
    JSON_EACH (json_object_get(point, "phases"), phase) {
        if (streq(json_text_at(phase, "name"), name))
            break;
    }
    return phase;
}

json_t *report_heaviest_phases(const json_t *points, size_t most) {
    json_t *shares = json_object(), *names = json_array();
    const json_t *point, *phase;
    JSON_EACH (points, point) {
        JSON_EACH (json_object_get(point, "phases"), phase) {
            const char *name = json_text_at(phase, "name");
            if (json_is_true(json_object_get(phase, "leaf")) && (strchr(name, '/') || streq(name, "grid")))
                json_object_set_new(
                    shares, name,
                    number_json(fmax(json_number_at(shares, name),
                                     json_number_at(phase, "seconds") / json_number_at(point, "seconds"))));
        }
    }
    while (json_array_size(names) < most && json_object_size(shares) > 0) {
        json_array_append_new(names, json_string(json_largest(shares)));
        json_object_del(shares, json_largest(shares));
    }
    json_decref(shares);
    return names;
}

static void print_phase_scaling(const json_t *points, FILE *out) {
    json_t *names = report_heaviest_phases(points, MOST_PHASE_COLUMNS), *name;
    const json_t *point;
    const int width = label_width(points);
    if (json_array_size(names))
        fprintf(out, "\nseconds and efficiency of the heaviest phases (--format csv has all)\n%-*s", width, "");
    JSON_EACH (names, name) {
        const char *path = json_string_value(name);
        fprintf(out, "%16.15s", basename(path));
    }
    JSON_EACH (json_array_size(names) ? points : nullptr, point) {
        fprintf(out, "\n%-*s", width, json_text_at(point, "label"));
        JSON_EACH (names, name) {
            const json_t *phase = phase_of(point, json_string_value(name));
            if (phase)
                fprintf(out, "%10.4f %4.0f%%", json_number_at(phase, "seconds"),
                        100 * json_number_at(phase, "efficiency"));
            else
                fprintf(out, "%16s", "-");
        }
    }
    fputc('\n', out);
    json_decref(names);
}

static void print_effect(const json_t *effect, bool first, FILE *out) {
    Text changed = {}, text = {};
    if (json_is_true(json_object_get(effect, "time")))
        text_add(&changed, ", time (%+.0f%%)", 100 * json_number_at(effect, "time_change"));
    if (json_is_true(json_object_get(effect, "memory")))
        text_add(&changed, ", memory (%+.0f%%)", 100 * json_number_at(effect, "memory_change"));
    if (json_is_true(json_object_get(effect, "fingerprint")))
        text_add(&changed, ", the reduction fingerprint");
    const char *before = json_text_at(effect, "fault_before"), *after = json_text_at(effect, "fault_after");
    if (!streq(before, after))
        text_add(&changed, ", the verdict (from %s to %s)", before[0] ? before : "a pass",
                 after[0] ? after : "a pass");
    text_add(&text, "%s=%s against %s, with %s: %s%s", json_text_at(effect, "setting"),
             json_text_at(effect, "value"), json_text_at(effect, "against"), json_text_at(effect, "with"),
             changed.length ? "changes" : "does nothing that was measured",
             changed.length ? changed.data + 1 : "");
    if (json_is_null(json_object_get(effect, "time")))
        text_add(&text, " (time needs --repeat 5)");
    report_print_line(out, first ? "effects" : "", &text);
    text_free(&changed);
}

static void print_best(const char *label, const json_t *best, Phrase figure, FILE *out) {
    Text text = {};
    text_add(&text, "%s: %s, %.0f%% less than the next, %s%s", json_text_at(best, "label"), figure.s,
             100 * json_number_at(best, "lead"), json_text_at(best, "next"),
             json_is_true(json_object_get(best, "clear")) ? "" : "; these launches do not tell the two apart");
    report_print_line(out, label, &text);
}

static void print_ranking(const json_t *ranking, FILE *out) {
    const json_t *fastest = json_object_get(ranking, "fastest"), *leanest = json_object_get(ranking, "leanest"),
                 *winner;
    const char *bytes;
    fputc('\n', out);
    print_best("fastest", fastest, text_seconds(json_number_at(fastest, "seconds")), out);
    print_best("leanest", leanest, text_bytes(json_number_at(leanest, "peak_bytes")), out);
    if (json_object_size(json_object_get(ranking, "by_size")))
        fprintf(out, "\n%13s%13s  %s\n", "#bytes", "t_avg[usec]", "fastest at this size");
    json_object_foreach (json_object_get(ranking, "by_size"), bytes, winner)
        fprintf(out, "%13s%13.2f  %s\n", bytes, json_number_at(winner, "usec"), json_text_at(winner, "label"));
}

static void print_sweep(const json_t *report, FILE *out) {
    json_t *points = with_short_labels(json_object_get(report, "points"), out);
    const json_t *point, *effect;
    const int width = label_width(points);
    fprintf(out, "\n%-*s%6s%9s%7s%11s%8s%10s%11s%10s\n", width,
            json_is_true(json_object_get(report, "weak")) ? "(weak)" : "", "nodes", "n", "done", "seconds",
            "spread", "speed-up", "efficiency", "peak MiB");
    JSON_EACH (points, point) {
        const json_t *times = json_object_get(point, "times");
        const double range = json_number_value(json_array_get(times, json_array_size(times) - 1)) -
                             json_number_value(json_array_get(times, 0));
        fprintf(out, "%-*s%6.0f%9.0f%4.0f/%-2.0f", width, json_text_at(point, "label"),
                json_number_at(point, "nodes"), json_number_at(point, "n"), json_number_at(point, "completed"),
                json_number_at(point, "launches"));
        if (json_object_get(point, "seconds"))
            fprintf(out, "%11.4f%7.0f%%%10.2f%10.0f%%%10.1f", json_number_at(point, "seconds"),
                    100 * range / json_number_at(point, "seconds"), json_number_at(point, "speedup"),
                    100 * json_number_at(point, "efficiency"), json_number_at(point, "peak_bytes") / MIB);
        else
            fputs("    no launch completed", out);
        fputc('\n', out);
    }
    print_phase_scaling(points, out);
    report_print_owner_scaling(points, out);
    json_decref(points);
    JSON_EACH (json_object_get(report, "rankings"), point) {
        print_ranking(point, out);
    }
    JSON_EACH (json_object_get(report, "effects"), effect) {
        fputs(effect_index ? "" : "\n", out);
        print_effect(effect, effect_index == 0, out);
    }
}

static double side(const json_t *object, const char *key, size_t which) {
    return json_number_value(json_array_get(json_object_get(object, key), which));
}

static void print_pair(double base, double new, int digits, FILE *out) {
    fprintf(out, "%11.*f%11.*f", digits, base, digits, new);
    if (base >= 10 * pow(10, -digits)) /* else the change is of digits that are not shown */
        fprintf(out, "%+8.1f%%", 100 * (new / base - 1));
    else
        fprintf(out, "%9s", "");
}

static void print_compared_point(const json_t *point, FILE *out) {
    static const char *const parts[] = {"arrays", "workspace", "other_heap", "shared",
                                        "code",   "total",     "pinned"};
    const json_t *phase, *footprints = json_object_get(point, "footprint"),
                         *results = json_object_get(point, "result");
    fprintf(out, "\n%s: launches %.0f, then %.0f; time: %s; dgemm %.1f, then %.1f GFLOP/s\n",
            json_text_at(point, "label"), side(point, "launches", 0), side(point, "launches", 1),
            json_text_at(point, "time"), side(point, "gflops", 0), side(point, "gflops", 1));
    JSON_EACH (json_object_get(point, "phases"), phase) {
        if (phase_index == 0)
            fprintf(out, "%-30s%11s%11s%9s%11s%11s\n", "", "base s", "new s", "", "base MiB", "new MiB");
        fprintf(out, "%-30s", json_text_at(phase, "name"));
        print_pair(side(phase, "seconds", 0), side(phase, "seconds", 1), 4, out);
        print_pair(side(phase, "peak_bytes", 0) / MIB, side(phase, "peak_bytes", 1) / MIB, 1, out);
        fputc('\n', out);
    }
    const json_t *old = json_array_get(footprints, 0), *new = json_array_get(footprints, 1);
    for (size_t i = 0; json_is_object(old) && json_is_object(new) && i < sizeof parts / sizeof parts[0]; i++)
        fprintf(out, "%-18s%-12s%11.1f%11.1f%+9.1f\n", i ? "" : "MiB on all ranks", parts[i],
                json_number_at(old, parts[i]) / MIB, json_number_at(new, parts[i]) / MIB,
                (json_number_at(new, parts[i]) - json_number_at(old, parts[i])) / MIB);
    report_print_owner_changes(point, out);
    old = json_array_get(results, 0);
    new = json_array_get(results, 1);
    if (json_object_get(old, "energy"))
        fprintf(out, "energy %.9f in %.0f steps, then %.9f in %.0f\n", json_number_at(old, "energy"),
                json_number_at(old, "steps"), json_number_at(new, "energy"), json_number_at(new, "steps"));
    if (json_object_get(old, "digest"))
        fprintf(out, "the answers' bits %s\n",
                json_equal(json_object_get(old, "digest"), json_object_get(new, "digest")) ? "are the same"
                                                                                           : "differ");
}

static void print_comparison(const json_t *report, FILE *out) {
    const json_t *item;
    Text text = {};
    report_print_stack_changes(json_object_get(report, "stack_changes"), out);
    if (json_array_size(json_object_get(report, "unmatched")))
        text_add(&text, "the base lacks %s", text_names(json_object_get(report, "unmatched")).s);
    report_print_line(out, "left out", &text);
    if (json_array_size(json_object_get(report, "missing")))
        text_add(&text, "the new side lacks %s", text_names(json_object_get(report, "missing")).s);
    report_print_line(out, "missing", &text);
    JSON_EACH (json_object_get(report, "points"), item) {
        print_compared_point(item, out);
    }
}

static void print_history(const json_t *report, FILE *out) {
    const json_t *point;
    fprintf(out, "baseline %s\n",
            json_text_at(report, "baseline")[0] ? json_text_at(report, "baseline") : "none");
    if (json_object_get(report, "stack_changes"))
        report_print_stack_changes(json_object_get(report, "stack_changes"), out);
    json_t *failed = json_array();
    JSON_EACH (json_object_get(report, "verdicts"), point) {
        if (point_index + 1 < json_array_size(json_object_get(report, "nights")) &&
            starts_with(json_string_value(point), "FAILED"))
            json_array_insert(failed, 0, json_array_get(json_object_get(report, "nights"), point_index));
    }
    if (json_array_size(failed))
        text_print_wrapped(out, "earlier", MARGIN,
                           phrase_of("%s failed, the last on %.30s",
                                     text_count((double)json_array_size(failed), "night").s,
                                     json_string_value(json_array_get(failed, 0)))
                               .s);
    json_decref(failed);
    fputc('\n', out);
    JSON_EACH (json_object_get(report, "points"), point) {
        fprintf(out, "%-*s %s\n", label_width(json_object_get(report, "points")), json_text_at(point, "label"),
                json_text_at(point, "verdict"));
    }
}

static void print_lost(const json_t *lost, FILE *out) {
    const json_t *first = json_array_get(lost, 0);
    Text text = {};
    if (!first)
        return;
    text_add(&text, "A launch at %s", json_text_at(first, "point"));
    if (json_array_size(lost) > 1)
        text_add(&text, ", and at %s,", text_count((double)json_array_size(lost) - 1, "other point").s);
    text_add(&text,
             " did not start, or could not write its record. That says nothing about the stack, and the same "
             "command "
             "tries again. %s.log begins: %s",
             json_text_at(first, "run"), json_text_at(first, "output"));
    report_print_line(out, "lost", &text);
}

void report_print_study(const json_t *report, FILE *out) {
    const char *kind = json_text_at(report, "kind");
    fprintf(out, "%s\n", json_text_at(report, "verdict"));
    report_print_findings(json_object_get(report, "findings"), out);
    print_lost(json_object_get(report, "lost"), out);
    fputc('\n', out);
    text_print_wrapped(out, streq(kind, "sweep") ? "sweep" : "case", 9, json_text_at(report, "title"));
    (streq(kind, "sweep")        ? print_sweep
     : streq(kind, "comparison") ? print_comparison
                                 : print_history)(report, out);
}
