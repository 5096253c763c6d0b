#include "app/deck/complete.h"

#include "app/workloads/catalogue.h"
#include "kernels/failure.h"

void complete_word(char *field, const char *word) {
    snprintf(field, CASE_WORD, "%s", word);
}

int complete_order(Deck *deck, int64_t order, const char *path) {
    if (deck_has(deck, "n") && deck->c.n != order)
        return deck_fail(deck, "n", "n is %lld, but %s gives order %lld: leave n out", (long long)deck->c.n,
                         path, (long long)order);
    deck->c.n = order;
    return 0;
}

static int refuse_unfit_solver(const Deck *deck, bool generalized) {
    const Case *c = &deck->c;
    const Solver *solver = catalogue_solver(c->solver);
    const int64_t blocks = (c->n + c->block - 1) / c->block;
    if (!solver && starts_with(c->solver, "elpa"))
        return deck_fail(deck, "solver",
                         "this miniscf was built without ELPA: install it, or set ELPA_LIBS, and run make");
    if (!solver || (streq(c->solver, "warm") && !streq(c->workload, "scf")))
        return deck_fail(deck, "solver", "solver=%s is not for workload=%s", c->solver, c->workload);
    if (solver->generalized && (!generalized || c->keep_factor))
        return deck_fail(deck, "solver", "solver=%s factors an overlap in every call, so it %s", c->solver,
                         generalized ? "cannot keep the factor" : "cannot solve a standard problem");
    if (solver->needs_every_rank && (blocks < c->grid.rows || blocks < c->grid.cols))
        return deck_fail(deck, "block",
                         "ELPA needs a block on every rank, and n = %lld makes %lld of size %lld for a "
                         "%lldx%lld grid: lower the block size",
                         (long long)c->n, (long long)blocks, (long long)c->block, (long long)c->grid.rows,
                         (long long)c->grid.cols);
    return 0;
}

int complete_eigensolver(Deck *deck, int64_t electrons, bool generalized, Text *title) {
    Case *c = &deck->c;
    TRY(refuse_unfit_solver(deck, generalized));
    if (electrons > 2 * c->n)
        return deck_fail(deck, "electrons", "%lld electrons do not fit %lld levels", (long long)electrons,
                         (long long)c->n);
    if (c->column_block && !c->redistribute)
        return deck_fail(deck, "column_block", "column_block does nothing without redistribute=on");
    if (c->vectors == 0)
        c->vectors = c->n;
    if (c->vectors > c->n)
        return deck_fail(deck, "vectors", "vectors is %lld, and n only %lld", (long long)c->vectors,
                         (long long)c->n);
    if (2 * c->vectors < electrons)
        return deck_fail(deck, "vectors", "vectors is %lld, and %lld electrons need %lld",
                         (long long)c->vectors, (long long)electrons, (long long)(electrons + 1) / 2);
    text_add(title, ", n = %lld, %s, solver %s", (long long)c->n, c->scalar, c->solver);
    if (c->vectors < c->n)
        text_add(title, ", %s", text_count((double)c->vectors, "vector").s);
    if (c->lwork)
        text_add(title, ", lwork %lld", (long long)c->lwork);
    else if (streq(c->workspace, "queried"))
        text_add(title, ", queried workspace");
    text_add(title, ", block %lld", (long long)c->block);
    return 0;
}

int complete_operation(Deck *deck, const char *usual, const char *choices, Text *title) {
    Case *c = &deck->c;
    if (!c->operation[0])
        complete_word(c->operation, usual);
    if (!in_word_list(choices, c->operation))
        return deck_fail(deck, "operation", "operation is %s, and workload=%s takes one of: %s", c->operation,
                         c->workload, choices);
    text_add(title, " %s", c->operation);
    return 0;
}
