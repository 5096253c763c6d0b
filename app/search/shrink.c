/* A case is {"keys", "settings", "ranks", "nodes"}. Faults come and go with exact sizes, so ranks and n are
 * searched together, from the smallest up, and not by halving one at a time. */
#include "app/search/shrink.h"

#include "app/deck/case_words.h"
#include "app/search/launch.h"
#include "app/search/points.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"

#include <math.h>

enum { CONFIRMATIONS = 2, FLAKY_TRIES = 3 };

typedef struct {
    const ShrinkTask *task;
    json_t *best, *passing; /* passing: the cases one change away from the best that did not show the finding */
    json_t *tried;
    char *record;
    int64_t recorded;                /* trials that left a record */
    int64_t trials, tries, n, steps; /* tries for each case; n and steps as the best one resolved them */
} Search;

static json_t *describe(const json_t *candidate) {
    Text text = {};
    const char *name;
    const json_t *value;
    text_add(&text, "%s", text_count(json_number_at(candidate, "ranks"), "rank").s);
    if (json_number_at(candidate, "nodes") > 1)
        text_add(&text, " on %.0f nodes", json_number_at(candidate, "nodes"));
    text_add(&text, ":");
    for (int part = 0; part < 2; part++)
        json_object_foreach (json_object_get(candidate, part ? "settings" : "keys"), name, value) {
            if (json_is_string(value) && !streq(name, "hang_timeout"))
                text_add(&text, " %s=%s", name, streq(name, "LD_PRELOAD") ? "..." : json_string_value(value));
        }
    json_t *words = json_string(text.data);
    text_free(&text);
    return words;
}

static bool shows_finding(const json_t *wanted, const json_t *report) {
    const char *where = json_object_get(wanted, "routine") ? "routine" : "call";
    const json_t *finding;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        if (streq(json_text_at(finding, "id"), json_text_at(wanted, "id")) &&
            streq(json_text_at(finding, "setting"), json_text_at(wanted, "setting")) &&
            (!json_text_at(wanted, where)[0] ||
             streq(json_text_at(finding, where), json_text_at(wanted, where))))
            return true;
    }
    return false;
}

static bool out_of_time(const Search *s) {
    return launch_interrupted() || phase_clock() > s->task->deadline;
}

/* Settings are many and long, so only one that this trial leaves out is named. */
static void print_trial(const Search *s, const json_t *candidate, const char *outcome) {
    json_t *bare = json_copy((json_t *)candidate), *value;
    json_object_del(bare, "settings");
    json_t *words = describe(bare);
    printf("%3lld  %-6s %s", (long long)s->trials, outcome, json_string_value(words));
    const char *name;
    json_object_foreach (json_object_get(candidate, "settings"), name, value) {
        if (!json_equal(value, json_object_get(json_object_get(s->best, "settings"), name)))
            printf(", without %s", name);
    }
    putchar('\n');
    json_decref(words);
    json_decref(bare);
}

/* One launch. If the finding shows, its record becomes the best. */
static bool launch_once(Search *s, const json_t *candidate, const Launch *launch, const char *words) {
    char *folder = text_format("%s/%lld", s->task->folder, (long long)++s->trials);
    json_t *report = launch_run(launch, folder);
    const bool shows = shows_finding(s->task->finding, report),
               passes = streq(json_text_at(report, "status"), "ok");
    print_trial(s, candidate, shows ? "shows" : passes ? "passes" : report ? "other" : "lost");
    s->recorded += report != nullptr;
    if (shows) {
        free(s->record);
        s->record = text_format("%s", folder);
        s->n = (int64_t)json_number_at(json_object_get(report, "deck"), "n");
        s->steps = (int64_t)json_number_at(json_object_get(report, "result"), "steps") +
                   !json_text_at(report, "summary")[0];
    } else if (passes && candidate != s->best) {
        json_object_set_new(s->passing, words, json_true());
    }
    json_decref(report);
    free(folder);
    return shows;
}

static bool attempt(Search *s, const json_t *candidate, int64_t tries) {
    json_t *words = json_array(), *text = describe(candidate), *value;
    const char *name;
    json_object_foreach (json_object_get(candidate, "keys"), name, value)
        json_array_append_new(words, json_sprintf("%s=%s", name, json_string_value(value)));
    const double ranks = json_number_at(candidate, "ranks");
    const Launch launch = {s->task->launcher,
                           nullptr,
                           (int64_t)ranks,
                           (int64_t)ceil(ranks / json_number_at(candidate, "nodes")),
                           json_object_get(candidate, "settings"),
                           words,
                           120,
                           s->task->deadline};
    bool shows = false;
    const bool fresh = !json_object_get(s->tried, json_string_value(text)) || candidate == s->best;
    if (fresh && !points_check(words, launch.ranks))
        for (int64_t i = 0; i < tries && !shows && !out_of_time(s); i++)
            shows = launch_once(s, candidate, &launch, json_string_value(text));
    failure_clear();
    json_object_set_new(s->tried, json_string_value(text), json_true());
    json_decref(text);
    json_decref(words);
    return shows;
}

