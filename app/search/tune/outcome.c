/* tune.json, which is its report too (docs/report.md). */
#include "app/search/tune/tune.h"

static json_t *pairs_json(const Pairs *pairs) {
    json_t *object = json_object();
    PAIRS_EACH (pairs, pair)
        json_object_set_new(object, pair->name, text_json(pair->value));
    return object;
}

/* A figure that is not known is null, and so is its change. */
static void add_figure(const Tuning *tuning, const Variant *variant, Goal goal, json_t *row) {
    const double own = variant_figure(variant, goal), usual = variant_figure(tuning->variants, goal);
    json_object_set_new(row, goal == GOAL_TIME ? "seconds" : "bytes", own > 0 ? json_real(own) : json_null());
    json_object_set_new(row, goal == GOAL_TIME ? "time_change" : "memory_change",
                        own > 0 && usual > 0 ? json_real(own / usual - 1) : json_null());
}

static json_t *variant_json(const Tuning *tuning, const Variant *variant) {
    static const char *const states[] = {[UNTRIED] = "untried",
                                         [WORKS] = "passes",
                                         [SHOWS_FAULT] = "shows the fault",
                                         [UNAVAILABLE] = "not available",
                                         [FAILS] = "fails in another way",
                                         [CHANGES_ANSWER] = "changes the answer",
                                         [SUPERFLUOUS] = "adds to a cure"};
    char *text = variant_text(variant);
    json_t *row = json_pack("{s:o, s:o, s:s, s:o, s:o, s:I}", "label",
                            text_json(text[0] ? text : variant->kind.s), "kind", text_json(variant->kind.s),
                            "state", states[variant->state], "settings", pairs_json(&variant->settings), "keys",
                            pairs_json(&variant->keys), "launches", (json_int_t)variant->seconds.count);
    add_figure(tuning, variant, GOAL_TIME, row);
    add_figure(tuning, variant, GOAL_MEMORY, row);
    free(text);
    return row;
}

static void insert_in_order(json_t *rows, json_t *row, const char *figure) {
    size_t place = 0;
    while (place < json_array_size(rows) &&
           json_number_at(json_array_get(rows, place), figure) <= json_number_at(row, figure))
        place++;
    json_array_insert_new(rows, place, row);
}

static json_t *verdict_of(const Tuning *tuning, const json_t *cures, double tried, double untried) {
    const char *id = tuning->search.wanted.id.s, *better = tuning->goal == GOAL_TIME ? "faster" : "leaner";
    const json_t *best = json_array_get(cures, 0);
    const Phrase settings = text_count(tried, "setting");
    if (tuning->search.recorded == 0)
        return json_string("INCONCLUSIVE: the case did not start; check --launcher");
    if (tuning->goal == GOAL_CURE && tuning->variants->state != SHOWS_FAULT)
        return json_sprintf("INCONCLUSIVE: the case did not show %s again", id);
    if (tuning->goal != GOAL_CURE && tuning->variants->state != WORKS)
        return json_string("INCONCLUSIVE: the case does not end well as it is, so look for a cure first");
    if (best && tuning->goal == GOAL_CURE)
        return json_sprintf("CURED: %s is gone under %zu of the %s tried", id, json_array_size(cures),
                            settings.s);
    if (best)
        return json_sprintf(
            "OK: the best of %s takes %.0f%% less %s", settings.s,
            -100 * json_number_at(best, tuning->goal == GOAL_TIME ? "time_change" : "memory_change"),
            tuning->goal == GOAL_TIME ? "time" : "memory");
    if (untried > 0 || search_is_over(&tuning->search))
        return json_sprintf("INCONCLUSIVE: time ran out, with nothing found among %s", settings.s);
    return tuning->goal == GOAL_CURE ? json_sprintf("NO CURE: none of %s made %s go", settings.s, id)
                                     : json_sprintf("OK: none of %s is measurably %s", settings.s, better);
}

json_t *tune_outcome(const Tuning *tuning, const json_t *report) {
    static const char *const goals[] = {[GOAL_CURE] = "cure", [GOAL_TIME] = "time", [GOAL_MEMORY] = "memory"};
    json_t *cures = json_array(), *rows = json_array();
    double tried = 0, untried = 0;
    for (const Variant *variant = tuning->variants; variant < tuning->variants + tuning->count; variant++) {
        json_array_append_new(rows, variant_json(tuning, variant));
        if (variant->wins)
            insert_in_order(cures, variant_json(tuning, variant),
                            tuning->goal == GOAL_MEMORY ? "bytes" : "seconds");
        untried += variant->state == UNTRIED;
        tried += variant > tuning->variants && variant->state != UNTRIED && variant->state != UNAVAILABLE &&
                 variant->state != SUPERFLUOUS;
    }
    json_t *verdict = verdict_of(tuning, cures, tried, untried);
    const char *words = json_string_value(verdict), *status = starts_with(words, "INCONCLUSIVE")
                                                                  ? "inconclusive"
                                                              : starts_with(words, "NO CURE") ? "failed"
                                                                                              : "ok";
    return json_pack("{s:i, s:s, s:s, s:o, s:s, s:s, s:s, s:s, s:[], s:o, s:o}", "format", RECORD_FORMAT,
                     "kind", "tune", "status", status, "verdict", verdict, "title",
                     json_text_at(report, "title"), "goal", goals[tuning->goal], "finding",
                     tuning->search.wanted.id.s, "call", symptom_outermost(&tuning->search.wanted), "findings",
                     "cures", cures, "points", rows);
}
