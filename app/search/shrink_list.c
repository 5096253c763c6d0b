/* The order in which a list is made smaller, and the steps that change its calls. */
#include "app/search/shorten.h"
#include "app/search/shrink.h"
#include "kernels/failure.h"

#include <math.h>

/* A shrunk leak loses this much, 32 times what it takes to be a finding by default. */
static const double LEAKED_BYTES = 1 << 20;

typedef bool Step(Search *search, const TiedList *tied);

static bool take_step(Search *search, Step *step) {
    TiedList *tied = tied_list_of_text(search->best.calls, search->folder);
    const bool changed = tied && step(search, tied);
    tied_list_free(tied);
    return changed;
}

/* The calls in a trial's log; or NULL. */
static TiedList *logged_list(const char *folder) {
    Record record;
    Text ignored = {};
    TiedList *tied = nullptr;
    if (folder && record_read(folder, &record, &ignored)) {
        tied = tied_list_of_record(&record);
        record_free(&record);
    }
    text_free(&ignored);
    failure_clear();
    return tied;
}

/* A replay ends at a wrong answer, where a program goes on, so its own log tells which call that was. */
bool shrink_enter_list(Search *search, const TiedList *tied) {
    if (shorten_to_call(search, tied))
        return true;
    bool shows = shorten_try(search, tied, &(Rewrite){}, nullptr);
    if (!shows && search->tries == 1 && (search->wanted.sign == SIGN_GROWTH || !search->showing.folder)) {
        search->tries = SHRINK_FLAKY_TRIES;
        shows = shorten_try(search, tied, &(Rewrite){}, nullptr);
        search->tries = shows ? SHRINK_FLAKY_TRIES : 1;
    }
    TiedList *logged = shows ? logged_list(search->showing.folder) : nullptr;
    if (logged)
        shorten_to_call(search, logged);
    tied_list_free(logged);
    return shows;
}

static bool has_argument(const TiedList *tied, ArgumentKind kind) {
    for (size_t k = 0; k < tied->list.call_texts.count; k++)
        if (signature_find_kind(&tied->list.calls[k]->signature, kind) >= 0)
            return true;
    return false;
}

/* The MPI calls inside the library's routines, in place of those. A wrong answer's own call is not known yet.
 */
static bool descend_to_mpi(Search *search, const TiedList *) {
    const Symptom outer = search->wanted;
    const bool in_mpi = starts_with(search->showing.symptom.call.s, "MPI_");
    if (starts_with(symptom_outermost(&outer), "MPI_") || streq(outer.source.s, "library") ||
        (!in_mpi && outer.sign != SIGN_ANSWER))
        return false;
    Candidate candidate = candidate_copy(&search->best);
    pairs_set(&candidate.keys, "", "log_level", "mpi");
    char *folder = search_look_at(search, candidate, "logging the MPI calls inside");
    TiedList *inner = logged_list(folder);
    search->wanted.routine = (Phrase){};
    search->wanted.call = in_mpi ? search->showing.symptom.call : (Phrase){};
    const bool shows =
        inner && (shorten_to_call(search, inner) ||
                  shorten_try(search, inner, &(Rewrite){}, "the MPI calls inside the routine alone"));
    search->wanted = shows ? search->showing.symptom : outer;
    tied_list_free(inner);
    free(folder);
    return shows;
}

static bool try_ranks(Search *search, const TiedList *tied, Numbers ranks) {
    const int64_t count = (int64_t)ranks.count;
    int64_t rows = (int64_t)sqrt((double)count);
    while (count % rows != 0)
        rows--;
    bool shows = count < tied->list.ranks &&
                 shorten_try(search, tied, &(Rewrite){.ranks = ranks, .grid_rows = rows}, nullptr);
    if (count < tied->list.ranks && !shows)
        shows =
            shorten_try(search, tied, &(Rewrite){.ranks = ranks, .grid_rows = count / rows}, "on a tall grid");
    numbers_free(&ranks);
    return shows;
}

static bool drop_idle_ranks(Search *search, const TiedList *tied) {
    Numbers busy = {};
    for (int64_t rank = 0; rank < tied->list.ranks; rank++) {
        bool calls = false;
        for (const ListLine *line = tied->list.lines; !calls && line < tied->list.lines + tied->list.count;
             line++)
            calls = line->kind == LINE_CALL && list_names_rank(&tied->list, line, rank);
        if (calls)
            numbers_add(&busy, rank);
    }
    return busy.count && try_ranks(search, tied, busy);
}

static bool fewer_ranks(Search *search, const TiedList *tied) {
    for (int64_t count = 1; count < tied->list.ranks; count += count < 4 ? 1 : count / 2) {
        Numbers first = {};
        for (int64_t rank = 0; rank < count; rank++)
            numbers_add(&first, rank);
        if (try_ranks(search, tied, first))
            return true;
    }
    return false;
}

static void fewer_nodes(Search *search) {
    for (int64_t nodes = 1; nodes <= 2 && nodes < search->best.nodes; nodes++) {
        Candidate candidate = candidate_copy(&search->best);
        candidate.nodes = nodes;
        search_try(search, candidate, nodes == 1 ? "on one node" : nullptr);
    }
}

static bool generate_matrices(Search *search, const TiedList *tied) {
    return shorten_try(search, tied, &(Rewrite){.generated = true}, "on generated matrices");
}

static bool plain_matrices(Search *search, const TiedList *tied) {
    return shorten_try(search, tied, &(Rewrite){.plain_matrices = true}, "on whole matrices without padding");
}