/* Takes the candidate over, and keeps it if it shows the finding. */
static bool consider(Search *s, json_t *candidate) {
    const bool shows = !json_equal(candidate, s->best) && attempt(s, candidate, s->tries);
    if (shows)
        json_object_clear(s->passing);
    json_decref(shows ? s->best : candidate);
    s->best = shows ? candidate : s->best;
    return shows;
}

/* The best case with a key set, or removed if `value` is NULL. */
static json_t *with_key(const Search *s, const char *key, json_t *value) {
    json_t *candidate = json_deep_copy(s->best);
    if (value)
        json_object_set_new(json_object_get(candidate, "keys"), key, value);
    else
        json_object_del(json_object_get(candidate, "keys"), key);
    return candidate;
}

static json_t *number_text(int64_t number) {
    return json_sprintf("%lld", (long long)number);
}

static bool simpler_workload(Search *s) {
    const json_t *given = json_object_get(s->best, "keys");
    const bool setup = streq(json_text_at(s->task->finding, "id"), "slow-setup");
    if (setup ? streq(json_text_at(given, "workload"), "setup")
              : !streq(json_text_at(given, "workload"), "scf"))
        return false;
    json_t *candidate = with_key(s, "workload", json_string(setup ? "setup" : "eigen")),
           *keys_given = json_object_get(candidate, "keys");
    json_object_set_new(keys_given, "n", number_text(s->n));
    json_object_set_new(keys_given, "steps", number_text(s->steps));
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->workloads && !in_word_list(key->workloads, json_text_at(keys_given, "workload")))
            json_object_del(keys_given, key->name);
    return consider(s, candidate);
}

static bool sized_by_n(const json_t *given) {
    const char *workload = json_text_at(given, "workload");
    return !json_text_at(given, "geometry")[0] && !json_text_at(given, "matrix")[0] &&
           (in_word_list("scf eigen linear halo", workload) ||
            streq(json_text_at(given, "operation"), "gemr2d"));
}

static bool smaller_job(Search *s) {
    const int64_t ranks = (int64_t)json_number_at(s->best, "ranks"),
                  nodes = (int64_t)json_number_at(s->best, "nodes"), order = s->n;
    const bool sized = sized_by_n(json_object_get(s->best, "keys"));
    /* The reduction fingerprint, which proves such a setting ignored, needs four ranks. */
    const int64_t fewest =
        strcasestr(json_text_at(s->task->finding, "setting"), "allreduce") && ranks >= 4 ? 4 : 1;
    for (int64_t r = fewest;; r = 2 * r < ranks ? 2 * r : ranks) {
        for (int64_t spread = 1; spread <= nodes && spread <= r;
             spread = spread == 1 || spread == nodes ? spread + 1 : nodes)
            for (int64_t n = sized && order > 2 ? 2 : order;; n = 2 * n < order ? 2 * n : order) {
                json_t *candidate = sized ? with_key(s, "n", number_text(n)) : json_deep_copy(s->best);
                json_object_update_new(
                    candidate, json_pack("{s:I, s:I}", "ranks", (json_int_t)r, "nodes", (json_int_t)spread));
                if (r < ranks)
                    json_object_del(json_object_get(candidate, "keys"), "grid");
                if (consider(s, candidate))
                    return true;
                if (n == order)
                    break;
            }
        if (r >= ranks)
            return false;
    }
}

/* Bisects a count down to `low`, which is taken not to show the finding. */
static void lower_count(Search *s, const char *key, int64_t low, int64_t high, int64_t close_enough) {
    while (high - low > close_enough && !out_of_time(s)) {
        const int64_t middle = (low + high) / 2;
        if (consider(s, with_key(s, key, number_text(middle))))
            high = middle;
        else
            low = middle;
    }
}

