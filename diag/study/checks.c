#include "diag/study/checks.h"

#include "diag/study/studies.h"

#include <math.h>

bool check_energy_is_wrong(const json_t *report) {
    const json_t *result = json_object_get(report, "result");
    return json_is_true(json_object_get(result, "converged")) &&
           !(fabs(json_number_at(result, "energy") - CHECK_ENERGY) < 1e-6);
}

json_t *check_read(const char *folder, Text *error) {
    json_t *check = record_read_json(folder, CHECK_MANIFEST, error);
    if (!check ||
        (streq(json_text_at(check, "kind"), "check") && json_is_array(json_object_get(check, "findings")) &&
         json_is_array(json_object_get(check, "points"))))
        return check;
    text_add(error, "%s/" CHECK_MANIFEST " is damaged: it lacks its kind, findings or points", folder);
    json_decref(check);
    return nullptr;
}

static const json_t *item_with(const json_t *items, const char *name, const char *value) {
    const json_t *item;
    JSON_EACH (items, item) {
        if (streq(json_text_at(item, name), value))
            break;
    }
    return item;
}

/* Whether a check came as far as the case with which another had met this fault. */
static bool has_tried(const json_t *check, const json_t *other, const json_t *fault) {
    const json_t *area = item_with(json_object_get(check, "points"), "label", json_text_at(fault, "point"));
    if (json_number_at(fault, "index") < 0)
        return json_number_at(area, "tried") >=
               json_number_at(
                   item_with(json_object_get(other, "points"), "label", json_text_at(fault, "point")), "tried");
    return json_equal(json_object_get(check, "seed"), json_object_get(other, "seed")) &&
           json_number_at(json_object_get(area, "reached"),
                          phrase_of("%.0f", json_number_at(fault, "launch_ranks")).s) >
               json_number_at(fault, "index");
}

json_t *check_compare(const json_t *base, const json_t *new) {
    json_t *report =
        json_pack("{s:i, s:s, s:s, s:[], s:[], s:[], s:[], s:O, s:o}", "format", RECORD_FORMAT, "kind",
                  "check comparison", "title", json_text_at(new, "title"), "findings", "stayed", "went",
                  "not_tried", "points", json_object_get(new, "points"), "stack_changes",
                  compare_members(json_object_get(base, "software"), json_object_get(new, "software")));
    json_t *fault;
    JSON_EACH (json_object_get(new, "findings"), fault) {
        if (!json_text_at(fault, "key")[0])
            continue;
        json_t *copy = json_copy(fault);
        json_object_set_new(copy, "tried_in_base", json_boolean(has_tried(base, new, fault)));
        json_array_append_new(json_object_get(report, item_with(json_object_get(base, "findings"), "key",
                                                                json_text_at(fault, "key"))
                                                          ? "stayed"
                                                          : "findings"),
                              copy);
    }
    JSON_EACH (json_object_get(base, "findings"), fault) {
        if (json_text_at(fault, "key")[0] &&
            !item_with(json_object_get(new, "findings"), "key", json_text_at(fault, "key")))
            json_array_append(json_object_get(report, has_tried(new, base, fault) ? "went" : "not_tried"),
                              fault);
    }
    const bool whole = json_is_true(json_object_get(new, "finished"));
    const size_t came = json_array_size(json_object_get(report, "findings"));
    study_conclude(report, nullptr, whole ? "ok" : "inconclusive",
                   whole ? "OK: no fault that the base lacks"
                         : "INCONCLUSIVE: the new check has not come to its end");
    if (came)
        json_object_set_new(
            report, "verdict",
            json_sprintf("FAILED: %s that the base lacks", text_count((double)came, "fault").s));
    return report;
}
