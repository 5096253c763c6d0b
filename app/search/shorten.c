/* Deletes calls from a list. */
#include "app/search/shorten.h"

#include "app/deck/case_words.h"
#include "kernels/failure.h"

#include <math.h>

enum { MOST_SEEDS = 3, LEAST_TURNS = 30, MOST_TURNS = 100000 };
static const unsigned EVERY_HANDLE = ~0U, SHARED_HANDLES = 1U << HANDLE_COMM | 1U << HANDLE_GROUP |
                                                           1U << HANDLE_GRID | 1U << HANDLE_OP;

static Phrase summary_of_list(const List *list) {
    const char *names[TEXT_NAMED];
    Index routines = {};
    double *frequencies = list_frequencies(list), lines = 0, most = 1;
    for (size_t i = 0; i < list->count; i++) {
        if (list->lines[i].kind != LINE_CALL)
            continue;
        const char *name = list_call(list, &list->lines[i])->name;
        const uint32_t place = index_add(&routines, name, strlen(name));
        if (place < TEXT_NAMED)
            names[place] = name;
        lines++;
        most = fmax(most, frequencies[i]);
    }
    const Phrase summary =
        phrase_of("%s%s%s%s%s", text_count(lines, "call").s, routines.count <= 3 ? " (" : "",
                  routines.count <= 3 ? text_list(names, routines.count).s : "", routines.count <= 3 ? ")" : "",
                  most > 1 ? phrase_of(", repeated up to %.0f times", most).s : "");
    index_free(&routines);
    free(frequencies);
    return summary;
}

/* A call that is changed might be invalid where the rehearsal cannot tell, and then read as the library's
 * fault. */
static bool is_surely_valid(const TiedList *changed, const Rewrite *rewrite) {
    for (size_t i = 0;
         (rewrite->ranks.count || rewrite->most_size || rewrite->on_world) && i < changed->list.count; i++)
        if (changed->ties.lines[i].unfollowed)
            return false;
    return true;
}

bool shorten_try(Search *search, const TiedList *tied, const Rewrite *rewrite, const char *change) {
    TiedList *changed = search_is_over(search) ? nullptr : tied_list_rewritten(tied, rewrite);
    bool shows = false;
    failure_clear();
    if (changed && changed->list.count > 0 && is_surely_valid(changed, rewrite)) {
        char *file = text_format("%s/" CASE_CALLS, search->folder);
        const int64_t ranks = changed->list.ranks;
        shows = search_try(
            search,
            (Candidate){case_replay_keys(&search->best.keys, file), pairs_copy(&search->best.settings), ranks,
                        ranks < search->best.nodes ? ranks : search->best.nodes,
                        text_format("%s", changed->source.text.data), summary_of_list(&changed->list)},
            change);
        free(file);
    }
    tied_list_free(changed);
    return shows;
}

static bool is_at_fault(const Search *search, const TiedList *tied, size_t line) {
    const ListLine *at = &tied->list.lines[line];
    return at->kind == LINE_CALL && tied->ties.lines[line].made &&
           symptom_is_in(&search->wanted, list_call(&tied->list, at)->name) &&
           !call_is_query(list_call(&tied->list, at));
}

/* The most that one of the first ranks makes of the calls at fault. `kept` may be NULL, and so may
 * `frequencies`, for one pass through each loop. */
static double calls_at_fault(const Search *search, const TiedList *tied, const bool *kept,
                             const double *frequencies) {
    enum { RANKS_LOOKED_AT = 64 };
    double calls[RANKS_LOOKED_AT] = {}, most = 0;
    for (size_t i = 0; i < tied->list.count; i++) {
        if ((kept && !kept[i]) || !is_at_fault(search, tied, i))
            continue;
        most = fmax(most, 1);
        for (int64_t rank = 0; rank < RANKS_LOOKED_AT && rank < tied->list.ranks; rank++)
            if (list_names_rank(&tied->list, &tied->list.lines[i], rank))
                most = fmax(most, calls[rank] += frequencies ? frequencies[i] : 1);
    }
    return most;
}

/* The first is the likeliest: a call with saved matrices; for a leak the most frequent; else the last, at which
 * the run ended. */
static Numbers choose_seeds(const Search *search, const TiedList *tied, const double *frequencies) {
    Numbers seeds = {};
    for (int64_t best = 0; seeds.count < MOST_SEEDS && best >= 0;) {
        double highest = -1;
        best = -1;
        for (size_t i = 0; i < tied->list.count; i++) {
            bool fresh = is_at_fault(search, tied, i);
            for (size_t k = 0; fresh && k < seeds.count; k++)
                fresh = tied->list.lines[i].call != tied->list.lines[seeds.items[k]].call &&
                        ties_group(&tied->ties, i) != ties_group(&tied->ties, (size_t)seeds.items[k]);
            const double weight = !fresh                                                ? -1
                                  : list_call(&tied->list, &tied->list.lines[i])->files ? HUGE_VAL
                                  : search->wanted.sign == SIGN_GROWTH                  ? frequencies[i]
                                                                                        : (double)i;
            if (weight > highest) {
                highest = weight;
                best = (int64_t)i;
            }
        }
        if (best >= 0)
            numbers_add(&seeds, best);
    }
    return seeds;
}

/* `user` is negative for none. The caller frees it. */
static bool *needed_by(const TiedList *tied, int64_t seed, int64_t user, unsigned ignored) {
    bool *kept = text_calloc(tied->list.count, sizeof *kept);
    kept[seed] = kept[user < 0 ? seed : user] = true;
    ties_keep_needed(&tied->ties, kept, ignored);
    return kept;
}

