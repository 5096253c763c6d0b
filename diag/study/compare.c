#include "diag/study/studies.h"
#include "diag/study/study_rules.h"

#include <math.h>

json_t *compare_members(const json_t *base, const json_t *new) {
    json_t *changes = json_array(), *names = json_object();
    json_object_update(names, (json_t *)base);
    json_object_update(names, (json_t *)new);
    const char *name;
    const json_t *unused;
    json_object_foreach (names, name, unused) {
        if (!json_equal(json_object_get(base, name), json_object_get(new, name)))
            json_array_append_new(changes,
                                  json_pack("{s:s, s:O?, s:O?}", "name", name, "base",
                                            json_object_get(base, name), "new", json_object_get(new, name)));
    }
    json_decref(names);
    return changes;
}

/* The first deck key in which two points do different work, or NULL. A key that one side's version lacks is
 * passed over. */
static const char *unlike_in(const json_t *a, const json_t *b) {
    static const char *const no_work = "time_limit hang_timeout memory_limit fail_on force max_steps log_level "
                                       "growth_threshold setup_threshold slow_threshold";
    /* What one program on one input may do differently on another stack, or when it dies. */
    static const char *const follows_stack = "steps workspace lwork lrwork liwork share_work";
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(a, "deck"), name, value) {
        const json_t *other = json_object_get(json_object_get(b, "deck"), name);
        const bool same_number = json_is_number(value) && json_number_value(value) == json_number_value(other);
        if (!other || json_equal(value, other) || same_number || in_word_list(no_work, name) ||
            (json_object_get(a, "program") && in_word_list(follows_stack, name)))
            continue;
        /* An input file may have moved. */
        if (!json_is_string(value) || !json_is_string(other) ||
            !streq(basename(json_string_value(value)), basename(json_string_value(other))))
            return name;
    }
    return nullptr;
}

