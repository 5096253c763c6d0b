#include "app/deck/complete.h"

#include "app/workloads/catalogue.h"
#include "kernels/failure.h"
#include "kernels/input/matrix_file.h"
#include "kernels/input/xyz.h"
#include "kernels/stencil/patch.h"

static void set_word(char *field, const char *word) {
    snprintf(field, CASE_WORD, "%s", word);
}

static int take_order(Deck *deck, int64_t order, const char *path) {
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

static int complete_eigensolver(Deck *deck, int64_t electrons, bool generalized, Text *title) {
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

int complete_scf(Deck *deck, Geometry *geometry, Text *title) {
    Case *c = &deck->c;
    BasisSize size = geometry_generated_size(c->n);
    if (c->geometry[0]) {
        TRY(xyz_read(c->geometry, geometry));
        size = geometry_size(geometry);
        TRY(take_order(deck, size.orbitals, c->geometry));
    }
    const bool warm = streq(c->solver, "warm");
    if (!deck_has(deck, "redistribute"))
        c->redistribute = !warm;

    if (warm && c->column_block)
        return deck_fail(deck, "column_block", "solver=warm keeps one block size: leave column_block out");
    if (warm && c->vectors != 0 && c->vectors != c->n)
        return deck_fail(deck, "vectors", "solver=warm works with all the vectors: leave vectors out");
    text_add(title, " of %s", c->geometry[0] ? basename(c->geometry) : "generated water");
    return complete_eigensolver(deck, size.electrons, true, title);
}

static int read_header(Deck *deck, const char *path, MatrixFile *file) {
    const int status = matrix_file_open(file, path);
    file->close(file);
    TRY(status);
    if (file->is_complex && deck_has(deck, "scalar") && streq(deck->c.scalar, "real"))
        return deck_fail(deck, "scalar", "scalar is real, but %s is complex", path);
    if (file->is_complex)
        set_word(deck->c.scalar, "complex");
    return 0;
}

static int complete_from_files(Deck *deck) {
    Case *c = &deck->c;
    MatrixFile h, s;
    TRY(read_header(deck, c->matrix, &h) || take_order(deck, h.n, c->matrix));
    TRY(c->overlap[0] && read_header(deck, c->overlap, &s));
    if (c->overlap[0] && s.n != h.n)
        return deck_fail(deck, "overlap", "%s has order %d, and %s has %d", c->matrix, h.n, c->overlap, s.n);
    const char *problem = c->overlap[0] ? "generalized" : "standard";
    if (deck_has(deck, "problem") && !streq(c->problem, problem))
        return deck_fail(deck, "problem", "problem is %s, but there is %s overlap", c->problem,
                         c->overlap[0] ? "an" : "no");
    set_word(c->problem, problem);
    if (!deck_has(deck, "electrons") && (c->vectors == 0 || 2 * c->vectors >= h.electrons))
        c->electrons = h.electrons;
    return 0;
}

int complete_eigen(Deck *deck, Geometry *geometry, Text *title) {
    (void)geometry;
    const Case *c = &deck->c;
    if (c->overlap[0] && !c->matrix[0])
        return deck_fail(deck, "overlap", "an overlap needs a matrix to go with it");
    TRY(c->matrix[0] && complete_from_files(deck));
    text_add(title, " of %s%s, %s", c->matrix[0] ? basename(c->matrix) : c->spectrum,
             c->matrix[0] ? "" : " eigenvalues", c->problem);
    return complete_eigensolver(deck, c->electrons, streq(c->problem, "generalized"), title);
}

int complete_linear(Deck *deck, Geometry *geometry, Text *title) {
    (void)geometry;
    Case *c = &deck->c;
    if (!deck_has(deck, "solver"))
        set_word(c->solver, "lu");
    if (!catalogue_job(c).method)
        return deck_fail(deck, "solver", "solver is %s, and workload=linear takes lu, cholesky or qr",
                         c->solver);
    text_add(title, ", n = %lld, %s, solver %s, block %lld", (long long)c->n, c->scalar, c->solver,
             (long long)c->block);
    return 0;
}

int complete_halo(Deck *deck, Geometry *geometry, Text *title) {
    (void)geometry;
    const Case *c = &deck->c;
    const int64_t parts = c->grid.rows > c->grid.cols ? c->grid.rows : c->grid.cols;
    if (c->n / parts < PATCH_LEAST_SIDE)
        return deck_fail(
            deck, "n",
            "n = %lld gives patches under %d cells a side, which WRF refuses too: this grid needs n = %lld",
            (long long)c->n, PATCH_LEAST_SIDE, (long long)parts * PATCH_LEAST_SIDE);
    text_add(title, " of %lld x %lld x %lld cells, %s", (long long)c->n, (long long)c->n, (long long)c->levels,
             text_count((double)c->fields, "field").s);
    return 0;
}

static int complete_operation(Deck *deck, const char *usual, const char *choices, Text *title) {
    Case *c = &deck->c;
    if (!c->operation[0])
        set_word(c->operation, usual);
    if (!in_word_list(choices, c->operation))
        return deck_fail(deck, "operation", "operation is %s, and workload=%s takes one of: %s", c->operation,
                         c->workload, choices);
    text_add(title, " %s", c->operation);
    return 0;
}

int complete_collective(Deck *deck, Geometry *geometry, Text *title) {
    (void)geometry;
    Case *c = &deck->c;
    TRY(complete_operation(deck, "allreduce", COLLECTIVE_OPERATIONS, title));
    if (c->min_size > c->max_size && !deck_has(deck, "max_size"))
        c->max_size = c->min_size;
    if (c->min_size > c->max_size || c->min_size % 8 || c->max_size % 8)
        return deck_fail(
            deck, c->max_size % 8 ? "max_size" : "min_size",
            "min_size is %lld and max_size %lld bytes: they must be in that order, and multiples of 8",
            (long long)c->min_size, (long long)c->max_size);
    if (streq(c->counts, "uneven") && !in_word_list("gatherv scatterv allgatherv", c->operation))
        return deck_fail(deck, "counts", "%s takes the same count from every rank", c->operation);
    if (streq(c->layout, "strided") && in_word_list("reduce allreduce", c->operation))
        return deck_fail(
            deck, "layout",
            "MPI_SUM takes no strided type, and BLACS packs before it reduces: use layout=contiguous");
    text_add(title, " on %s, %s to %s, %s%s",
             streq(c->communicator, "world") ? "all ranks"
             : streq(c->communicator, "row") ? "each row"
                                             : "each column",
             text_bytes((double)c->min_size).s, text_bytes((double)c->max_size).s, c->layout,
             streq(c->counts, "uneven") ? ", uneven counts" : "");
    return 0;
}

int complete_setup(Deck *deck, Geometry *geometry, Text *title) {
    (void)geometry;
    Case *c = &deck->c;
    TRY(complete_operation(deck, "gridinit", SETUP_OPERATIONS, title));
    if (streq(c->operation, "intercomm") && c->grid.rows * c->grid.cols < 2)
        return deck_fail(deck, "operation", "an intercommunicator needs at least 2 ranks");
    /* Enough of the quick rounds for a leak of a few bytes to show. */
    if (c->steps == 0 && in_word_list("split dup intercomm datatype", c->operation))
        c->steps = 3000;
    if (streq(c->operation, "gemr2d"))
        text_add(title, ", n = %lld, %s, block %lld", (long long)c->n, c->scalar, (long long)c->block);
    return 0;
}
