#include "app/search/tune/tune.h"

#include "app/deck/case_words.h"
#include "app/deck/tied_list.h"
#include "app/search/shrink.h"
#include "diag/base/statistics.h"
#include "diag/probe/phase.h"
#include "diag/study/study_rules.h"
#include "kernels/failure.h"

#include <math.h>

enum { CURE_LAUNCHES = 3, FLAKY_CURE_LAUNCHES = 12, FIRST_ROUNDS = 2, FINALISTS = 3, FINAL_ROUNDS = 7 };
static const double LEAST_GAIN = 0.03;

/* A watched program is tuned by its replay. */
int tune_prepare(Tuning *tuning, const Record *record, const json_t *report, const json_t *finding) {
    Search *search = &tuning->search;
    Text error = {};
    search_start(search, record, report, finding);
    pairs_remove(&search->best.keys, "time_limit");
    if (record_watch(record) || streq(json_text_at(json_object_get(report, "deck"), "workload"), "replay")) {
        TiedList *tied = tied_list_of_record(record);
        TRY(!tied);
        char *file = text_format("%s/" CASE_CALLS, search->folder);
        const Pairs keys = case_replay_keys(&search->best.keys, file);
        tied_list_move_files(tied, search->folder, &error);
        pairs_free(&search->best.keys);
        search->best.keys = keys;
        search->best.ranks = tied->list.ranks;
        search->best.calls = list_rewrite(&tied->list, &tied->ties, &(Rewrite){});
        tied_list_free(tied);
        free(file);
    }
    if (error.length)
        failure_set(BAD_INPUT, nullptr, "%s", error.data);
    text_free(&error);
    return failure.id[0] || variants_list(tuning, report);
}

static void add_sample(Sample *sample, double value) {
    sample->values = text_realloc(sample->values, (sample->count + 1) * sizeof *sample->values);
    sample->values[sample->count++] = value;
    statistics_sort(sample->values, sample->count);
}

static double seconds_of(const json_t *report) {
    return study_table_seconds(report) > 0 ? study_table_seconds(report) : json_number_at(report, "seconds");
}

static double sum_of_peaks(const json_t *report) {
    const json_t *rank;
    double bytes = 0;
    JSON_EACH (json_object_get(report, "by_rank"), rank) {
        bytes += json_number_at(rank, "peak_bytes");
    }
    return bytes;
}

static bool is_ignored(const json_t *report, const Variant *variant) {
    const json_t *finding;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        const char *name = json_text_at(finding, "setting");
        if (name[0] && variant->settings.count &&
            strstr(variant->settings.items[variant->settings.count - 1].name, name))
            return true;
    }
    return false;
}

static bool has_made_calls(const json_t *report) {
    const json_t *phase;
    JSON_EACH (json_object_get(report, "phases"), phase) {
        if (streq(json_text_at(phase, "name"), json_text_at(json_object_get(report, "deck"), "workload")))
            return true;
    }
    return false;
}

static void judge_launch(Tuning *tuning, Variant *variant, const json_t *report, bool shows) {
    const json_t *result = json_object_get(report, "result");
    const bool completed = json_text_at(report, "summary")[0] && !json_object_get(report, "stopped_by");
    if (completed) {
        add_sample(&variant->seconds, seconds_of(report));
        add_sample(&variant->bytes, sum_of_peaks(report));
    }
    if (completed && variant == tuning->variants && !tuning->result)
        tuning->result = json_deep_copy(result);
    if (!has_made_calls(report) || is_ignored(report, variant))
        variant->state = UNAVAILABLE;
    else if (shows)
        variant->state = SHOWS_FAULT;
    else if (!streq(json_text_at(report, "status"), "ok"))
        variant->state = FAILS;
    else
        variant->state = result_that_differs(tuning->result, result) ? CHANGES_ANSWER : WORKS;
}

/* False if time has run out, and nothing is known. */
static bool launch(Tuning *tuning, Variant *variant) {
    Search *search = &tuning->search;
    Candidate candidate = candidate_copy(&search->best);
    PAIRS_EACH (&variant->settings, setting)
        pairs_set(&candidate.settings, "", setting->name, "%s", setting->value);
    PAIRS_EACH (&variant->keys, key)
        pairs_set(&candidate.keys, "", key->name, "%s", key->value);
    const double start = phase_clock();
    bool shows = false;
    json_t *report = search_is_over(search) ? nullptr : search_measure(search, &candidate, &shows);
    const bool in_time = !search_is_over(search);
    if (in_time)
        judge_launch(tuning, variant, report, shows);
    /* A case that died says nothing of how long it needs. */
    if (variant == tuning->variants && variant->seconds.count)
        search->showing.seconds = fmax(search->showing.seconds, phase_clock() - start);
    json_decref(report);
    candidate_free(&candidate);
    return in_time;
}

static void print_progress(const Tuning *tuning, const Variant *variant) {
    static const char *const words[] = {
        [UNTRIED] = "untried", [WORKS] = "passes",           [SHOWS_FAULT] = "shows",  [UNAVAILABLE] = "absent",
        [FAILS] = "other",     [CHANGES_ANSWER] = "differs", [SUPERFLUOUS] = "skipped"};
    char *text = variant_text(variant);
    printf("%3zu/%zu  %-7s %s\n", (size_t)(variant - tuning->variants), tuning->count - 1,
           words[variant->state], text[0] ? text : variant->kind.s);
    fflush(stdout);
    free(text);
}

/* Returns how many launches must pass before a fault that comes and goes counts as cured; 0 if it does not
 * show. */
