#include "app/search/trial.h"

#include "app/deck/case_words.h"
#include "app/deck/tied_list.h"
#include "app/search/points.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"

#include <math.h>

typedef enum { TRIAL_LOST, TRIAL_OTHER, TRIAL_PASSES, TRIAL_SHOWS } Verdict;

Candidate candidate_copy(const Candidate *candidate) {
    Candidate copy = *candidate;
    copy.keys = pairs_copy(&candidate->keys);
    copy.settings = pairs_copy(&candidate->settings);
    copy.calls = candidate->calls ? text_format("%s", candidate->calls) : nullptr;
    return copy;
}

void candidate_free(Candidate *candidate) {
    pairs_free(&candidate->keys);
    pairs_free(&candidate->settings);
    free(candidate->calls);
}

/* Settings are many and long, so they are left out. */
char *candidate_text(const Candidate *candidate) {
    Text text = {};
    text_add(&text, "%s", text_count((double)candidate->ranks, "rank").s);
    if (candidate->nodes > 1)
        text_add(&text, " on %lld nodes", (long long)candidate->nodes);
    text_add(&text, ":%s%s", candidate->calls ? " " : "", candidate->calls ? candidate->about.s : "");
    PAIRS_EACH (&candidate->keys, key)
        if (!candidate->calls && !streq(key->name, "hang_timeout"))
            text_add(&text, " %s=%s", key->name, key->value);
    return text.data;
}

/* Small cases need little patience, and some will hang. A slow call must still be able to end. */
static void shorten_patience(const json_t *report, const Symptom *symptom, Pairs *given) {
    const json_t *deck = json_object_get(report, "deck"), *phase;
    double patience = 2 + 3 * symptom->seconds + json_number_at(deck, "n") / 500;
    JSON_EACH (json_object_get(report, "phases"), phase) {
        if (streq(json_text_at(phase, "name"), "mpi_init"))
            patience += 3 * json_number_at(json_object_get(phase, "seconds"), "max");
    }
    if (json_number_at(deck, "hang_timeout") == 0 || patience < json_number_at(deck, "hang_timeout"))
        pairs_set(given, "", "hang_timeout", "%.0f", patience);
}

static Candidate original_case(const Search *search, const Record *record, const json_t *report) {
    Numbers placement = case_placement(record);
    const bool places = strstr(search->launcher, "{ppn}") || strstr(search->launcher, "{nodes}");
    Candidate original = {case_keys(report), pairs_copy(&search->settings), case_ranks(report),
                          places && placement.count ? (int64_t)placement.count : 1};
    numbers_free(&placement);
    for (const Key *key = keys; key < keys + key_count; key++) {
        const char *path = key->type == KEY_PATH ? pairs_get(&original.keys, key->name) : nullptr;
        char *whole = path && path[0] ? case_input_path(record->manifest, path) : nullptr;
        if (whole)
            pairs_set(&original.keys, "", key->name, "%s", whole);
        free(whole);
    }
    pairs_set(&original.keys, "", "workload", "%s", json_text_at(json_object_get(report, "deck"), "workload"));
    shorten_patience(report, &search->wanted, &original.keys);
    return original;
}

void search_start(Search *search, const Record *record, const json_t *report, const json_t *finding) {
    search->wanted = symptom_of(finding);
    search->settings = case_settings(report);
    search->best = original_case(search, record, report);
    search->tries = 1;
}

const char *search_usual_launcher(const Record *record, const json_t *report) {
    const char *own = json_text_at(json_object_get(record->manifest, "private"), "launcher");
    if (own[0])
        return own;
    if (json_array_size(json_object_get(report, "nodes")) < 2)
        return DEFAULT_LAUNCHER;
    return starts_with(json_text_at(json_object_get(json_object_get(report, "stack"), "mpi"), "name"),
                       "Open MPI")
               ? DEFAULT_LAUNCHER " --map-by ppr:{ppn}:node"
               : DEFAULT_LAUNCHER " -ppn {ppn}";
}

bool search_is_over(const Search *search) {
    return launch_interrupted() || phase_clock() > search->deadline;
}

static bool is_new(Search *search, const Candidate *candidate) {
    Text text = {};
    text_add(&text, "%lld %lld %lld %s", (long long)search->tries, (long long)candidate->ranks,
             (long long)candidate->nodes, candidate->calls ? candidate->calls : "");
    PAIRS_EACH (&candidate->keys, key)
        text_add(&text, "\n%s=%s", key->name, key->value);
    PAIRS_EACH (&candidate->settings, setting)
        text_add(&text, "\n%s", setting->name);
    const size_t known = search->tried.count;
    const bool added = index_add(&search->tried, text.data, text.length) == known;
    text_free(&text);
    return added;
}

/* A candidate is smaller than the best, so one that takes much longer is given up. */
static Launch launch_of(const Search *search, const Candidate *candidate) {
    Launch launch = {search->launcher,
                     nullptr,
                     candidate->ranks,
                     (candidate->ranks + candidate->nodes - 1) / candidate->nodes,
                     json_object(),
                     json_array(),
                     .patience = 120,
                     .deadline = search->deadline,
                     .hurries = search->wanted.sign != SIGN_DEATH};
    PAIRS_EACH (&search->settings, setting)
        json_object_set_new(launch.environment, setting->name, json_null());
    PAIRS_EACH (&candidate->settings, setting)
        json_object_set_new(launch.environment, setting->name, json_string(setting->value));
    PAIRS_EACH (&candidate->keys, key)
        json_array_append_new(launch.words, json_sprintf("%s=%s", key->name, key->value));
    if (search->showing.seconds > 0)
        launch.deadline = fmin(launch.deadline, phase_clock() + 10 + 5 * search->showing.seconds);
    return launch;
}

