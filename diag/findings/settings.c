/* setting-ignored. A value that reads back proves nothing: a verdict needs a known gate or the fingerprint. */
#include "diag/findings/findings.h"

#include <strings.h>

/* The shape of the reduction that each forced allreduce algorithm must give. */
static const struct {
    const char *name, *values, *shape;
} algorithms[] = {
    {"coll_tuned_allreduce_algorithm", "1 basic_linear", "chain"},
    {"coll_tuned_allreduce_algorithm", "3 recursive_doubling 6 rabenseifner", "tree"},
    {"coll_tuned_allreduce_algorithm", "4 ring 5 segmented_ring", "ring"},
    {"I_MPI_ADJUST_ALLREDUCE", "1 2", "tree"},
    {"I_MPI_ADJUST_ALLREDUCE", "8", "ring"},
};

static json_t *verdict(const char *state, const char *reason, const char *next) {
    return json_pack("{s:s, s:o, s:s*}", "state", state, "reason", text_json(reason), "next", next);
}

/* NULL where it is not known. */
static const char *expected_shape(const char *name, const char *asked) {
    for (size_t i = 0; i < sizeof algorithms / sizeof algorithms[0]; i++)
        if (streq(algorithms[i].name, name) && in_word_list(algorithms[i].values, asked))
            return algorithms[i].shape;
    return NULL;
}

/* The large message decides: libraries may leave a forced algorithm for a small one. */
static json_t *judge_by_fingerprint(const char *expected, const json_t *survey) {
    const char *shape = json_text_at(json_array_get(json_object_get(survey, "fingerprint"), 1), "shape");
    if (!expected)
        return verdict("undetermined", "no gate or fingerprint is known for it", NULL);
    if (!shape[0] || streq(shape, "unknown"))
        return verdict("undetermined", "the reduction fingerprint needs 4 ranks or more", NULL);
    char reason[160];
    snprintf(reason, sizeof reason, "the algorithm adds in a %s, and the fingerprint shows a %s", expected,
             shape);
    if (!streq(shape, expected))
        return verdict("overridden", reason,
                       "Look for another collective component or a rules file that takes precedence.");
    if (streq(shape, "tree"))
        return verdict("undetermined", "the fingerprint fits, but the default algorithms add in a tree too",
                       NULL);
    return verdict("in effect", reason, NULL);
}

static json_t *judge_by_gate(const char *name, const json_t *setting, const json_t *settings) {
    const bool forces = strstr(name, "_algorithm") || streq(name, "coll_tuned_dynamic_rules_filename");
    if (forces && streq(json_text_at(setting, "dynamic_rules"), "0") &&
        !in_word_list("0 ignore", json_text_at(setting, "asked")))
        return verdict("gated off", "Open MPI uses it only with coll_tuned_use_dynamic_rules, which is off",
                       "Add --mca coll_tuned_use_dynamic_rules 1.");
    if (in_word_list("I_MPI_ADJUST_ALLREDUCE I_MPI_ADJUST_GATHERV", name) &&
        streq(json_text_at(json_object_get(settings, "I_MPI_CBWR"), "asked"), "2"))
        return verdict(
            "gated off", "under I_MPI_CBWR=2 Intel MPI chooses this algorithm itself",
            "Choose between the forced algorithm and I_MPI_CBWR; compare the reduction fingerprints of both.");
    return NULL;
}

static json_t *judge(const char *name, const json_t *setting, const json_t *survey) {
    const char *asked = json_text_at(setting, "asked");
    if (json_object_get(setting, "differs_on_ranks") && !json_object_get(setting, "missing_on_ranks"))
        return verdict("undetermined", "its value differs between ranks", NULL);
    if (json_object_get(setting, "foreign"))
        return verdict("unknown", "it belongs to another MPI library",
                       "Remove it, or use this library's own setting.");
    if (json_is_false(json_object_get(setting, "known")))
        return verdict("unknown", "the library has no variable of that name",
                       "Check the name against ompi_info --all or mpivars.");
    if (json_object_get(setting, "missing_on_ranks")) {
        char reason[100];
        snprintf(reason, sizeof reason, "it did not reach %.0f of the ranks",
                 json_number_at(setting, "missing_on_ranks"));
        return verdict("partial", reason, "Have the launcher export it: mpirun -x NAME, or srun --export=ALL.");
    }
    if (json_object_get(setting, "closed"))
        return verdict("undetermined",
                       "Open MPI has no open component of that name: it was not selected, or is not installed",
                       NULL);
    /* OpenBLAS reports what it does, not what it was told. */
    if (starts_with(name, "OPENBLAS_") && json_object_get(setting, "read"))
        return strcasecmp(asked, json_text_at(setting, "read")) == 0
                   ? verdict("in effect", "OpenBLAS reports it in use", NULL)
                   : verdict("overridden", "OpenBLAS reports another value in use",
                             "OpenBLAS takes no more threads than the rank's binding allows, and only kernels "
                             "that it was built with.");
    json_t *found = judge_by_gate(name, setting, json_object_get(survey, "settings"));
    return found ? found : judge_by_fingerprint(expected_shape(name, asked), survey);
}

json_t *findings_judge_settings(const Record *record) {
    const json_t *survey = json_object_get(record->manifest, "survey");
    json_t *judged = json_array(), *setting;
    const char *name;
    json_object_foreach (json_object_get(survey, "settings"), name, setting) {
        json_t *row =
            json_pack("{s:s, s:s, s:O?, s:s}", "name", name, "asked", json_text_at(setting, "asked"), "read",
                      json_object_get(setting, "read"), "source", json_text_at(setting, "source"));
        json_object_update_new(row, judge(name, setting, survey));
        json_array_append_new(judged, row);
    }
    return judged;
}

void rule_settings(const Summary *summary, json_t *findings) {
    json_t *judged = findings_judge_settings(summary->record), *row;
    JSON_EACH (judged, row) {
        if (!json_object_get(row, "next"))
            continue;
        const char *read = json_text_at(row, "read");
        json_t *finding = finding_add(findings, (Finding){"setting-ignored", .next = json_text_at(row, "next")},
                                      "%s=%s (from %s%s%s) is not in effect: %s.", json_text_at(row, "name"),
                                      json_text_at(row, "asked"), json_text_at(row, "source"),
                                      read[0] ? "; reads back as " : "", read, json_text_at(row, "reason"));
        json_object_set(finding, "setting", json_object_get(row, "name"));
        json_object_set(finding, "state", json_object_get(row, "state"));
        const char *shape = expected_shape(json_text_at(row, "name"), json_text_at(row, "asked"));
        if (shape && !streq(shape, "tree")) /* a tree would not tell it from the default */
            json_object_set_new(finding, "expected_shape", json_string(shape));
    }
    json_decref(judged);
}
