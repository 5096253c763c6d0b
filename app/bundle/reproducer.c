#include "app/bundle/reproducer.h"

#include "app/deck/case_words.h"
#include "diag/report/report.h"
#include "kernels/failure.h"

/* Some libraries leak in only half of all launches. */
enum { REPEATED_LAUNCHES = 16 };

static bool more_workspace_passes(const json_t *shrink) {
    const json_t *passing;
    JSON_EACH (json_object_get(shrink, "passing"), passing) {
        if (json_is_string(passing) && strstr(json_string_value(passing), SHRINK_MORE_WORKSPACE))
            return true;
    }
    return false;
}

static Repro write_repro(const TiedList *tied, const json_t *report, const json_t *finding,
                         const Reproducer *reproducer) {
    const json_t *shrink = json_object_get(report, "shrink");
    if (json_is_true(json_object_get(shrink, "list_passes")) && symptom_of(finding).sign != SIGN_NONE)
        return (Repro){.reason = phrase_of("the same calls on generated data do not show it")};
    if (streq(json_text_at(finding, "source"), WATCH_APPLICATION))
        return (Repro){.reason = phrase_of("the growth is the program's own")};
    return repro_write(&(ReproCase){
        tied, symptom_of(finding), !streq(json_text_at(finding, "resource"), "allocated"),
        json_number_at(json_object_get(report, "result"), "steps"), json_number_at(report, "seconds"),
        json_number_at(json_object_get(report, "deck"), "setup_threshold"), more_workspace_passes(shrink),
        reproducer->settings.count > 0 || reproducer->placement.count > 1});
}

/* The list as it may leave the site, or NULL. */
static TiedList *public_list(const Record *record, bool with_inputs, const char *folder, Reproducer *reproducer,
                             Text *error) {
    TiedList *logged = tied_list_of_record(record), *tied = nullptr;
    reproducer->lacks_matrices = logged && !with_inputs && tied_list_has_files(logged);
    if (logged && (!with_inputs || tied_list_move_files(logged, folder, error)))
        tied = tied_list_rewritten(logged, &(Rewrite){.generated = !with_inputs});
    tied_list_free(logged);
    failure_clear();
    return tied;
}

Reproducer reproducer_make(const Record *record, const char *finding_id, bool with_inputs, const char *folder,
                           Text *error) {
    json_t *report = report_build(record);
    const json_t *finding = case_finding(report, finding_id), *shrink = json_object_get(report, "shrink");
    const char *workload = json_text_at(json_object_get(report, "deck"), "workload");
    const Symptom symptom = symptom_of(finding);
    const bool varies =
        symptom.sign == SIGN_GROWTH || json_number_at(shrink, "shown") < json_number_at(shrink, "launches");
    Reproducer reproducer = {.repro.reason = phrase_of("the record has no whole list of calls"),
                             .finding = symptom.id,
                             .runs_deck = workload[0] && !record_watch(record),
                             .ranks = (int64_t)json_number_at(report, "ranks"),
                             .placement = case_placement(record),
                             .threads = record->rank_count ? record->ranks[0].head->node.blas_threads : 1,
                             .launches = varies ? REPEATED_LAUNCHES : 1,
                             .settings = case_settings(report)};
    reproducer.lacks_preload = pairs_get(&reproducer.settings, "LD_PRELOAD") != nullptr;
    pairs_remove(&reproducer.settings, "LD_PRELOAD");
    TiedList *tied = public_list(record, with_inputs, folder, &reproducer, error);
    if (tied && !error->length) {
        reproducer.has_list =
            record_write_file(folder, CASE_CALLS, tied->source.text.data, tied->source.text.length, error);
        reproducer.is_proved = streq(workload, "replay") && !reproducer.lacks_matrices;
        reproducer.calls_at_fault = repro_calls_at_fault(tied, &symptom);
        reproducer.repro = write_repro(tied, report, finding, &reproducer);
    }
    tied_list_free(tied);
    json_decref(report);
    return reproducer;
}

void reproducer_clear_settings(Reproducer *reproducer, const json_t *exported) {
    Pairs cleared = case_settings(exported), kept = {};
    PAIRS_EACH (&reproducer->settings, setting) {
        const char *value = pairs_get(&cleared, setting->name);
        if (value && streq(value, setting->value))
            pairs_set(&kept, "", setting->name, "%s", value);
    }
    reproducer->lacks_settings = kept.count < reproducer->settings.count;
    pairs_free(&reproducer->settings);
    pairs_free(&cleared);
    reproducer->settings = kept;
}

void reproducer_free(Reproducer *reproducer) {
    free(reproducer->repro.source);
    free(reproducer->calls_at_fault);
    numbers_free(&reproducer->placement);
    pairs_free(&reproducer->settings);
}