static bool refuse_unlike(const json_t *a, const json_t *b, Text *error) {
    const char *key = unlike_in(a, b);
    const json_t *sides[] = {
        key ? json_object_get(json_object_get(a, "deck"), key) : json_object_get(a, "ranks"),
        key ? json_object_get(json_object_get(b, "deck"), key) : json_object_get(b, "ranks")};
    const bool one_watched = !json_object_get(a, "program") != !json_object_get(b, "program");
    if (!one_watched && json_equal(sides[0], sides[1]))
        return false;
    text_add(error, "the two sides are unlike cases, which cannot be judged against each other: ");
    if (one_watched) {
        text_add(error, "one is a watched program, and the other is not");
        return true;
    }
    text_add(error, "they differ in %s", key ? key : "ranks");
    for (int i = 0; i < 2; i++) {
        char *value = json_dumps(sides[i], JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        text_add(error, i ? " against %s)" : " (%s", value ? value : "none");
        free(value);
    }
    return true;
}

static const json_t *partner_of(const json_t *base, const json_t *new, size_t index) {
    const json_t *points = json_object_get(base, "points"),
                 *point = json_array_get(json_object_get(new, "points"), index), *other;
    if (json_array_size(points) == 1 && json_array_size(json_object_get(new, "points")) == 1)
        return json_array_get(points, 0);
    if (json_equal(json_object_get(json_array_get(points, index), "at"), json_object_get(point, "at")))
        return json_array_get(points, index);
    JSON_EACH (points, other) {
        if (json_equal(json_object_get(other, "at"), json_object_get(point, "at")))
            return other;
    }
    return nullptr;
}

/* The labels of the base's points that the new side does not have, or never launched. */
static json_t *missing_points(const json_t *base, const json_t *new) {
    json_t *labels = json_array();
    const json_t *point;
    JSON_EACH (json_object_get(base, "points"), point) {
        if (json_array_size(json_object_get(partner_of(new, base, point_index), "launches")) == 0)
            json_array_append(labels, json_object_get(point, "label"));
    }
    return labels;
}

static json_t *pair_json(const json_t *base, const json_t *point, const char *phase) {
    return json_pack("{s:s, s:[f, f], s:[f, f]}", "name", phase ? phase : "whole run", "seconds",
                     study_median(base, phase, "seconds"), study_median(point, phase, "seconds"), "peak_bytes",
                     study_median(base, phase, "peak_bytes"), study_median(point, phase, "peak_bytes"));
}

/* Lists the owners of both footprints, with the largest change first, and gives the change that none explains.
 */
static void add_owner_changes(const json_t *old, const json_t *new, json_t *row) {
    const json_t *before = json_object_get(old, "memory_owners"),
                 *after = json_object_get(new, "memory_owners"), *change;
    if (json_object_size(before) == 0 || json_object_size(after) == 0)
        return;
    json_t *changes = compare_members(before, after), *sizes = json_object();
    double unowned = json_number_at(json_object_get(new, "footprint"), "total") -
                     json_number_at(json_object_get(old, "footprint"), "total");
    JSON_EACH (changes, change) {
        const double bytes = json_number_at(change, "new") - json_number_at(change, "base");
        json_object_set_new(sizes, json_text_at(change, "name"), json_real(fabs(bytes)));
        unowned -= bytes;
    }
    for (const char *name; (name = json_largest(sizes)); json_object_del(sizes, name))
        json_array_append_new(json_list_at(row, "memory_owners"),
                              json_pack("{s:s, s:f, s:f}", "name", name, "base", json_number_at(before, name),
                                        "new", json_number_at(after, name)));
    json_object_set_new(row, "unowned_change", json_real(unowned));
    json_decref(sizes);
    json_decref(changes);
}

static json_t *judge_point(const json_t *base, const json_t *point, double alpha, json_t *findings,
                           TimeVerdict *worst) {
    static const char *const words[] = {
        [TIME_SAME] = "no change", [TIME_FASTER] = "faster",        [TIME_SLOWER_MACHINE] = "slower machine",
        [TIME_OPEN] = "open",      [TIME_UNKNOWN] = "inconclusive", [TIME_REGRESSION] = "regression"};
    const json_t *old = study_example(base), *new = study_example(point), *unused;
    rule_launches(base, point, findings);
    const TimeVerdict time = rule_time(base, point, alpha, findings);
    *worst = time > *worst ? time : *worst;
    json_t *row =
        json_pack("{s:s, s:s, s:[I, I], s:[]}", "label", json_text_at(point, "label"), "time", words[time],
                  "launches", (json_int_t)json_array_size(json_object_get(base, "launches")),
                  (json_int_t)json_array_size(json_object_get(point, "launches")), "phases");
    if (!old || !new)
        return row;
    rule_memory(base, point, findings);
    rule_result(base, point, findings);
    add_owner_changes(old, new, row);
    json_object_update_new(
        row, json_pack("{s:[O?, O?], s:[O?, O?], s:[f, f]}", "footprint", json_object_get(old, "footprint"),
                       json_object_get(new, "footprint"), "result", json_object_get(old, "result"),
                       json_object_get(new, "result"), "gflops", study_median(base, nullptr, "gflops"),
                       study_median(point, nullptr, "gflops")));
    json_array_append_new(json_object_get(row, "phases"), pair_json(base, point, nullptr));
    const char *name;
    json_object_foreach (json_object_get(new, "phases"), name, unused)
        json_array_append_new(json_object_get(row, "phases"), pair_json(base, point, name));
    return row;
}

static void note_stack_changes(const json_t *base, const json_t *point, json_t *report) {
    const json_t *old = study_example(base), *new = study_example(point);
    if (!old || !new || json_object_get(report, "stack_changes"))
        return;
    json_t *changes = compare_members(json_object_get(old, "software"), json_object_get(new, "software")),
           *machine = compare_members(json_object_get(old, "machine"), json_object_get(new, "machine"));
    json_array_extend(changes, machine);
    json_decref(machine);
    json_object_set_new(report, "stack_changes", changes);
}

json_t *compare_report(const json_t *base, const json_t *new, Text *error) {
    static const char *const verdicts[] = {
        [TIME_SAME] = "OK: no regression in time, memory or results",
        [TIME_FASTER] = "OK: faster, with no regression in memory or results",
        [TIME_SLOWER_MACHINE] =
            "OK: every phase is slower alike, which points to the machine and not the stack",
        [TIME_OPEN] = "INCONCLUSIVE: a phase may be slower; sweep again with a higher --repeat",
        [TIME_UNKNOWN] = "INCONCLUSIVE: nothing else regressed, but time needs more launches (--repeat 7)",
        [TIME_REGRESSION] = ""};
    json_t *report =
        json_pack("{s:i, s:s, s:s, s:[], s:[], s:[]}", "format", RECORD_FORMAT, "kind", "comparison", "title",
                  json_text_at(new, "title"), "findings", "points", "unmatched");
    const json_t *point;
    TimeVerdict worst = TIME_SAME;
    JSON_EACH (json_object_get(new, "points"), point) {
        const json_t *partner = partner_of(base, new, point_index);
        if (partner && refuse_unlike(partner, point, error))
            break;
        if (!partner) {
            json_array_append(json_object_get(report, "unmatched"), json_object_get(point, "label"));
            continue;
        }
        json_array_append_new(json_object_get(report, "points"),
                              judge_point(partner, point,
                                          TIME_ALPHA / (double)json_array_size(json_object_get(new, "points")),
                                          json_object_get(report, "findings"), &worst));
        note_stack_changes(partner, point, report);
    }
    if (!error->length && json_array_size(json_object_get(report, "points")) == 0)
        text_add(error, "the two sides are unlike cases: they have no point in common");
    if (error->length) {
        json_decref(report);
        return nullptr;
    }
    json_t *missing = missing_points(base, new);
    json_object_set_new(report, "missing", missing);
    char *lacking =
        text_format("INCONCLUSIVE: the new side lacks %s of the base, and nothing is known to have regressed",
                    text_count((double)json_array_size(missing), "point").s);
    study_conclude(
        report,
        json_text_at(json_object_get(json_array_get(json_object_get(new, "points"), 0), "deck"), "fail_on"),
        worst == TIME_UNKNOWN || worst == TIME_OPEN || json_array_size(missing) ? "inconclusive" : "ok",
        json_array_size(missing) ? lacking : verdicts[worst]);
    free(lacking);
    return report;
}
