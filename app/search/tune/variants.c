/* What is worth trying on a case. */
#include "app/search/tune/tune.h"
#include "app/workloads/catalogue.h"

enum { BEARS_ON_ALL = 1, IN_ITS_LIBRARY, BEARS_ON_CALL };

Variant *variant_add(Tuning *tuning, const char *kind) {
    RESERVE(tuning->variants, tuning->room, tuning->count + 1);
    tuning->variants[tuning->count] = (Variant){phrase_of("%s", kind)};
    return &tuning->variants[tuning->count++];
}

char *variant_text(const Variant *variant) {
    char *settings = settings_text(&variant->settings), *keys = settings_text(&variant->keys);
    char *text = text_format("%s%s%s", settings, settings[0] && keys[0] ? " " : "", keys);
    free(settings);
    free(keys);
    return text;
}

static double seconds_in(const json_t *report, const char *routine) {
    const json_t *row;
    JSON_EACH (json_object_get(report, "routines"), row) {
        if (streq(json_text_at(row, "name"), routine))
            return json_number_at(row, "seconds");
    }
    return -1;
}

static bool calls_library(const json_t *report) {
    const json_t *row;
    JSON_EACH (json_object_get(report, "routines"), row) {
        if (json_text_at(row, "name")[0] == 'p' || starts_with(json_text_at(row, "name"), "elpa_"))
            return true;
    }
    return false;
}

/* 0 for a setting that cannot matter. An algorithm can change a run's time only as much as its calls took, and
 * hardly changes its memory. */
static int priority_of(const Tuning *tuning, const json_t *report, const Remedy *remedy) {
    const Symptom *wanted = &tuning->search.wanted;
    const bool is_kernel = streq(remedy->kind.s, "kernel"), in_mpi = starts_with(wanted->call.s, "MPI_");
    if (is_kernel && (!calls_library(report) || tuning->goal == GOAL_MEMORY))
        return 0;
    if (streq(remedy->calls, "*"))
        return tuning->goal == GOAL_CURE && is_kernel != in_mpi ? IN_ITS_LIBRARY : BEARS_ON_ALL;
    if (tuning->goal == GOAL_CURE)
        return in_word_list(remedy->calls, wanted->call.s) ? BEARS_ON_CALL
                                                           : seconds_in(report, remedy->calls) >= 0;
    const double all = json_number_at(report, "seconds") * json_number_at(report, "ranks");
    return tuning->goal == GOAL_TIME && seconds_in(report, remedy->calls) >= 0.03 * all ? BEARS_ON_CALL : 0;
}

static bool is_in_effect(const Pairs *settings, const Pairs *present) {
    PAIRS_EACH (settings, setting)
        if (!pairs_get(present, setting->name) || !streq(pairs_get(present, setting->name), setting->value))
            return false;
    return true;
}

static void add_key(Tuning *tuning, const json_t *deck, const char *key, Phrase value) {
    const json_t *present = json_object_get(deck, key);
    if (!streq(json_is_string(present) ? json_string_value(present)
                                       : phrase_of("%.0f", json_number_value(present)).s,
               value.s))
        pairs_set(&variant_add(tuning, key)->keys, "", key, "%s", value.s);
}

/* Those that the case refuses are passed over later. */
static void add_keys(Tuning *tuning, const json_t *report) {
    static const char *const solvers[] = {"evd", "evr", "evx", "elpa1", "elpa2", "warm"};
    const json_t *deck = json_object_get(report, "deck");
    const char *workload = json_text_at(deck, "workload");
    const int64_t ranks = tuning->search.best.ranks;
    for (int block = 16; block <= 128 && in_word_list("scf eigen linear", workload); block *= 2)
        add_key(tuning, deck, "block", phrase_of("%d", block));
    for (int64_t rows = 1; rows <= ranks && in_word_list("scf eigen linear halo", workload); rows++)
        if (ranks % rows == 0 && 16 * rows * rows >= ranks && rows * rows <= 4 * ranks)
            add_key(tuning, deck, "grid", phrase_of("%lldx%lld", (long long)rows, (long long)(ranks / rows)));
    for (size_t i = 0; i < sizeof solvers / sizeof *solvers && in_word_list("scf eigen", workload); i++)
        add_key(tuning, deck, "solver", phrase_of("%s", solvers[i]));
}

/* A setting alone goes before those that add to it. */
int variants_list(Tuning *tuning, const json_t *report) {
    const json_t *stack = json_object_get(report, "stack");
    char *names = text_format("%s %s", json_text_at(json_object_get(stack, "mpi"), "name"),
                              json_text_at(json_object_get(stack, "blas"), "name"));
    Remedies remedies = {};
    const int status = remedies_read(names, &remedies);
    variant_add(tuning, "as it is");
    for (int priority = BEARS_ON_CALL; priority > 0; priority--)
        for (const Remedy *remedy = remedies.items; remedy < remedies.items + remedies.count; remedy++) {
            int own = priority_of(tuning, report, remedy);
            for (const Remedy *other = remedies.items; own > 0 && other < remedies.items + remedies.count;
                 other++)
                if (other != remedy && is_in_effect(&remedy->settings, &other->settings) &&
                    priority_of(tuning, report, other) > own)
                    own = priority_of(tuning, report, other);
            if (own == priority && !is_in_effect(&remedy->settings, &tuning->search.settings))
                variant_add(tuning, remedy->kind.s)->settings = pairs_copy(&remedy->settings);
        }
    if (tuning->goal != GOAL_CURE && !tuning->search.best.calls)
        add_keys(tuning, report);
    remedies_free(&remedies);
    free(names);
    return status;
}

bool variant_includes(const Variant *variant, const Variant *other) {
    return is_in_effect(&other->settings, &variant->settings);
}
