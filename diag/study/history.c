/* A nightly history: nights/NIGHT/CASE is a sweep, and the file `baseline` names the accepted night. Only the
 * newest night and the baseline are read whole; the others give their summaries. */
#include "diag/base/statistics.h"
#include "diag/stack/stack.h"
#include "diag/study/checks.h"
#include "diag/study/studies.h"
#include "diag/study/study_rules.h"

#include <dirent.h>
#include <math.h>

enum { DRIFT_NIGHTS = 7 };

typedef struct {
    const char *folder;
    json_t *nights; /* names, oldest first */
    size_t baseline;
    json_t *report;
    bool accepted; /* else the newest night stands in for the baseline */
} History;

static int visible_folder(const struct dirent *entry) {
    return entry->d_name[0] != '.' && entry->d_type != DT_REG;
}

static json_t *folders_in(const char *path) {
    struct dirent **entries = nullptr;
    json_t *names = json_array();
    for (int i = 0, count = scandir(path, &entries, visible_folder, versionsort); i < count; i++) {
        json_array_append_new(names, json_string(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static const char *night_name(const History *history, size_t night) {
    return json_string_value(json_array_get(history->nights, night));
}

static json_t *read_case(const History *history, size_t night, const char *name, bool whole) {
    char *path = text_format("%s/%s/%s/%s", history->folder, HISTORY_NIGHTS, night_name(history, night), name);
    Text ignored = {};
    json_t *json = whole ? study_read_sweep(path, &ignored) : record_read_json(path, SWEEP_SUMMARY, &ignored);
    json_t *point, *launch;
    JSON_EACH (json_object_get(json, "points"), point) {
        JSON_EACH (json_object_get(point, "launches"), launch) {
            char *run =
                text_format("%s/%s", path, json_text_at(launch, "run")); /* ready for shrink or bundle */
            json_object_set_new(launch, "run", text_json(run));
            free(run);
        }
    }
    text_free(&ignored);
    free(path);
    return json;
}

/* NAN where the night has none. */
static double value_at(const json_t *summaries, size_t night, const char *label, const char *key) {
    const json_t *value = json_object_get(
        json_object_get(json_object_get(json_array_get(summaries, night), "points"), label), key);
    return value ? json_number_value(value) : NAN;
}

/* The start of the unbroken run of nights that are nearer to the newest than to the baseline. */
static void date_finding(const History *history, const json_t *summaries, json_t *finding) {
    const char *id = json_text_at(finding, "id"), *label = json_text_at(finding, "point");
    const char *key = streq(id, "time-regression")     ? "seconds"
                      : streq(id, "memory-regression") ? "peak_bytes"
                      : streq(id, "result-changed")    ? "energy"
                                                       : nullptr;
    if (!key)
        return;
    size_t first = json_array_size(summaries) - 1;
    const double good = value_at(summaries, history->baseline, label, key),
                 bad = value_at(summaries, first, label, key);
    size_t before = first - 1;
    for (; before > history->baseline && !(fabs(value_at(summaries, before, label, key) - good) <=
                                           fabs(value_at(summaries, before, label, key) - bad));
         before--)
        first = isnan(value_at(summaries, before, label, key)) ? first : before;
    json_t *changes = compare_members(json_object_get(json_array_get(summaries, before), "software"),
                                      json_object_get(json_array_get(summaries, first), "software"));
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

static void add_trends(const History *history, const json_t *summaries, const char *name, json_t *findings) {
    const size_t nights = json_array_size(summaries);
    const char *label;
    const json_t *unused;
    json_object_foreach (json_object_get(json_array_get(summaries, nights - 1), "points"), label, unused) {
        json_t *trend =
            json_pack("{s:s, s:s, s:[], s:[]}", "case", name, "label", label, "seconds", "peak_bytes");
        for (size_t night = 0; night < nights; night++) {
            json_array_append_new(json_object_get(trend, "seconds"),
                                  number_json(value_at(summaries, night, label, "seconds")));
            json_array_append_new(json_object_get(trend, "peak_bytes"),
                                  number_json(value_at(summaries, night, label, "peak_bytes")));
        }
        json_array_append_new(json_object_get(history->report, "trends"), trend);
        look_for_drift(history, summaries, label, findings);
    }
}

/* A case with nothing to stand against is judged as a sweep. Returns whether the outcome is conclusive. */
static bool judge_case(const History *history, const char *name) {
    const size_t last = json_array_size(history->nights) - 1;
    json_t *new = read_case(history, last, name, true),
           *base = history->baseline < last ? read_case(history, history->baseline, name, true) : nullptr;
    Text error = {};
    json_t *outcome = base && new ? compare_report(base, new, &error) : nullptr, *own = sweep_report(new),
           *summaries = json_array(), *finding;
    json_t *findings = json_deep_copy(json_object_get(outcome ? outcome : own, "findings"));
    for (size_t night = 0; night <= last; night++) {
        json_t *summary = read_case(history, night, name, false);
        json_array_append_new(summaries, summary ? summary : json_null());
    }
    add_trends(history, summaries, name, findings);
    JSON_EACH (findings, finding) {
        date_finding(history, summaries, finding);
        json_object_update_new(finding,
                               json_pack("{s:s, s:o}", "case", name, "message",
                                         json_sprintf("%s: %s", name, json_text_at(finding, "message"))));
    }
    json_array_extend(json_object_get(history->report, "findings"), findings);
    const bool compared = outcome || (history->baseline == last && history->accepted);
    const char *status = !compared || !new ? "inconclusive" : json_text_at(outcome ? outcome : own, "status");
    json_array_append_new(json_object_get(history->report, "points"),
                          json_pack("{s:s, s:s, s:s}", "label", name, "status", status, "verdict",
                                    !compared && history->accepted
                                        ? error.length ? error.data : "the baseline lacks this case"
                                        : json_text_at(outcome ? outcome : own, "verdict")));
    const bool conclusive = streq(status, "ok") || streq(status, "failed");
    json_t *const made[] = {new, base, outcome, own, summaries, findings};
    for (size_t i = 0; i < sizeof made / sizeof(json_t *); i++)
        json_decref(made[i]);
    text_free(&error);
    return conclusive;
}

static json_t *read_check(const History *history, size_t night, const char *name) {
    char *path = text_format("%s/%s/%s/%s", history->folder, HISTORY_NIGHTS, night_name(history, night), name);
    Text ignored = {};
    json_t *check = check_read(path, &ignored);
    text_free(&ignored);
    free(path);
    return check;
}

/* The faults that the baseline has too were accepted with it. */
static bool judge_check(const History *history, const char *name, json_t *new) {
    const size_t last = json_array_size(history->nights) - 1;
    json_t *base = history->accepted ? read_check(history, history->baseline, name) : nullptr;
    json_t *outcome = base ? check_compare(base, new) : nullptr, *finding;
    JSON_EACH (json_object_get(outcome, "findings"), finding) {
        json_array_append(json_object_get(history->report, "findings"), finding);
        json_object_update_new(
            finding,
            json_pack("{s:s, s:o}", "case", name, "message",
                      json_sprintf("%s: %s The baseline lacks this fault, and its record is " HISTORY_NIGHTS
                                   "/%s/%s/%s.",
                                   name, json_text_at(finding, "message"), night_name(history, last), name,
                                   json_text_at(finding, "record"))));
    }
    const char *status = outcome ? json_text_at(outcome, "status") : "inconclusive";
    const bool conclusive = !streq(status, "inconclusive");
    json_array_append_new(json_object_get(history->report, "points"),
                          json_pack("{s:s, s:s, s:s}", "label", name, "status", status, "verdict",
                                    outcome             ? json_text_at(outcome, "verdict")
                                    : history->accepted ? "the baseline lacks this case"
                                                        : json_text_at(new, "verdict")));
    json_decref(outcome);
    json_decref(base);
    json_decref(new);
    return conclusive;
}

/* Returns whether the newest night ran every case of the baseline. */
static bool note_dropped_cases(const History *history, const char *nights, const char *newest) {
    char *path = text_format("%s/%s", nights, night_name(history, history->baseline));
    json_t *cases = folders_in(path), *name;
    bool all = true;
    JSON_EACH (cases, name) {
        if (folder_has(newest, json_string_value(name)))
            continue;
        json_array_append_new(json_object_get(history->report, "points"),
                              json_pack("{s:O, s:s, s:s}", "label", name, "status", "inconclusive", "verdict",
                                        "the baseline has this case, and the night did not run it"));
        all = false;
    }
    json_decref(cases);
    free(path);
    return all;
}

json_t *history_report(const char *folder, Text *error) {
    char accepted[256], *path = text_format("%s/%s", folder, HISTORY_NIGHTS);
    stack_read_file(folder, "/baseline", accepted, sizeof accepted);
    accepted[strcspn(accepted, "\r\n")] = '\0';
    History history = {folder, folders_in(path), 0, nullptr};
    const size_t nights = json_array_size(history.nights);
    while (history.baseline < nights && !streq(night_name(&history, history.baseline), accepted))
        history.baseline++;
    if (nights == 0 || (accepted[0] && history.baseline == nights)) {
        text_add(error, nights ? "%s lacks the baseline night %s" : "%s holds no night%s", path,
                 nights ? accepted : "");
        json_decref(history.nights);
        free(path);
        return nullptr;
    }
    const bool has_baseline = history.baseline < nights;
    history.accepted = has_baseline;
    history.baseline -= !has_baseline;
    history.report = json_pack(
        "{s:i, s:s, s:o, s:o, s:s?, s:[], s:[], s:[]}", "format", RECORD_FORMAT, "kind", "history", "title",
        json_sprintf("night %s, the newest of %zu", night_name(&history, nights - 1), nights), "nights",
        history.nights, "baseline", has_baseline ? accepted : nullptr, "findings", "points", "trends");
    char *newest = text_format("%s/%s", path, night_name(&history, nights - 1));
    json_t *cases = folders_in(newest), *name;
    bool conclusive = has_baseline;
    JSON_EACH (cases, name) {
        json_t *check = read_check(&history, nights - 1, json_string_value(name));
        conclusive &= check ? judge_check(&history, json_string_value(name), check)
                            : judge_case(&history, json_string_value(name));
    }
    conclusive &= note_dropped_cases(&history, path, newest);
    study_conclude(history.report, nullptr, conclusive ? "ok" : "inconclusive",
                   conclusive     ? "OK: no regression against the baseline"
                   : has_baseline ? "INCONCLUSIVE: not every case could be judged"
                                  : "INCONCLUSIVE: no baseline has been accepted yet (nightly --accept)");
    json_decref(cases);
    free(newest);
    free(path);
    return history.report;
}
