#include "app/deck/resolve.h"

#include "app/workloads/catalogue.h"
#include "diag/base/json.h"
#include "kernels/failure.h"

#include <limits.h>

static int resolve_grid(Deck *deck, int64_t ranks) {
    GridShape *grid = &deck->c.grid;
    const int64_t rows = grid_default_rows((int)ranks);
    if (!deck_has(deck, "grid"))
        *grid = (GridShape){rows, ranks / rows};
    if (grid->rows * grid->cols == ranks)
        return 0;
    return deck_fail(deck, "grid", "the grid %lldx%lld needs %lld ranks, and there %s %lld: try grid=%lldx%lld",
                     (long long)grid->rows, (long long)grid->cols, (long long)grid->rows * grid->cols,
                     ranks == 1 ? "is" : "are", (long long)ranks, (long long)rows, (long long)(ranks / rows));
}

/* A key that the workload would not read is refused, unless it only repeats the default. */
static int refuse_unread_keys(const Deck *deck) {
    Deck plain;
    deck_init(&plain);
    for (int i = 0; i < key_count; i++) {
        if (!deck->lines[i] || !keys[i].workloads || in_word_list(keys[i].workloads, deck->c.workload))
            continue;
        json_t *given = key_json(&keys[i], &deck->c), *usual = key_json(&keys[i], &plain.c);
        const bool same = json_equal(given, usual);
        json_decref(given);
        json_decref(usual);
        if (!same)
            return deck_fail(deck, keys[i].name, "%s does nothing in workload=%s; it is for: %s", keys[i].name,
                             deck->c.workload, keys[i].workloads);
    }
    return 0;
}

int resolve_case(Deck *deck, int64_t ranks, Resolved *resolved) {
    Case *c = &deck->c;
    *resolved = (Resolved){.title = ""};
    if (c->matrix[0] && !deck_has(deck, "workload"))
        snprintf(c->workload, CASE_WORD, "eigen");
    const Workload *workload = catalogue_workload(c->workload);
    Text title = {};
    text_add(&title, "%s", c->workload);
    const int status = refuse_unread_keys(deck) || resolve_grid(deck, ranks) ||
                       workload->complete(deck, &resolved->geometry, &title);
    snprintf(resolved->title, sizeof resolved->title, "%s, grid %lldx%lld", title.data, (long long)c->grid.rows,
             (long long)c->grid.cols);
    text_free(&title);
    TRY(status);
    if (c->steps == 0)
        c->steps = workload->steps;
    Job job = catalogue_job(c);
    job.geometry = resolved->geometry;
    resolved->estimate = workload->estimate(&job);
    return 0;
}

int resolve_index_limits(const Case *c, const Estimate *estimate) {
    if (estimate->longest > INT_MAX)
        return failure_set(
            BAD_INPUT, nullptr,
            "on a %lldx%lld grid one rank needs an array of %.3g entries, and the libraries' 32-bit indices "
            "end at %d: use more ranks or a smaller size",
            (long long)c->grid.rows, (long long)c->grid.cols, estimate->longest, INT_MAX);
    if (estimate->redistributed > INT_MAX && !c->force)
        return failure_set(
            BAD_INPUT, nullptr,
            "one rank's part of the matrix is %s, and p?gemr2d counts its bytes in 32 bits, which end below "
            "2 GiB: use more ranks or a smaller n, or force=on to see what the library does",
            text_bytes(estimate->redistributed).s);
    return 0;
}

double resolve_bytes(const Estimate *estimate, int64_t ranks) {
    return (estimate->bytes - estimate->root_only) * (double)ranks + estimate->root_only;
}

int resolve_memory(const Estimate *estimate, int64_t ranks, double room, const char *holder) {
    if (resolve_bytes(estimate, ranks) <= room)
        return 0;
    return failure_set(
        BAD_INPUT, nullptr,
        "the case needs about %s of memory for %s, and %s has %s: use more nodes or a smaller size",
        text_bytes(resolve_bytes(estimate, ranks)).s, text_count((double)ranks, "rank").s, holder,
        text_bytes(room).s);
}