static bool is_of_persistent_request(const TiedList *tied, size_t line) {
    const Call *call = list_call(&tied->list, &tied->list.lines[line]);
    return call->signature->persistent || streq(call->name, "MPI_Request_free");
}

/* A leak's loop takes in more and more of the makers, as the leak may lie in making and freeing. */
static bool try_alone(Search *search, const TiedList *tied, int64_t seed, int64_t user, bool on_world,
                      double calls) {
    const unsigned replaced = on_world ? 1U << HANDLE_COMM : 0,
                   hoisted[] = {EVERY_HANDLE, SHARED_HANDLES, replaced};
    bool *kept = needed_by(tied, seed, user, replaced), shows = false;
    Rewrite rewrite = {kept, .most_repeats = 1, .on_world = on_world};
    if (search->wanted.sign != SIGN_GROWTH)
        shows = shorten_try(search, tied, &rewrite, nullptr);
    for (size_t i = 0; search->wanted.sign == SIGN_GROWTH && i < sizeof hoisted / sizeof *hoisted && !shows;
         i++) {
        bool *looped = needed_by(tied, seed, user, hoisted[i]);
        for (size_t k = 0; hoisted[i] == EVERY_HANDLE && k < tied->list.count; k++)
            looped[k] = looped[k] && !is_of_persistent_request(tied, k);
        rewrite.looped = looped;
        rewrite.turns =
            (int64_t)fmin(fmax(calls / calls_at_fault(search, tied, looped, nullptr), LEAST_TURNS), MOST_TURNS);
        shows = shorten_try(search, tied, &rewrite, nullptr);
        free(looped);
    }
    free(kept);
    return shows;
}

/* What a call makes may do harm only once it is used. */
bool shorten_to_call(Search *search, const TiedList *tied) {
    double *frequencies = list_frequencies(&tied->list);
    const double calls = calls_at_fault(search, tied, nullptr, frequencies);
    Numbers seeds = choose_seeds(search, tied, frequencies);
    bool shows = false;
    for (size_t i = 0; i < seeds.count && !shows; i++) {
        const int64_t users[] = {-1, ties_first_user(&tied->ties, (size_t)seeds.items[i])};
        for (int k = 0; k < (users[1] < 0 ? 1 : 2) && !shows; k++)
            shows = try_alone(search, tied, seeds.items[i], users[k], true, calls) ||
                    try_alone(search, tied, seeds.items[i], users[k], false, calls);
    }
    numbers_free(&seeds);
    free(frequencies);
    return shows;
}

/* A wait goes when its requests do. */
static Numbers groups_among(const TiedList *tied, const bool *kept) {
    Numbers groups = {};
    for (size_t i = 0; i < tied->list.count; i++) {
        const ListLine *line = &tied->list.lines[i];
        if (line->kind != LINE_CALL || !kept[i] || !tied->ties.lines[i].made || ties_group(&tied->ties, i) != i)
            continue;
        const Role role = list_call(&tied->list, line)->signature->role;
        if (role != ROLE_START && role != ROLE_COMPLETE)
            numbers_add(&groups, (int64_t)i);
    }
    return groups;
}

/* A leak keeps its size, by a loop around the calls that are left. */
static bool try_without(Search *search, const TiedList *tied, const int64_t *groups, size_t count, bool *kept) {
    const size_t lines = tied->list.count;
    bool *left = text_calloc(lines, sizeof *left);
    double *frequencies = list_frequencies(&tied->list);
    for (size_t i = 0; i < count; i++)
        left[groups[i]] = true;
    ties_drop_dependants(&tied->ties, left);
    for (size_t i = 0; i < lines; i++)
        left[i] = kept[i] && !left[i];
    for (size_t i = 0; i < lines; i++)
        if (left[i] && tied->list.lines[i].kind == LINE_CALL && !ties_is_fed(&tied->ties, &tied->list, i, left))
            left[i] = false;
    const double all = calls_at_fault(search, tied, nullptr, frequencies),
                 now = calls_at_fault(search, tied, left, frequencies);
    const bool loops = search->wanted.sign == SIGN_GROWTH && 2 * now <= all && now > 0;
    const bool shows = (now > 0 || all == 0) && memcmp(left, kept, lines) != 0 &&
                       shorten_try(search, tied,
                                   &(Rewrite){left, .looped = loops ? left : nullptr,
                                              .turns = loops ? (int64_t)(all / now) : 0},
                                   nullptr);
    if (shows)
        memcpy(kept, left, lines);
    free(frequencies);
    free(left);
    return shows;
}

bool shorten_by_halves(Search *search, const TiedList *tied) {
    bool *kept = memset(text_calloc(tied->list.count, sizeof *kept), true, tied->list.count), shorter = false;
    for (size_t chunk = SIZE_MAX; chunk > 1 && !search_is_over(search);) {
        Numbers groups = groups_among(tied, kept);
        chunk = ((chunk < groups.count ? chunk : groups.count) + 1) / 2;
        for (size_t end = groups.count, count; end > 0 && !search_is_over(search); end -= count) {
            count = chunk < end ? chunk : end;
            shorter |= try_without(search, tied, groups.items + end - count, count, kept);
        }
        numbers_free(&groups);
    }
    free(kept);
    return shorter;
}