static bool fewer_words(Search *s, const char *part) {
    json_t *names = json_copy(json_object_get(s->best, part)), *value;
    const char *name;
    bool changed = false;
    json_object_foreach (names, name, value) {
        if (json_is_null(value) || in_word_list("workload n steps hang_timeout operation", name) ||
            strstr(name, "_threshold"))
            continue;
        json_t *candidate = json_deep_copy(s->best);
        if (streq(part, "keys"))
            json_object_del(json_object_get(candidate, part), name);
        else
            json_object_set_new(json_object_get(candidate, part), name, json_null());
        if (streq(name, "geometry") || streq(name, "matrix"))
            json_object_set_new(json_object_get(candidate, "keys"), "n", number_text(s->n));
        changed |= consider(s, candidate);
    }
    json_decref(names);
    return changed;
}

static json_t *original_case(const ShrinkTask *task) {
    json_t *given = case_keys(task->report), *value;
    const json_t *deck = json_object_get(task->report, "deck");
    const char *name;
    json_object_foreach (given, name, value) {
        if (key_find(name) && key_find(name)->type == KEY_PATH && json_string_length(value) &&
            json_string_value(value)[0] != '/')
            json_object_set_new(given, name, json_sprintf("%s/%s", task->directory, json_string_value(value)));
    }
    json_object_set_new(given, "workload", json_string(json_text_at(deck, "workload")));
    /* Small cases need little patience, and some will hang. A slow call must still be able to end. */
    double patience = 2 + 3 * json_number_at(task->finding, "seconds") + json_number_at(deck, "n") / 500;
    JSON_EACH (json_object_get(task->report, "phases"), value) {
        if (streq(json_text_at(value, "name"), "mpi_init"))
            patience += 3 * json_number_at(json_object_get(value, "seconds"), "max");
    }
    if (json_number_at(deck, "hang_timeout") == 0 || patience < json_number_at(deck, "hang_timeout"))
        json_object_set_new(given, "hang_timeout", json_sprintf("%.0f", patience));
    return json_pack("{s:o, s:o, s:I, s:I}", "keys", given, "settings", case_settings(task->report), "ranks",
                     (json_int_t)case_ranks(task->report), "nodes",
                     (json_int_t)(strstr(task->launcher, "{ppn}") || strstr(task->launcher, "{nodes}")
                                      ? fmax((double)json_array_size(json_object_get(task->report, "nodes")), 1)
                                      : 1));
}

static void shrink_all(Search *s) {
    /* Growth shows only over many steps, so it keeps twice the least that showed it. */
    if (streq(json_text_at(s->task->finding, "id"), "memory-growth")) {
        const int64_t before = s->steps;
        lower_count(s, "steps", 0, s->steps, 1 + s->steps / 8);
        if (s->steps < before)
            consider(s, with_key(s, "steps", number_text(2 * s->steps < before ? 2 * s->steps : before)));
    } else if (!consider(s, with_key(s, "steps", number_text(1)))) {
        lower_count(s, "steps", 1, s->steps, 1 + s->steps / 8);
    }
    simpler_workload(s);
    smaller_job(s);
    fewer_words(s, "settings");
    if (fewer_words(s, "keys"))
        smaller_job(s);
    if (sized_by_n(json_object_get(s->best, "keys")))
        lower_count(s, "n", s->n / 2, s->n, 1 + s->n / 64);
    if (json_object_size(s->passing) == 0)
        fewer_words(s, "keys");
}

json_t *shrink_search(const ShrinkTask *task, bool *started) {
    Search s = {task, original_case(task), json_object(), json_object(), .tries = 1};
    json_t *outcome = nullptr;
    if (attempt(&s, s.best, FLAKY_TRIES)) {
        /* A fault that does not show every time gets several tries at each case. */
        s.tries = s.trials > 1 || !attempt(&s, s.best, 1) ? FLAKY_TRIES : 1;
        shrink_all(&s);
        const bool cut_short = out_of_time(&s);
        int shown = 1;
        for (int i = 0; i < CONFIRMATIONS; i++)
            shown += attempt(&s, s.best, 1);
        outcome = json_pack(
            "{s:s, s:O, s:o, s:[], s:I, s:o, s:b}", "record", s.record, "keys", json_object_get(s.best, "keys"),
            "case", describe(s.best), "passing", "trials", (json_int_t)s.trials, "confirmed",
            json_sprintf("%d of %d", shown, cut_short ? 1 : 1 + CONFIRMATIONS), "out_of_time", cut_short);
        const char *words;
        const json_t *unused;
        json_object_foreach (s.passing, words, unused)
            json_array_insert_new(json_object_get(outcome, "passing"), 0, json_string(words));
    }
    *started = s.recorded > 0 || s.trials == 0;
    free(s.record);
    json_decref(s.tried);
    json_decref(s.passing);
    json_decref(s.best);
    return outcome;
}
