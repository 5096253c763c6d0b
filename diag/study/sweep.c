#include "diag/base/statistics.h"
#include "diag/report/report.h"
#include "diag/study/studies.h"
#include "diag/study/study_rules.h"

#include <math.h>

json_t *study_read(const char *folder, Text *error) {
    if (folder_has(folder, SWEEP_MANIFEST))
        return study_read_sweep(folder, error);
    Record record;
    if (!record_read(folder, &record, error))
        return nullptr;
    json_t *report = report_build(&record), *launch = study_launch(report);
    json_object_set_new(launch, "run", text_json(folder));
    json_t *study =
        json_pack("{s:s, s:i, s:[{s:o, s:{}, s:O, s:O*, s:O*, s:[o]}]}", "title", json_text_at(report, "title"),
                  "repeat", 1, "points", "label", json_sprintf("ranks=%.0f", json_number_at(report, "ranks")),
                  "at", "ranks", json_object_get(report, "ranks"), "deck", json_object_get(report, "deck"),
                  "program", json_object_get(json_object_get(report, "watch"), "program"), "launches", launch);
    json_decref(report);
    record_free(&record);
    return study;
}

/* Makes faults of the warnings in `fail_on`, which may be NULL, and puts the faults first. */
static void grade(json_t *findings, const char *fail_on) {
    size_t faults = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        if (fail_on && in_word_list(fail_on, json_text_at(finding, "id")))
            json_object_set_new(finding, "severity", json_string("fault"));
        if (streq(json_text_at(finding, "severity"), "fault")) {
            json_array_insert(findings, faults++, finding);
            json_array_remove(findings, i + 1);
        }
    }
}

void study_conclude(json_t *report, const char *fail_on, const char *status, const char *verdict) {
    json_t *findings = json_object_get(report, "findings"), *ids = json_object(), *names = json_array(),
           *finding;
    grade(findings, fail_on);
    JSON_EACH (findings, finding) {
        const char *id = json_text_at(finding, "id");
        if (streq(json_text_at(finding, "severity"), "fault") && !json_object_get(ids, id) &&
            !json_object_set_new(ids, id, json_true()))
            json_array_append_new(names, json_string(id));
    }
    const bool failed = findings_have_fault(findings);
    json_object_set_new(report, "status", json_string(failed ? "failed" : status));
    json_object_set_new(report, "verdict",
                        failed ? json_sprintf("FAILED: %s", text_names(names).s) : text_json(verdict));
    json_decref(names);
    json_decref(ids);
}

/* Of the points that differ from this one in ranks alone: the one with the fewest, or the next below it. */
static const json_t *with_fewer_ranks(const json_t *study, const json_t *point, bool fewest) {
    const json_t *other, *best = nullptr;
    JSON_EACH (json_object_get(study, "points"), other) {
        const double ranks = json_number_at(other, "ranks");
        if (ranks < json_number_at(point, "ranks") &&
            (!best || (ranks < json_number_at(best, "ranks")) == fewest) &&
            study_alike_but(other, point, "ranks") && study_example(other))
            best = other;
    }
    return best;
}

/* How much more work `point` does than `base`: 1, but for weak scaling. */
static double work_ratio(const json_t *study, const json_t *base, const json_t *point) {
    return pow(json_number_at(json_object_get(point, "deck"), "n") /
                   json_number_at(json_object_get(base, "deck"), "n"),
               json_number_at(study, "work_exponent"));
}

static json_t *scaling_json(const json_t *study, const json_t *base, const json_t *point, const char *phase) {
    const double seconds = study_median(point, phase, "seconds");
    const double speedup = work_ratio(study, base, point) * study_median(base, phase, "seconds") / seconds;
    return json_pack("{s:s*, s:f, s:f, s:o, s:o}", "name", phase, "seconds", seconds, "peak_bytes",
                     study_median(point, phase, "peak_bytes"), "speedup", number_json(speedup), "efficiency",
                     number_json(speedup * json_number_at(base, "ranks") / json_number_at(point, "ranks")));
}

/* The coordinates but for one, in words. */
static json_t *context_of(const json_t *point, const char *axis) {
    Text text = {};
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(point, "at"), name, value) {
        if (!streq(name, axis))
            text_add(&text, "%s%s=%s", text.length ? " " : "", name, json_string_value(value));
    }
    json_t *words = json_string(text.length ? text.data : "");
    text_free(&text);
    return words;
}

/* What a point's speed-up is measured against: the fewest ranks or, where the ranks do not vary, the first of
 * its rivals. */
