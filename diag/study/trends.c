#include "diag/study/trends.h"

#include "diag/base/statistics.h"
#include "diag/study/studies.h"
#include "diag/study/study_rules.h"

#include <math.h>

enum { DRIFT_NIGHTS = 7 };

/* NAN where the night has none. */
static double value_at(const json_t *summaries, size_t night, const char *label, const char *key) {
    const json_t *value = json_object_get(
        json_object_get(json_object_get(json_array_get(summaries, night), "points"), label), key);
    return value ? json_number_value(value) : NAN;
}

static const json_t *software_at(const json_t *summaries, size_t night) {
    return json_object_get(json_array_get(summaries, night), "software");
}

/* A night was bad if it failed with this finding, or if its figure is nearer to the newest night's than to the
 * baseline's. On the newest night's changed stack, a quarter of the way is enough. One that passed on another
 * stack was not. */
static bool was_bad(const History *history, const json_t *summaries, size_t night, const json_t *finding,
                    const char *key) {
    const char *label = json_text_at(finding, "point"),
               *verdict =
                   json_string_value(json_array_get(json_object_get(history->report, "verdicts"), night));
    const size_t last = json_array_size(summaries) - 1;
    const double good = value_at(summaries, history->baseline, label, key),
                 way = (value_at(summaries, night, label, key) - good) /
                       (value_at(summaries, last, label, key) - good);
    const bool on_new_stack =
        json_equal(software_at(summaries, night), software_at(summaries, last)) &&
        !json_equal(software_at(summaries, night), software_at(summaries, history->baseline));
    if (starts_with(verdict, "OK") && !json_equal(software_at(summaries, night), software_at(summaries, last)))
        return false;
    return way > (on_new_stack ? 0.25 : 0.5) || (way > 0 && strstr(verdict, json_text_at(finding, "id")));
}

/* The first bad night starts an unbroken run of them. A night that lacks the figure breaks nothing. */
void trends_date_finding(const History *history, const json_t *summaries, json_t *finding) {
    const char *id = json_text_at(finding, "id"), *label = json_text_at(finding, "point");
    const char *key = streq(id, "time-regression")     ? "seconds"
                      : streq(id, "memory-regression") ? "peak_bytes"
                      : streq(id, "result-changed")    ? "energy"
                                                       : nullptr;
    if (!key)
        return;
    size_t first = json_array_size(summaries) - 1;
    size_t before = first - 1;
    for (; before > history->baseline; before--) {
        if (was_bad(history, summaries, before, finding, key))
            first = before;
        else if (!isnan(value_at(summaries, before, label, key)))
            break;
    }
    json_t *changes = compare_members(software_at(summaries, before), software_at(summaries, first));
    Text text = {};
    text_add(&text, "%s The first bad night was %s; %s", json_text_at(finding, "message"),
             night_name(history, first),
             json_array_size(changes) ? "what changed then:" : "nothing in the stack changed then");
    const json_t *change;
    JSON_EACH (changes, change) {
        text_add(&text, "%s %s from '%s' to '%s'", change_index ? "," : "", json_text_at(change, "name"),
                 json_text_at(change, "base"), json_text_at(change, "new"));
    }
    json_object_update_new(finding, json_pack("{s:s+, s:s, s:o}", "message", text.data, ".", "first_bad_night",
                                              night_name(history, first), "stack_changes", changes));
    text_free(&text);
}

/* Work done in the time of a run at the night's calibrated speed, so that an ageing machine is no drift. */
static size_t drift_sample(const json_t *summaries, size_t from, const char *label,
                           double values[DRIFT_NIGHTS]) {
    size_t count = 0;
    for (size_t night = from; night < from + DRIFT_NIGHTS; night++) {
        const double gflops = value_at(summaries, night, label, "gflops");
        values[count] = value_at(summaries, night, label, "seconds") * (gflops > 0 ? gflops : 1);
        count += isnan(values[count]) ? 0 : 1;
    }
    statistics_sort(values, count);
    return count;
}

/* A slowdown of all phases together passes for a slow machine on any one night, but not when it lasts a week.
 */
static void look_for_drift(const History *history, const json_t *summaries, const char *label,
                           json_t *findings) {
    const size_t nights = json_array_size(summaries);
    const json_t *finding;
    JSON_EACH (findings, finding) {
        if (streq(json_text_at(finding, "id"), "time-regression") &&
            streq(json_text_at(finding, "point"), label))
            return;
    }
    if (nights < history->baseline + 2 * DRIFT_NIGHTS)
        return;
    double early[DRIFT_NIGHTS], late[DRIFT_NIGHTS];
    const size_t m = drift_sample(summaries, history->baseline, label, early),
                 n = drift_sample(summaries, nights - DRIFT_NIGHTS, label, late);
    const double p = statistics_p_higher(early, m, late, n),
                 change = statistics_median(late, n) / statistics_median(early, m) - 1;
    if (p > TIME_ALPHA / 10 || !(change >= LEAST_TIME_EFFECT))
        return;
    json_t *added = study_finding_add(
        findings,
        (StudyFinding){
            "time-regression",
            .next = "Look at the trend in the HTML report; accept a new baseline if the change is expected."},
        "At %s, time has drifted: the last %d nights are %.1f%% slower than the first %d from the baseline on "
        "(p = %.2g).",
        label, DRIFT_NIGHTS, 100 * change, DRIFT_NIGHTS, p);
    json_object_update_new(added,
                           json_pack("{s:s, s:f, s:b}", "point", label, "change", change, "drift", true));
}

/* The nights whose stack differs from that of the last night before them that ran the case. */
static json_t *stack_marks(const History *history, const json_t *summaries) {
    json_t *marks = json_array();
    const json_t *before = nullptr;
    for (size_t night = 0; night < json_array_size(summaries); night++) {
        const json_t *software = software_at(summaries, night);
        if (before && software && !json_equal(before, software))
            json_array_append_new(marks, json_pack("{s:s, s:o}", "night", night_name(history, night), "changes",
                                                   compare_members(before, software)));
        before = software ? software : before;
    }
    return marks;
}

void trends_add(const History *history, const json_t *summaries, const char *name, json_t *findings) {
    static const char *const keys[] = {"seconds", "least_seconds", "most_seconds", "peak_bytes", "efficiency"};
    const size_t nights = json_array_size(summaries);
    const char *label;
    const json_t *unused;
    json_object_set_new(json_object_get(history->report, "stack_marks"), name, stack_marks(history, summaries));
    json_object_foreach (json_object_get(json_array_get(summaries, nights - 1), "points"), label, unused) {
        json_t *trend = json_pack("{s:s, s:s}", "case", name, "label", label);
        for (size_t key = 0; key < sizeof keys / sizeof *keys; key++)
            for (size_t night = 0; night < nights; night++)
                json_array_append_new(json_list_at(trend, keys[key]),
                                      number_json(value_at(summaries, night, label, keys[key])));
        json_array_append_new(json_object_get(history->report, "trends"), trend);
        look_for_drift(history, summaries, label, findings);
    }
}
