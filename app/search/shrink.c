/* A run of miniscf's own is shrunk as a deck first, and then as the list of its calls. A watched program and a
 * replay start from their list. */
#include "app/search/shrink.h"

#include "app/deck/case_words.h"
#include "kernels/failure.h"

enum { CONFIRMATIONS = 3, FLAKY_CONFIRMATIONS = 10, PASSING_KEPT = 8 };

typedef struct {
    int shown, launches;
    bool list_passes; /* the deck shows the fault, and the list of its calls does not */
} Ending;

/* A fault that does not show twice running gets several tries at each case. */
static bool enter_deck(Search *search) {
    int tries = 1;
    while (!search_repeat(search))
        if (tries++ == SHRINK_FLAKY_TRIES)
            return false;
    if (tries > 1 || !search_repeat(search))
        search->tries = SHRINK_FLAKY_TRIES;
    return true;
}

static bool enter_list(Search *search, const Record *record, Text *error) {
    TiedList *tied =
        search->wanted.sign == SIGN_NONE && search->showing.folder ? nullptr : tied_list_of_record(record);
    failure_clear();
    const bool shows =
        tied && tied_list_move_files(tied, search->folder, error) && shrink_enter_list(search, tied);
    tied_list_free(tied);
    return shows;
}

static bool enter_list_of_best(Search *search, Text *error) {
    Record record;
    if (!record_read(search->showing.folder, &record, error))
        return false;
    const bool shows = enter_list(search, &record, error);
    record_free(&record);
    return shows;
}

/* The run that last showed the fault counts as the first. */
static void confirm(Search *search, Ending *ending) {
    ending->shown = ending->launches = 1;
    while (ending->launches < (search->tries > 1 ? FLAKY_CONFIRMATIONS : CONFIRMATIONS)) {
        const bool shows = search_repeat(search);
        if (!shows && search_is_over(search))
            return;
        ending->shown += shows;
        ending->launches++;
    }
}

/* A program's name, and a list's, are the user's own. */
static const char *origin_of(const json_t *original) {
    if (json_object_get(original, "watch"))
        return "a watched program";
    return streq(json_text_at(json_object_get(original, "deck"), "workload"), "replay")
               ? "a replay"
               : json_text_at(original, "title");
}

static json_t *outcome_json(const Search *search, const json_t *original, Ending ending) {
    char *best = candidate_text(&search->best);
    json_t *passing = json_array();
    for (size_t i = search->passing.count; i > 0 && json_array_size(passing) < PASSING_KEPT; i--)
        json_array_append_new(passing, text_json(index_key(&search->passing, (uint32_t)i - 1)));
    json_t *outcome = json_pack(
        "{s:o, s:s, s:o, s:o, s:I, s:o, s:i, s:i, s:b, s:b}", "from",
        json_sprintf("%s; %s", origin_of(original), text_count(json_number_at(original, "ranks"), "rank").s),
        "finding", search->showing.symptom.id.s, "case", text_json(best), "passing", passing, "trials",
        (json_int_t)search->trials, "confirmed", json_sprintf("%d of %d", ending.shown, ending.launches),
        "shown", ending.shown, "launches", ending.launches, "list_passes", ending.list_passes, "out_of_time",
        search_is_over(search));
    free(best);
    return outcome;
}

static void write_text(const char *folder, const char *name, char *text, Text *error) {
    if (!error->length)
        record_write_file(folder, name, text, strlen(text), error);
    free(text);
}

static void keep_list(Search *search, Record *record, const char *folder, Text *error) {
    TiedList *tied = tied_list_of_text(search->best.calls, search->folder);
    if (tied && tied_list_move_files(tied, folder, error))
        write_text(folder, CASE_CALLS, list_rewrite(&tied->list, &tied->ties, &(Rewrite){}), error);
    tied_list_free(tied);
    pairs_set(&search->best.keys, "", "calls", CASE_CALLS);
    json_object_set_new(json_object_get(record->manifest, "deck"), "calls",
                        json_sprintf("%s/" CASE_CALLS, folder));
}

/* The best trial's record becomes the output folder's own, with the search's outcome in its manifest. */
static void keep_best(Search *search, json_t *outcome, const char *folder, Text *error) {
    Record record;
    if (error->length || !record_read(search->showing.folder, &record, error))
        return json_decref(outcome);
    json_object_set_new(record.manifest, "shrink", outcome);
    if (search->best.calls)
        keep_list(search, &record, folder, error);
    write_text(folder, "case.deck", case_deck(&search->best.keys), error);
    if (!error->length)
        record_copy(&record, folder, error);
    record_free(&record);
}

bool shrink_record(Search *search, const Record *record, const json_t *report, const json_t *finding,
                   const char *folder, Text *error) {
    const char *workload = json_text_at(json_object_get(report, "deck"), "workload");
    const bool has_deck = workload[0] && !streq(workload, "replay");
    Ending ending = {};
    search_start(search, record, report, finding);
    if (!((record_watch(record) || !has_deck) && enter_list(search, record, error))) {
        if (!has_deck || !enter_deck(search))
            return false;
        shrink_deck(search);
        ending.list_passes = !enter_list_of_best(search, error) && !search_is_over(search);
    }
    if (search->best.calls)
        shrink_list(search);
    confirm(search, &ending);
    if (search->best.calls && search->tries == 1 && ending.shown < ending.launches) {
        search->tries = SHRINK_FLAKY_TRIES;
        index_free(&search->passing);
        shrink_list(search);
        confirm(search, &ending);
    }
    keep_best(search, outcome_json(search, report, ending), folder, error);
    return true;
}