static const json_t *base_of(const json_t *study, const json_t *point) {
    const json_t *fewest = with_fewer_ranks(study, point, true), *first = nullptr, *other;
    JSON_EACH (fewest ? nullptr : json_object_get(study, "points"), other) {
        if (json_number_at(other, "ranks") != json_number_at(point, "ranks"))
            return point;
        if (!first && study_example(other) && study_rivals(other, point))
            first = other;
    }
    return fewest ? fewest : first ? first : point;
}

static json_t *point_json(const json_t *study, const json_t *point) {
    const json_t *base = base_of(study, point), *example = study_example(point), *unused;
    const Sample times = study_sample(point, nullptr, "seconds");
    json_t *row = json_pack(
        "{s:s, s:O*, s:o, s:f, s:f, s:f, s:f, s:I, s:I, s:[], s:[], s:O*}", "label",
        json_text_at(point, "label"), "at", json_object_get(point, "at"), "series", context_of(point, "ranks"),
        "ranks", json_number_at(point, "ranks"), "base_ranks", json_number_at(base, "ranks"), "n",
        json_number_at(json_object_get(point, "deck"), "n"), "nodes", study_median(point, nullptr, "nodes"),
        "launches", (json_int_t)json_array_size(json_object_get(point, "launches")), "completed",
        (json_int_t)times.count, "phases", "times", "result", json_object_get(example, "result"));
    json_object_set_new(
        row, "status",
        json_string((double)times.count < json_number_at(study, "repeat") ? "incomplete" : "complete"));
    for (size_t i = 0; i < times.count; i++)
        json_array_append_new(json_object_get(row, "times"), json_real(times.values[i]));
    free(times.values);
    if (example) {
        json_object_update_new(row, scaling_json(study, base, point, nullptr));
        json_object_set_new(row, "table_seconds", number_json(study_median(point, nullptr, "table_seconds")));
        json_object_set_new(row, "usec_by_bytes", study_times_by_size(point));
        json_object_set(row, "memory_owners", json_object_get(example, "memory_owners"));
        json_object_set_new(row, "ranks_per_node",
                            number_json(json_number_at(point, "ranks") / json_number_at(example, "nodes")));
    }
    const char *name;
    json_object_foreach (json_object_get(example, "phases"), name, unused) {
        json_t *phase = scaling_json(study, base, point, name);
        json_object_set_new(phase, "leaf", json_boolean(study_is_leaf(example, name)));
        json_array_append_new(json_object_get(row, "phases"), phase);
    }
    return row;
}

static json_t *measured_effect_json(const json_t *base, const json_t *point) {
    const Sample before = study_sample(base, nullptr, "seconds"),
                 after = study_sample(point, nullptr, "seconds");
    const double change =
        statistics_median(after.values, after.count) / statistics_median(before.values, before.count) - 1;
    const double p =
        fmin(study_p_higher(base, point, nullptr, "seconds"), study_p_higher(point, base, nullptr, "seconds"));
    const bool timed = statistics_least_p(before.count, after.count) <= TIME_ALPHA / 2;
    free(before.values);
    free(after.values);
    const double old = study_median(base, nullptr, "peak_bytes"),
                 new = study_median(point, nullptr, "peak_bytes");
    const json_t *print = json_object_get(study_example(point), "fingerprint");
    return json_pack(
        "{s:o, s:o, s:b, s:o, s:o}", "time",
        timed ? json_boolean(p <= TIME_ALPHA / 2 && fabs(change) >= LEAST_TIME_EFFECT) : json_null(),
        "time_change", number_json(change), "memory", memory_rose(old, new) || memory_rose(new, old),
        "memory_change", number_json(new / old - 1), "fingerprint",
        json_array_size(print)
            ? json_boolean(!json_equal(print, json_object_get(study_example(base), "fingerprint")))
            : json_null());
}

static json_t *effect_json(const json_t *base, const json_t *point, const char *axis) {
    json_t *effect =
        json_pack("{s:s, s:O, s:O, s:o, s:s, s:s}", "setting", axis, "value",
                  json_object_get(json_object_get(point, "at"), axis), "against",
                  json_object_get(json_object_get(base, "at"), axis), "with", context_of(point, axis),
                  "fault_before", study_first_fault(base), "fault_after", study_first_fault(point));
    if (study_example(base) && study_example(point))
        json_object_update_new(effect, measured_effect_json(base, point));
    return effect;
}

static bool has_outcome(const json_t *point) {
    return study_example(point) || study_first_fault(point)[0];
}

/* Each value of a setting against its first, in every combination of the others. Points are in the order of a
 * product whose last axis runs fastest. */
