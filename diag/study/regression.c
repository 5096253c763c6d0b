/* memory-regression and result-changed. Both quantities repeat closely, so one launch a side is enough. */
#include "diag/study/study_rules.h"

#include <math.h>

bool memory_rose(double before, double after) {
    return before > 0 && after - before >= fmax(0.03 * before, 512 * 1024.0);
}

void rule_memory(const json_t *base, const json_t *point, json_t *findings) {
    const double before = study_median(base, nullptr, "peak_bytes"),
                 after = study_median(point, nullptr, "peak_bytes");
    if (!memory_rose(before, after))
        return;
    const json_t *launch = study_example(point), *unused;
    const char *name, *phase = nullptr;
    /* Memory that stays shows in every later phase, so the phases' first calls are compared, in order. */
    json_object_foreach (json_object_get(launch, "phases"), name, unused) {
        if (!phase && study_is_leaf(launch, name) &&
            study_median(point, name, "first_peak_bytes") - study_median(base, name, "first_peak_bytes") >=
                0.6 * (after - before))
            phase = name;
    }
    const StudyFinding finding = {"memory-regression", phase,
                                  .next = "In the report of compare, the footprint says whose memory it is."};
    json_t *added = study_finding_add(
        findings, finding, "At %s, the fullest rank's peak went from %s to %s (%+.1f%%)%s%s.",
        json_text_at(point, "label"), text_bytes(before).s, text_bytes(after).s, 100 * (after / before - 1),
        phase ? "; most of that is first seen in " : "", phase ? phase : "");
    json_object_update_new(
        added, json_pack("{s:O, s:f}", "point", json_object_get(point, "label"), "change", after / before - 1));
}

/* The first of these that the workload has decides: an SCF's band energy is less exact than its energy. */
const char *result_that_differs(const json_t *expected, const json_t *result) {
    static const char *const names[] = {"energy", "band_energy", "highest_eigenvalue", "truncation_error",
                                        nullptr};
    const char *const *name = names;
    while (*name && !json_object_get(expected, *name))
        name++;
    if (!*name)
        return nullptr;
    const double before = json_number_at(expected, *name);
    return fabs(json_number_at(result, *name) - before) <= 1e-8 + 1e-11 * fabs(before) ? nullptr : *name;
}

void rule_result(const json_t *base, const json_t *point, json_t *findings) {
    const json_t *expected = json_object_get(study_example(base), "result"), *launch;
    JSON_EACH (json_object_get(point, "launches"), launch) {
        const char *name = study_completed(launch)
                               ? result_that_differs(expected, json_object_get(launch, "result"))
                               : nullptr;
        if (!name)
            continue;
        const double before = json_number_at(expected, name),
                     after = json_number_at(json_object_get(launch, "result"), name);
        const StudyFinding finding = {
            "result-changed",
            .next =
                "Both sides passed their own checks, so first make sure that the input files are the same."};
        json_object_set(study_finding_add(findings, finding, "At %s, the %s went from %.10f to %.10f.",
                                          json_text_at(point, "label"), name, before, after),
                        "point", json_object_get(point, "label"));
        return;
    }
}