static Verdict judge(const Search *search, const json_t *report, Showing *showing) {
    const json_t *finding;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        showing->symptom = symptom_of(finding);
        showing->n = (int64_t)json_number_at(json_object_get(report, "deck"), "n");
        showing->steps = (int64_t)json_number_at(json_object_get(report, "result"), "steps") +
                         !json_text_at(report, "summary")[0];
        const bool undecided =
            showing->symptom.sign == SIGN_GROWTH && streq(json_text_at(finding, "severity"), "warning");
        if (symptom_matches(&search->wanted, &showing->symptom))
            return undecided ? TRIAL_OTHER : TRIAL_SHOWS;
    }
    if (!report)
        return TRIAL_LOST;
    return streq(json_text_at(report, "status"), "ok") ? TRIAL_PASSES : TRIAL_OTHER;
}

static Verdict launch_once(Search *search, const Launch *launch, const char *text, Showing *showing) {
    static const char *const words[] = {
        [TRIAL_LOST] = "lost", [TRIAL_OTHER] = "other", [TRIAL_PASSES] = "passes", [TRIAL_SHOWS] = "shows"};
    char *folder = text_format("%s/%lld", search->folder, (long long)++search->trials);
    const double start = phase_clock();
    json_t *report = launch_run(launch, folder);
    const Verdict verdict = judge(search, report, showing);
    json_decref(report);
    if (search->progress) {
        fprintf(search->progress, "%3lld  %-6s %s\n", (long long)search->trials, words[verdict], text);
        fflush(search->progress);
    }
    search->recorded += verdict != TRIAL_LOST;
    showing->seconds = phase_clock() - start;
    if (verdict == TRIAL_SHOWS)
        showing->folder = folder;
    else
        free(folder);
    return verdict;
}

static bool is_runnable(const Search *search, const Candidate *candidate, const Launch *launch) {
    Text error = {};
    const bool runnable = (!candidate->calls || record_write_file(search->folder, CASE_CALLS, candidate->calls,
                                                                  strlen(candidate->calls), &error)) &&
                          points_check(launch->words, launch->ranks) == 0;
    text_free(&error);
    failure_clear();
    return runnable;
}

static Showing attempt(Search *search, const Candidate *candidate, int64_t tries, const char *change) {
    Showing showing = {};
    Launch launch = launch_of(search, candidate);
    char *bare = candidate_text(candidate),
         *text = text_format("%s%s%s", bare, change ? ", " : "", change ? change : "");
    const double patience = launch.deadline - phase_clock();
    int64_t passes = 0;
    if (is_runnable(search, candidate, &launch))
        for (int64_t i = 0; i < tries && !showing.folder && !search_is_over(search); i++) {
            launch.deadline = fmin(search->deadline, phase_clock() + patience);
            passes += launch_once(search, &launch, text, &showing) == TRIAL_PASSES;
        }
    if (passes == tries && candidate != &search->best)
        index_add(&search->passing, text, strlen(text));
    json_decref(launch.environment);
    json_decref(launch.words);
    free(text);
    free(bare);
    return showing;
}

json_t *search_measure(Search *search, const Candidate *candidate, bool *shows) {
    Launch launch = launch_of(search, candidate);
    char *folder = text_format("%s/%lld", search->folder, (long long)++search->trials);
    json_t *report = is_runnable(search, candidate, &launch) ? launch_run(&launch, folder) : nullptr;
    *shows = search->wanted.id.s[0] && judge(search, report, &(Showing){}) == TRIAL_SHOWS;
    search->recorded += report != nullptr;
    record_remove_tree(folder);
    free(folder);
    json_decref(launch.environment);
    json_decref(launch.words);
    return report;
}

static bool adopt(Search *search, Showing showing) {
    if (!showing.folder)
        return false;
    free(search->showing.folder);
    search->showing = showing;
    return true;
}

bool search_try(Search *search, Candidate candidate, const char *change) {
    const bool shows = !search_is_over(search) && is_new(search, &candidate) &&
                       adopt(search, attempt(search, &candidate, search->tries, change));
    candidate_free(shows ? &search->best : &candidate);
    if (shows)
        search->best = candidate;
    return shows;
}

char *search_look_at(Search *search, Candidate candidate, const char *change) {
    char *folder =
        is_new(search, &candidate) ? attempt(search, &candidate, search->tries, change).folder : nullptr;
    candidate_free(&candidate);
    return folder;
}

bool search_repeat(Search *search) {
    is_new(search, &search->best);
    return adopt(search, attempt(search, &search->best, 1, nullptr));
}

void search_fewer_settings(Search *search) {
    if (search->keeps_settings)
        return;
    PAIRS_EACH (&search->settings, setting) {
        Candidate candidate = candidate_copy(&search->best);
        pairs_remove(&candidate.settings, setting->name);
        search_try(search, candidate, phrase_of("without %s", setting->name).s);
    }
}

void search_free(Search *search) {
    candidate_free(&search->best);
    pairs_free(&search->settings);
    free(search->showing.folder);
    index_free(&search->tried);
    index_free(&search->passing);
}