static int launches_for_a_cure(Tuning *tuning) {
    int shown = 0, launches = 0;
    for (; launches < (shown == launches ? CURE_LAUNCHES : 2 * SHRINK_FLAKY_TRIES) &&
           launch(tuning, tuning->variants);
         launches++)
        shown += tuning->variants->state == SHOWS_FAULT;
    if (shown > 0)
        tuning->variants->state = SHOWS_FAULT;
    return shown == 0                                                      ? 0
           : shown < launches || tuning->search.wanted.sign == SIGN_GROWTH ? FLAKY_CURE_LAUNCHES
                                                                           : CURE_LAUNCHES;
}

static void find_cures(Tuning *tuning) {
    const int needed = launches_for_a_cure(tuning);
    print_progress(tuning, tuning->variants);
    for (Variant *variant = tuning->variants + 1; needed && variant < tuning->variants + tuning->count;
         variant++) {
        for (const Variant *cure = tuning->variants + 1; cure < variant; cure++)
            if (cure->wins && variant_includes(variant, cure))
                variant->state = SUPERFLUOUS;
        int passes = 0;
        while (variant->state <= WORKS && passes < needed && launch(tuning, variant))
            passes += variant->state == WORKS;
        variant->wins = passes == needed;
        if (variant->state == WORKS && !variant->wins)
            variant->state = UNTRIED;
        if (variant->state != UNTRIED)
            print_progress(tuning, variant);
    }
}

double variant_figure(const Variant *variant, Goal goal) {
    const Sample *sample = goal == GOAL_MEMORY ? &variant->bytes : &variant->seconds;
    return statistics_median(sample->values, sample->count);
}

static bool gains(const Tuning *tuning, const Variant *variant, double least) {
    return variant->state == WORKS &&
           variant_figure(variant, tuning->goal) < (1 - least) * variant_figure(tuning->variants, tuning->goal);
}

/* The best that has not been chosen, or NULL. */
static Variant *best_gain(const Tuning *tuning, const bool *chosen) {
    Variant *best = nullptr;
    for (Variant *variant = tuning->variants + 1; variant < tuning->variants + tuning->count; variant++)
        if (!chosen[variant - tuning->variants] && gains(tuning, variant, LEAST_GAIN / 2) &&
            (!best || variant_figure(variant, tuning->goal) < variant_figure(best, tuning->goal)))
            best = variant;
    return best;
}

static bool merge(Pairs *all, const Pairs *part) {
    const Pair *last = part->count ? &part->items[part->count - 1] : nullptr;
    if (last && pairs_get(all, last->name))
        return false;
    PAIRS_EACH (part, pair)
        pairs_set(all, "", pair->name, "%s", pair->value);
    return true;
}

/* The best few go on, and so does the best value of every setting that gained, together. */
static void choose_finalists(Tuning *tuning) {
    bool *chosen = text_calloc(tuning->count, sizeof *chosen);
    Pairs settings = {}, keys = {};
    int count = 0, merged = 0;
    for (Variant *best; (best = best_gain(tuning, chosen)); count++) {
        chosen[best - tuning->variants] = true;
        best->is_finalist = count < FINALISTS;
        merged += best->keys.count ? merge(&keys, &best->keys) : merge(&settings, &best->settings);
    }
    free(chosen);
    tuning->variants->is_finalist = count > 0;
    if (merged < 2) {
        pairs_free(&settings);
        pairs_free(&keys);
        return;
    }
    *variant_add(tuning, "") = (Variant){phrase_of("together"), settings, keys, .is_finalist = true};
}

/* Rounds spread a slow spell of the machine over all. The finalists' first figures chose them, and so are
 * dropped. */
static void rank_variants(Tuning *tuning) {
    for (int round = 0; round < FIRST_ROUNDS; round++)
        for (Variant *variant = tuning->variants;
             variant < tuning->variants + tuning->count && tuning->variants->state <= WORKS; variant++)
            if (variant->state <= WORKS && launch(tuning, variant) && round == 0)
                print_progress(tuning, variant);
    if (tuning->variants->state != WORKS || search_is_over(&tuning->search))
        return;
    choose_finalists(tuning);
    Variant *const base = tuning->variants, *const end = base + tuning->count;
    for (int round = 0; round < FINAL_ROUNDS; round++)
        for (Variant *variant = base; variant < end; variant++) {
            if (variant->is_finalist && round == 0)
                variant->seconds.count = variant->bytes.count = 0;
            if (variant->is_finalist && variant->state <= WORKS)
                launch(tuning, variant);
        }
    for (Variant *variant = base + 1; variant < end; variant++) {
        const Sample *own = tuning->goal == GOAL_TIME ? &variant->seconds : &variant->bytes,
                     *usual = tuning->goal == GOAL_TIME ? &base->seconds : &base->bytes;
        variant->wins = variant->is_finalist && own->count > 0 && gains(tuning, variant, LEAST_GAIN) &&
                        statistics_p_higher(own->values, own->count, usual->values, usual->count) <=
                            TIME_ALPHA / (FINALISTS + 1);
    }
}

void tune_run(Tuning *tuning) {
    if (tuning->goal == GOAL_CURE)
        find_cures(tuning);
    else
        rank_variants(tuning);
}

void tune_free(Tuning *tuning) {
    for (Variant *variant = tuning->variants; variant < tuning->variants + tuning->count; variant++) {
        pairs_free(&variant->settings);
        pairs_free(&variant->keys);
        free(variant->seconds.values);
        free(variant->bytes.values);
    }
    free(tuning->variants);
    json_decref(tuning->result);
    search_free(&tuning->search);
}
