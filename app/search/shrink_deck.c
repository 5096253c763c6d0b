/* Faults come and go with exact sizes, so ranks and n are searched together, from the smallest up, and not by
 * halving one at a time. */
#include "app/deck/keys.h"
#include "app/search/shrink.h"

static const char *key_of(const Search *search, const char *name) {
    const char *value = pairs_get(&search->best.keys, name);
    return value ? value : "";
}

static Candidate with_number(const Search *search, const char *key, int64_t number) {
    Candidate candidate = candidate_copy(&search->best);
    pairs_set(&candidate.keys, "", key, "%lld", (long long)number);
    return candidate;
}

static void simpler_workload(Search *search) {
    const bool setup = search->wanted.sign == SIGN_TIME;
    const char *workload = setup ? "setup" : "eigen";
    if (setup ? streq(key_of(search, "workload"), workload) : !streq(key_of(search, "workload"), "scf"))
        return;
    Candidate candidate = with_number(search, "n", search->showing.n);
    pairs_set(&candidate.keys, "", "workload", "%s", workload);
    pairs_set(&candidate.keys, "", "steps", "%lld", (long long)search->showing.steps);
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->workloads && !in_word_list(key->workloads, workload))
            pairs_remove(&candidate.keys, key->name);
    search_try(search, candidate, nullptr);
}

static bool sized_by_n(const Search *search) {
    return !key_of(search, "geometry")[0] && !key_of(search, "matrix")[0] &&
           (in_word_list("scf eigen linear halo", key_of(search, "workload")) ||
            streq(key_of(search, "operation"), "gemr2d"));
}

static bool smallest_order(Search *search, int64_t ranks, int64_t nodes) {
    const int64_t order = search->showing.n;
    const bool sized = sized_by_n(search);
    for (int64_t n = sized && order > 2 ? 2 : order;; n = 2 * n < order ? 2 * n : order) {
        Candidate candidate = sized ? with_number(search, "n", n) : candidate_copy(&search->best);
        if (ranks < candidate.ranks)
            pairs_remove(&candidate.keys, "grid");
        candidate.ranks = ranks;
        candidate.nodes = nodes;
        if (search_try(search, candidate, nullptr))
            return true;
        if (n == order)
            return false;
    }
}

static void smaller_job(Search *search) {
    const int64_t ranks = search->best.ranks, nodes = search->best.nodes;
    /* The reduction fingerprint, which proves such a setting ignored, needs four ranks. */
    const int64_t fewest = strcasestr(search->wanted.setting.s, "allreduce") && ranks >= 4 ? 4 : 1;
    for (int64_t r = fewest;; r = 2 * r < ranks ? 2 * r : ranks) {
        for (int64_t spread = 1; spread <= nodes && spread <= r;
             spread = spread == 1 || spread == nodes ? spread + 1 : nodes)
            if (smallest_order(search, r, spread))
                return;
        if (r >= ranks)
            return;
    }
}

/* Bisects a count down to `low`, which is taken not to show the fault. */
static void lower_count(Search *search, const char *key, int64_t low, int64_t high, int64_t close_enough) {
    while (high - low > close_enough && !search_is_over(search)) {
        const int64_t middle = (low + high) / 2;
        if (search_try(search, with_number(search, key, middle), nullptr))
            high = middle;
        else
            low = middle;
    }
}

static bool fewer_keys(Search *search) {
    Pairs given = pairs_copy(&search->best.keys);
    bool changed = false;
    PAIRS_EACH (&given, key) {
        if (in_word_list("workload n steps hang_timeout fail_on operation", key->name) ||
            strstr(key->name, "_threshold"))
            continue;
        Candidate candidate = in_word_list("geometry matrix", key->name)
                                  ? with_number(search, "n", search->showing.n)
                                  : candidate_copy(&search->best);
        pairs_remove(&candidate.keys, key->name);
        changed |= search_try(search, candidate, nullptr);
    }
    pairs_free(&given);
    return changed;
}

/* Growth shows only over many steps, so it keeps twice the least that showed it. */
static void fewer_steps(Search *search) {
    const int64_t before = search->showing.steps;
    if (streq(search->wanted.id.s, "memory-growth")) {
        lower_count(search, "steps", 0, before, 1 + before / 8);
        const int64_t enough = 2 * search->showing.steps;
        Candidate candidate = with_number(search, "steps", enough < before ? enough : before);
        index_free(&search->tried);
        search_try(search, candidate, nullptr);
    } else if (!search_try(search, with_number(search, "steps", 1), nullptr)) {
        lower_count(search, "steps", 1, before, 1 + before / 8);
    }
}

void shrink_deck(Search *search) {
    fewer_steps(search);
    simpler_workload(search);
    smaller_job(search);
    search_fewer_settings(search);
    if (fewer_keys(search))
        smaller_job(search);
    if (sized_by_n(search))
        lower_count(search, "n", search->showing.n / 2, search->showing.n, 1 + search->showing.n / 64);
}