static json_t *effects_json(const json_t *study) {
    const json_t *points = json_object_get(study, "points"), *axis, *point;
    json_t *effects = json_array();
    size_t stride = json_array_size(points);
    JSON_EACH (json_object_get(study, "axes"), axis) {
        const size_t values = json_array_size(json_object_get(axis, "values"));
        if (values < 2 || stride < values || streq(json_text_at(axis, "name"), "ranks"))
            continue;
        stride /= values;
        JSON_EACH (stride > 0 ? points : nullptr, point) {
            const json_t *base = json_array_get(points, point_index - point_index / stride % values * stride);
            if (base != point && has_outcome(base) && has_outcome(point))
                json_array_append_new(effects, effect_json(base, point, json_text_at(axis, "name")));
        }
    }
    return effects;
}

/* The last lost launch of each point that still lacks one. */
static json_t *lost_json(const json_t *study) {
    json_t *rows = json_array();
    const json_t *point;
    JSON_EACH (json_object_get(study, "points"), point) {
        const json_t *lost = json_object_get(point, "lost"),
                     *last = json_array_get(lost, json_array_size(lost) - 1);
        if (last &&
            (double)json_array_size(json_object_get(point, "launches")) < json_number_at(study, "repeat"))
            json_array_append_new(rows,
                                  json_pack("{s:s, s:s, s:s}", "point", json_text_at(point, "label"), "run",
                                            json_text_at(last, "run"), "output", json_text_at(last, "output")));
    }
    return rows;
}

json_t *sweep_report(const json_t *study) {
    json_t *findings = json_array(), *rows = json_array();
    const json_t *point;
    double completed = 0;
    JSON_EACH (json_object_get(study, "points"), point) {
        const json_t *fewer = with_fewer_ranks(study, point, false);
        if (fewer && study_example(point))
            rule_cliff(fewer, point,
                       work_ratio(study, fewer, point) * json_number_at(fewer, "ranks") /
                           json_number_at(point, "ranks"),
                       findings);
        json_array_append_new(rows, point_json(study, point));
        completed += json_number_at(json_array_get(rows, point_index), "completed");
    }
    JSON_EACH (json_object_get(study, "points"), point) {
        rule_launches(nullptr, point, findings);
    }
    const double planned = json_number_at(study, "repeat") * (double)json_array_size(rows);
    json_t *report =
        json_pack("{s:i, s:s, s:s, s:b, s:o, s:o, s:o}", "format", RECORD_FORMAT, "kind", "sweep", "title",
                  json_text_at(study, "title"), "weak", json_number_at(study, "work_exponent") > 0, "findings",
                  findings, "points", rows, "effects", effects_json(study));
    json_object_set_new(report, "rankings", study_rankings(study));
    json_object_set_new(report, "lost", lost_json(study));
    char *verdict =
        text_format("%s: %.0f of %.0f launches completed, at %s", completed < planned ? "INCOMPLETE" : "OK",
                    completed, planned, text_count((double)json_array_size(rows), "point").s);
    study_conclude(
        report,
        json_text_at(json_object_get(json_array_get(json_object_get(study, "points"), 0), "deck"), "fail_on"),
        completed < planned ? "incomplete" : "ok", verdict);
    free(verdict);
    return report;
}

json_t *sweep_summary(const json_t *study) {
    json_t *points = json_object();
    const json_t *point, *example = nullptr;
    JSON_EACH (json_object_get(study, "points"), point) {
        if (!study_example(point))
            continue;
        example = example ? example : study_example(point);
        const Sample times = study_sample(point, nullptr, "seconds");
        json_t *scaling = scaling_json(study, base_of(study, point), point, nullptr);
        json_object_set_new(
            points, json_text_at(point, "label"),
            json_pack("{s:f, s:f, s:O*, s:f, s:f, s:f, s:O*}", "least_seconds", times.values[0], "most_seconds",
                      times.values[times.count - 1], "efficiency",
                      with_fewer_ranks(study, point, true) ? json_object_get(scaling, "efficiency") : nullptr,
                      "seconds", study_median(point, nullptr, "seconds"), "peak_bytes",
                      study_median(point, nullptr, "peak_bytes"), "gflops",
                      study_median(point, nullptr, "gflops"), "energy",
                      json_object_get(json_object_get(study_example(point), "result"), "energy")));
        json_decref(scaling);
        free(times.values);
    }
    return json_pack("{s:i, s:o, s:O*}", "format", RECORD_FORMAT, "points", points, "software",
                     json_object_get(example, "software"));
}