static bool query_workspaces(Search *search, const TiedList *tied) {
    return shorten_try(search, tied, &(Rewrite){.queried = true}, "with the workspace that a query gives");
}

static int64_t largest_size(const List *list) {
    int64_t largest = 0;
    for (size_t k = 0; k < list->call_texts.count; k++) {
        const Call *call = &list->calls[k]->call;
        for (int i = 0; i < call->signature->count; i++)
            for (int64_t j = 0;
                 rewrite_is_size(call, &call->signature->arguments[i]) && j < call->values[i].count; j++)
                largest = call->values[i].items[j] > largest ? call->values[i].items[j] : largest;
    }
    return largest;
}

/* Blocks may have to shrink with the matrices, for each rank to keep a part. */
static bool try_size(Search *search, const TiedList *tied, int64_t size, int64_t largest) {
    return shorten_try(search, tied, &(Rewrite){.most_size = size},
                       phrase_of("with sizes up to %lld", (long long)size).s) ||
           (tied->list.ranks > 1 &&
            shorten_try(search, tied,
                        &(Rewrite){.most_size = size, .block_factor = (double)size / (double)largest},
                        phrase_of("with sizes up to %lld and smaller blocks", (long long)size).s));
}

/* Upwards, as small cases are quick; and then a few steps back down. */
static bool smaller_sizes(Search *search, const TiedList *tied) {
    enum { FACTOR = 4, REFINEMENTS = 2 };
    const int64_t largest = largest_size(&tied->list);
    int64_t low = 0, high = 1;
    for (; high < largest && !try_size(search, tied, high, largest); high *= FACTOR)
        low = high;
    if (high >= largest)
        return false;
    for (int i = 0; i < REFINEMENTS && high - low > 1; i++) {
        const int64_t middle = (low + high) / 2;
        if (try_size(search, tied, middle, largest))
            high = middle;
        else
            low = middle;
    }
    return true;
}

static bool smaller_blocks(Search *search, const TiedList *tied) {
    int64_t largest = 0;
    for (size_t k = 0; k < tied->list.call_texts.count; k++) {
        const Call *call = &tied->list.calls[k]->call;
        const int at = signature_find_kind(call->signature, ARG_MATRIX);
        if (at >= 0 && call->values[at].count && call->values[at].items[MATRIX_MB] > largest)
            largest = call->values[at].items[MATRIX_MB];
    }
    for (int64_t block = 1; block < largest; block *= 4)
        if (shorten_try(search, tied, &(Rewrite){.block_factor = (double)block / (double)largest},
                        phrase_of("with blocks of %lld", (long long)block).s))
            return true;
    return false;
}

/* The least count that shows the fault may be near the edge, so the search goes in wide steps. */
static bool fewer_repeats(Search *search, const TiedList *tied) {
    int64_t longest = 0;
    for (size_t i = 0; i < tied->list.count; i++)
        longest = tied->list.lines[i].repeats > longest ? tied->list.lines[i].repeats : longest;
    for (int64_t most = 1; most < longest; most *= 4)
        if (shorten_try(search, tied, &(Rewrite){.most_repeats = most}, nullptr))
            return true;
    return false;
}

/* One loop in place of all, with the turns that the measured rate asks for. */
static bool fit_leak_loop(Search *search, const TiedList *tied) {
    double *frequencies = list_frequencies(&tied->list), turns = 1;
    bool *looped = text_calloc(tied->list.count, sizeof *looped), shows = false;
    for (size_t i = 0; i < tied->list.count; i++) {
        looped[i] = frequencies[i] > 1;
        turns = fmax(turns, frequencies[i]);
    }
    const double leaked = fmax(search->showing.symptom.bytes_per_step * (double)search->showing.steps, 1);
    const int64_t needed = (int64_t)fmin(fmax(turns * LEAKED_BYTES / leaked, REWRITE_STEPS), 16 * turns);
    int64_t round = REWRITE_STEPS;
    while (round < needed)
        round *= 2;
    for (; turns > 1 && !shows && (double)round <= 32 * turns && (round <= 2 * needed || (double)round < turns);
         round *= 4)
        shows =
            shorten_try(search, tied, &(Rewrite){.most_repeats = 1, .looped = looped, .turns = round}, nullptr);
    free(looped);
    free(frequencies);
    return shows;
}

/* It is no smaller, but tells the library's authors where to look. */
static bool try_more_workspace(Search *search, const TiedList *tied) {
    if (!has_argument(tied, ARG_WORKSPACE))
        return false;
    Candidate candidate = candidate_copy(&search->best);
    pairs_set(&candidate.keys, "", "workspace", "safe");
    free(search_look_at(search, candidate, SHRINK_MORE_WORKSPACE));
    return false;
}

void shrink_list(Search *search) {
    const bool leaks = search->wanted.sign == SIGN_GROWTH;
    if (take_step(search, shorten_by_halves))
        take_step(search, shorten_to_call);
    if (take_step(search, descend_to_mpi) && take_step(search, shorten_by_halves))
        take_step(search, shorten_to_call);
    take_step(search, leaks ? fit_leak_loop : fewer_repeats);
    take_step(search, generate_matrices);
    const bool dropped = take_step(search, drop_idle_ranks);
    if (take_step(search, fewer_ranks) || dropped)
        take_step(search, shorten_by_halves);
    fewer_nodes(search);
    take_step(search, plain_matrices);
    take_step(search, query_workspaces);
    if (take_step(search, smaller_sizes) && leaks)
        take_step(search, fit_leak_loop);
    take_step(search, smaller_blocks);
    search_fewer_settings(search);
    take_step(search, try_more_workspace);
}
