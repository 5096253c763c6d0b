/* Each matrix must be caught before the call that destroys it: S before p?potrf, and H before the reduction.
 * Where it is not certain which S belongs to H, the reduced matrix is saved, which has the same eigenvalues.
 * Rank 0 decides, since the ranks of one grid may have counted different solves. */
#include "app/preload/save.h"

#include "app/preload/draft.h"
#include "app/preload/session.h"
#include "app/preload/steps.h"
#include "diag/base/text.h"
#include "diag/probe/probe.h"
#include "diag/probe/watch_names.h"

enum { PANEL_ENTRIES = 1 << 17 };

/* The drafts that are in the folder. S's may serve many solves. */
static bool have_h, have_s;
static const void *factor; /* the array that held that S */

static struct {
    int64_t all, since_eigensolve;
    int order, reduced_order;
} factors;

/* This rank's share of columns first to end - 1 of the lower triangle; the rest of the panel is zero. */
static void fill_panel(const Matrix *a, char triangle, int first, int end, double complex *panel) {
    memset(panel, 0, (size_t)(end - first) * (size_t)a->n * sizeof *panel);
    if (triangle == 'L') {
        for (int64_t j = matrix_cols_before(a, first); j < matrix_cols_before(a, end); j++)
            for (int64_t i = matrix_rows_before(a, matrix_col(a, j)); i < a->rows; i++)
                panel[(matrix_col(a, j) - first) * a->n + matrix_row(a, i)] = matrix_get(a, i, j);
    } else {
        for (int64_t i = matrix_rows_before(a, first); i < matrix_rows_before(a, end); i++)
            for (int64_t j = matrix_cols_before(a, matrix_row(a, i)); j < a->cols; j++)
                panel[(matrix_row(a, i) - first) * a->n + matrix_col(a, j)] = conj(matrix_get(a, i, j));
    }
}

static void print_header(const Matrix *a, int64_t entries, FILE *file) {
    fprintf(file, "%%%%MatrixMarket matrix coordinate %s\n%d %d %-20lld\n",
            a->layout.scalar->width == 1 ? "real symmetric" : "complex hermitian", a->n, a->n,
            (long long)entries);
}

static int64_t print_panel(const Matrix *a, int first, int end, const double complex *panel, FILE *file) {
    int64_t entries = 0;
    for (int col = first; col < end; col++, panel += a->n)
        for (int row = col; row < a->n; row++)
            if (panel[row] != 0) {
                fprintf(file, a->layout.scalar->width == 1 ? "%d %d %.17g\n" : "%d %d %.17g %.17g\n", row + 1,
                        col + 1, creal(panel[row]), row == col ? 0 : cimag(panel[row]));
                entries++;
            }
    return entries;
}

/* Collective. Streams a Matrix Market draft through rank 0, where it returns whether that is whole. */
static bool write_draft(const char *name, const Matrix *a, char triangle) {
    FILE *file = draft_open(name);
    const int width = PANEL_ENTRIES / a->n + 1;
    double complex *panel = own_array((int64_t)width * a->n, sizeof *panel);
    int64_t entries = 0;
    if (file)
        print_header(a, 0, file);
    for (int first = 0; first < a->n; first += width) {
        const int end = a->n - first > width ? first + width : a->n;
        fill_panel(a, triangle, first, end, panel);
        a->layout.grid.sum((double *)panel, 2 * (int64_t)(end - first) * a->n);
        entries += file ? print_panel(a, first, end, panel, file) : 0;
    }
    own_free(panel);
    if (file && fseek(file, 0, SEEK_SET) == 0) /* which fails only if a write has */
        print_header(a, entries, file);
    const bool whole = draft_close(file, name);
    /* The others wait for the disk here, and not in the next routine. */
    a->layout.grid.sum(&(double){0}, 1);
    return whole;
}

static void conclude(bool with_overlap) {
    SolveLog *log = &probe.log->head.solves;
    draft_settle(WATCH_MATRIX, !log->save_error[0]);
    if (with_overlap)
        draft_settle(WATCH_OVERLAP, !log->save_error[0]);
    log->saved_overlap = with_overlap;
    log->saved_solve = log->eigensolves + 1;
}

static void save_matrices(const Operands *call, bool due, bool paired) {
    steps_switch("save");
    if (call->role == ROLE_CHOLESKY && operands_any(call, due || (session.rank == 0 && factors.all == 1)))
        have_s = write_draft(WATCH_OVERLAP, &call->a, call->triangle);
    if (call->role == ROLE_REDUCTION &&
        operands_any(call, due && have_s && call->b.data == factor && factors.order == call->a.n &&
                               (factors.since_eigensolve == 1 || factors.all == 1)))
        have_h = write_draft(WATCH_MATRIX, &call->a, call->triangle);
    if (call->role == ROLE_EIGENSOLVE && operands_any(call, due && !paired)) {
        write_draft(WATCH_MATRIX, &call->a, call->triangle);
        if (call->b.n)
            write_draft(WATCH_OVERLAP, &call->b, call->triangle);
        have_s &= call->b.n == 0;
    }
    if (call->role == ROLE_EIGENSOLVE && due)
        conclude(paired || call->b.n);
}

void save_before(const Operands *call) {
    const int64_t wanted = session.config->numbers.save;
    if (wanted == SAVE_NONE)
        return;
    const bool paired = have_h && factors.reduced_order == call->a.n && call->b.n == 0;
    have_h = false;
    if (call->role == ROLE_CHOLESKY) {
        have_s = false;
        factor = call->a.data;
        factors.order = call->a.n;
        factors.all++;
        factors.since_eigensolve++;
    }
    if (call->readable)
        save_matrices(call,
                      session.rank == 0 &&
                          (wanted == SAVE_LAST || wanted == probe.log->head.solves.eigensolves + 1),
                      paired);
    factors.reduced_order = call->role == ROLE_REDUCTION ? call->a.n : 0;
    if (call->role == ROLE_EIGENSOLVE)
        factors.since_eigensolve = 0;
}

void save_tidy(void) {
    if (session.config->numbers.save == SAVE_NONE)
        return;
    draft_settle(WATCH_MATRIX, false);
    draft_settle(WATCH_OVERLAP, false);
}
