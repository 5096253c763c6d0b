/* A nightly history: nights/NIGHT/CASE is a sweep, and the file `baseline` names the accepted night. Only the
 * newest night and the baseline are read whole; the others give their summaries. */
#include "diag/stack/stack.h"
#include "diag/study/checks.h"
#include "diag/study/studies.h"
#include "diag/study/trends.h"

#include <dirent.h>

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
    if (json_object_get(outcome, "stack_changes") &&
        !json_array_size(json_object_get(history->report, "stack_changes")))
        json_object_set(history->report, "stack_changes", json_object_get(outcome, "stack_changes"));
    trends_add(history, summaries, name, findings);
    JSON_EACH (findings, finding) {
        trends_date_finding(history, summaries, finding);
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

/* What each night said when it was the newest, or "". */
static json_t *stored_verdicts(const History *history) {
    json_t *verdicts = json_array();
    for (size_t night = 0; night < json_array_size(history->nights); night++) {
        char verdict[256],
            *path = text_format("%s/" HISTORY_NIGHTS "/%s", history->folder, night_name(history, night));
        stack_read_file(path, "/" NIGHT_VERDICT, verdict, sizeof verdict);
        verdict[strcspn(verdict, "\r\n")] = '\0';
        json_array_append_new(verdicts, text_json(verdict));
        free(path);
    }
    return verdicts;
}

json_t *history_report(const char *folder, const char *last_night, Text *error) {
    char accepted[256], *path = text_format("%s/%s", folder, HISTORY_NIGHTS);
    stack_read_file(folder, "/baseline", accepted, sizeof accepted);
    accepted[strcspn(accepted, "\r\n")] = '\0';
    History history = {folder, folders_in(path), 0, nullptr};
    for (size_t end; last_night && (end = json_array_size(history.nights)) > 0 &&
                     !streq(night_name(&history, end - 1), last_night);) {
        if (streq(night_name(&history, end - 1), accepted))
            accepted[0] = '\0';
        json_array_remove(history.nights, end - 1);
    }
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
    history.report =
        json_pack("{s:i, s:s, s:o, s:o, s:s?, s:[], s:[], s:[], s:{}, s:o}", "format", RECORD_FORMAT, "kind",
                  "history", "title",
                  json_sprintf("night %s, %s %zu", night_name(&history, nights - 1),
                               last_night ? "number" : "the newest of", nights),
                  "nights", history.nights, "baseline", has_baseline ? accepted : nullptr, "findings", "points",
                  "trends", "stack_marks", "verdicts", stored_verdicts(&history));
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
