#include "diag/record/manifest.h"

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static bool has(const json_t *object, const char *key) {
    return json_object_get(object, key) != nullptr;
}

static void read_settings(json_t *settings, Manifest *manifest) {
    const char *name;
    const json_t *setting;
    manifest->settings = text_calloc(json_object_size(settings), sizeof(Setting));
    json_object_foreach (settings, name, setting) {
        manifest->settings[manifest->setting_count++] =
            (Setting){.name = name,
                      .asked = json_text_at(setting, "asked"),
                      .source = json_text_at(setting, "source"),
                      .read = json_string_value(json_object_get(setting, "read")),
                      .foreign = has(setting, "foreign"),
                      .unknown = json_is_false(json_object_get(setting, "known")),
                      .closed = has(setting, "closed"),
                      .dynamic_rules_off = streq(json_text_at(setting, "dynamic_rules"), "0"),
                      .differs_on_ranks = has(setting, "differs_on_ranks"),
                      .missing_on_ranks = integer_at(setting, "missing_on_ranks")};
    }
}

static AgreedFailure read_failure(const json_t *json) {
    const json_t *failure = json_object_get(json, "failure");
    return (AgreedFailure){json_text_at(failure, "id"),
                           json_text_at(failure, "message"),
                           json_text_at(failure, "phase"),
                           json_text_at(failure, "call"),
                           integer_at(failure, "rank"),
                           has(failure, "step") ? integer_at(failure, "step")
                                                : integer_at(json_object_get(json, "result"), "steps") + 1};
}

Manifest manifest_of(const Record *record) {
    const json_t *json = record->manifest, *deck = json_object_get(json, "deck"),
                 *survey = json_object_get(json, "survey"), *differ = json_object_get(json, "digests_differ");
    Manifest manifest = {
        .format = integer_at(json, "format"),
        .ranks = integer_at(json, "ranks"),
        .finished = record_finished(record),
        .stopped_early = has(json, "stopped_by"),
        .cut_off = has(json, "cut_off"),
        .watched = record_watch(record) != nullptr,
        .has_replay = has(record_watch(record), "replay") || integer_at(json, "format") > 1,
        .is_replay = streq(json_text_at(deck, "workload"), "replay"),
        .workspace_given =
            json_number_at(deck, "lwork") + json_number_at(deck, "lrwork") + json_number_at(deck, "liwork") > 0,
        .verified = json_is_true(json_object_get(record_watch(record), "verify")),
        .workspace_queried = streq(json_text_at(deck, "workspace"), "queried"),
        .blas_kernel_forced =
            has(json_object_get(json_object_get(json, "stack"), "environment"), "OPENBLAS_CORETYPE"),
        .limits = {json_number_at(deck, "growth_threshold"), json_number_at(deck, "memory_limit"),
                   json_number_at(deck, "hang_timeout"), json_number_at(deck, "setup_threshold"),
                   json_number_at(deck, "slow_threshold"), json_text_at(deck, "fail_on")},
        .failure = read_failure(json),
        .ranks_differ = integer_at(differ, "across_ranks"),
        .steps_differ = integer_at(differ, "across_steps"),
        .reduction_shape = json_text_at(json_array_get(json_object_get(survey, "fingerprint"), 1), "shape")};
    read_settings(json_object_get(survey, "settings"), &manifest);
    return manifest;
}
