#include "app/resolve.h"

#include "app/catalogue.h"
#include "diag/record/text.h"
#include "kernels/failure.h"
#include "kernels/input/xyz.h"

#include <limits.h>

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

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
        if (!deck->lines[i] || !keys[i].workloads || key_listed(keys[i].workloads, deck->c.workload))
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

static int take_order(Deck *deck, int64_t order, const char *path) {
    if (deck_has(deck, "n") && deck->c.n != order)
        return deck_fail(deck, "n", "n is %lld, but %s gives order %lld: leave n out", (long long)deck->c.n,
                         path, (long long)order);
    deck->c.n = order;
    return 0;
}

static int resolve_eigensolver(Deck *deck, int64_t electrons, Text *title) {
    Case *c = &deck->c;
    if (!deck_has(deck, "vectors"))
        c->vectors = c->n;
    if (c->vectors > c->n || 2 * c->vectors < electrons)
        return deck_fail(
            deck, "vectors", "vectors is %lld, and must be from %lld (for %lld electrons) to n = %lld",
            (long long)c->vectors, (long long)(electrons + 1) / 2, (long long)electrons, (long long)c->n);
    text_add(title, ", %s, solver %s", c->scalar, c->solver);
    if (c->vectors < c->n)
        text_add(title, ", %lld vectors", (long long)c->vectors);
    if (is(c->workspace, "queried"))
        text_add(title, ", queried workspace");
    text_add(title, ", block %lld", (long long)c->block);
    return 0;
}

static int resolve_scf(Deck *deck, Resolved *resolved, Text *title) {
    Case *c = &deck->c;
    BasisSize size = geometry_generated_size(c->n);
    if (c->geometry[0]) {
        TRY(xyz_read(c->geometry, &resolved->geometry));
        size = geometry_size(&resolved->geometry);
        TRY(take_order(deck, size.orbitals, c->geometry));
    }
    if (!deck_has(deck, "redistribute"))
        c->redistribute = true;
    text_add(title, " of %s, n = %lld", c->geometry[0] ? file_name(c->geometry) : "generated water",
             (long long)c->n);
    return resolve_eigensolver(deck, size.electrons, title);
}

static int resolve_workload(Deck *deck, Resolved *resolved, Text *title) {
    return resolve_scf(deck, resolved, title);
}

int resolve_case(Deck *deck, int64_t ranks, Resolved *resolved) {
    Case *c = &deck->c;
    *resolved = (Resolved){.title = ""};
    const Workload *workload = catalogue_workload(c->workload);
    if (c->steps == 0)
        c->steps = workload->steps;
    Text title = {0};
    text_add(&title, "%s", c->workload);
    const int status =
        refuse_unread_keys(deck) || resolve_grid(deck, ranks) || resolve_workload(deck, resolved, &title);
    snprintf(resolved->title, sizeof resolved->title, "%s, grid %lldx%lld", title.data, (long long)c->grid.rows,
             (long long)c->grid.cols);
    text_free(&title);
    TRY(status);
    Job job = catalogue_job(c);
    job.geometry = resolved->geometry;
    resolved->estimate = workload->estimate(&job);
    return 0;
}

int resolve_index_limits(const Case *c, const Estimate *estimate) {
    if (estimate->longest > INT_MAX)
        return failure_set(
            BAD_INPUT, NULL,
            "on a %lldx%lld grid one rank needs an array of %.3g entries, and the libraries' 32-bit indices "
            "end at %d: use more ranks or a smaller size",
            (long long)c->grid.rows, (long long)c->grid.cols, estimate->longest, INT_MAX);
    if (estimate->redistributed > INT_MAX)
        return failure_set(
            BAD_INPUT, NULL,
            "one rank's part of the matrix is %s, and p?gemr2d counts its bytes in 32 bits, which end below "
            "2 GiB: use more ranks or a smaller n",
            text_bytes(estimate->redistributed).s);
    return 0;
}

int resolve_memory(const Case *c, const Estimate *estimate, int64_t ranks, double room, const char *holder) {
    (void)c;
    if (estimate->bytes * (double)ranks <= room)
        return 0;
    return failure_set(
        BAD_INPUT, NULL,
        "the case needs about %s of memory for %lld rank%s, and %s has %s: use more nodes or a smaller size",
        text_bytes(estimate->bytes * (double)ranks).s, (long long)ranks, ranks == 1 ? "" : "s", holder,
        text_bytes(room).s);
}
