#include "kernels/linear.h"

#include "diag/probe/phase.h"
#include "kernels/checks/vector.h"
#include "kernels/failure.h"
#include "kernels/random.h"
#include "kernels/share.h"
#include "kernels/solvers/solver.h"

#include <float.h>
#include <math.h>

typedef void Getrf(const int *m, const int *n, DISTRIBUTED, int *pivots, int *info);
typedef void Getrs(const char *trans, const int *n, const int *nrhs, DISTRIBUTED, const int *pivots,
                   DISTRIBUTED, int *info, size_t);
typedef void Potrs(const char *uplo, const int *n, const int *nrhs, DISTRIBUTED, DISTRIBUTED, int *info,
                   size_t);
typedef void Geqrf(const int *m, const int *n, DISTRIBUTED, void *tau, void *work, const int *lwork, int *info);
typedef void Unmqr(const char *side, const char *trans, const int *m, const int *n, const int *k, DISTRIBUTED,
                   const void *tau, DISTRIBUTED, void *work, const int *lwork, int *info, size_t, size_t);
Getrf pdgetrf_, pzgetrf_;
Getrs pdgetrs_, pzgetrs_;
Potrs pdpotrs_, pzpotrs_;
Geqrf pdgeqrf_, pzgeqrf_;
Unmqr pdormqr_, pzunmqr_;

static const char *const NO_MEANING = "no documented value";

static bool is_real(const Matrix *a) {
    return a->layout.scalar->width == 1;
}

static int lu_with(Matrix *a, Matrix *b, int *pivots) {
    int info = 0;
    phase_begin("factor");
    (is_real(a) ? pdgetrf_ : pzgetrf_)(&a->n, &a->n, WHOLE(a), pivots, &info);
    TRY(failure_from_info(linear_lu.routines[!is_real(a)], info, "the pivot with that number is exactly zero"));
    phase_end();
    phase_begin("solve");
    (is_real(a) ? pdgetrs_ : pzgetrs_)("N", &a->n, &b->n, WHOLE(a), pivots, WHOLE(b), &info, 1);
    TRY(failure_from_info(linear_lu.solvers[!is_real(a)], info, NO_MEANING));
    phase_end();
    return 0;
}

static int lu_solve(Matrix *a, Matrix *b) {
    int *pivots = own_workspace(a->rows + a->layout.block, sizeof *pivots);
    const int status = lu_with(a, b, pivots);
    own_free(pivots);
    return status;
}

static int cholesky_solve(Matrix *a, Matrix *b) {
    int info = 0;
    phase_begin("factor");
    TRY(matrix_cholesky(a, "L"));
    phase_end();
    phase_begin("solve");
    (is_real(a) ? pdpotrs_ : pzpotrs_)("L", &a->n, &b->n, WHOLE(a), WHOLE(b), &info, 1);
    TRY(failure_from_info(linear_cholesky.solvers[!is_real(a)], info, NO_MEANING));
    phase_end();
    return 0;
}

static int qr_with(Matrix *a, Matrix *b, void *tau, void *work, int lwork) {
    const Scalar *scalar = a->layout.scalar;
    int info = 0;
    phase_begin("factor");
    (is_real(a) ? pdgeqrf_ : pzgeqrf_)(&a->n, &a->n, WHOLE(a), tau, work, &lwork, &info);
    TRY(failure_from_info(linear_qr.routines[!is_real(a)], info, NO_MEANING));
    phase_end();
    phase_begin("solve");
    (is_real(a) ? pdormqr_ : pzunmqr_)("L", scalar->adjoint, &a->n, &b->n, &a->n, WHOLE(a), tau, WHOLE(b), work,
                                       &lwork, &info, 1, 1);
    TRY(failure_from_info(is_real(a) ? "pdormqr" : "pzunmqr", info, NO_MEANING));
    scalar->trsm("L", "U", "N", "N", &a->n, &b->n, ONE, WHOLE(a), WHOLE(b));
    phase_end();
    return 0;
}

static int qr_solve(Matrix *a, Matrix *b) {
    const int lwork = (int)solver_margin(a->n, a->layout.block, (double)a->rows, (double)a->cols);
    void *tau = own_workspace(a->cols + a->layout.block, a->layout.scalar->bytes);
    void *work = own_workspace(lwork, a->layout.scalar->bytes);
    const int status = qr_with(a, b, tau, work, lwork);
    own_free(work);
    own_free(tau);
    return status;
}

const LinearMethod linear_lu = {"lu", {"pdgetrf", "pzgetrf"}, {"pdgetrs", "pzgetrs"}, 2.0 / 3, false, lu_solve};
const LinearMethod linear_cholesky = {"cholesky", {"pdpotrf", "pzpotrf"}, {"pdpotrs", "pzpotrs"}, 1.0 / 3,
                                      true,       cholesky_solve};
const LinearMethod linear_qr = {
    "qr", {"pdgeqrf", "pzgeqrf"}, {"pdormqr and pdtrsm", "pzunmqr and pztrsm"}, 4.0 / 3, false, qr_solve};

void linear_generate(Matrix *a, bool definite, int64_t seed) {
    int64_t *rows = own_array(a->rows, sizeof *rows);
    for (int64_t i = 0; i < a->rows; i++)
        rows[i] = matrix_row(a, i);
    const bool real = is_real(a);
    for (int64_t j = 0; j < a->cols; j++) {
        const int64_t col = matrix_col(a, j);
        double *column = matrix_column(a, j);
        for (int64_t i = 0; i < a->rows; i++) {
            const bool mirrored = definite && rows[i] < col, diagonal = definite && rows[i] == col;
            const int64_t at = 2 * (mirrored ? col + rows[i] * a->m : rows[i] + col * a->m);
            column[real ? i : 2 * i] = random_at(seed, at) + (diagonal ? a->m : 0);
            if (!real)
                column[2 * i + 1] = diagonal ? 0 : random_at(seed, at + 1) * (mirrored ? -1 : 1);
        }
    }
    own_free(rows);
}

/* The largest row sum, with |re| + |im| for the size of an entry. */
static double infinity_norm(const Matrix *a) {
    const int64_t width = a->layout.scalar->width, count = a->rows * width;
    double *local = own_array(count, sizeof *local), *sums = own_array(a->m, sizeof *sums), norm = 0;
    for (int64_t j = 0; j < a->cols; j++) {
        const double *column = matrix_column(a, j);
        for (int64_t k = 0; k < count; k++)
            local[k] += fabs(column[k]);
    }
    for (int64_t k = 0; k < count; k++)
        sums[matrix_row(a, k / width)] += local[k];
    share_sum(sums, a->m);
    for (int i = 0; i < a->m; i++)
        norm = fmax(norm, sums[i]);
    own_free(sums);
    own_free(local);
    return norm;
}

static double complex *known_solution(const Matrix *like, int64_t seed) {
    double complex *solution = vector_probe(like->m, seed);
    for (int i = 0; is_real(like) && i < like->m; i++)
        solution[i] = creal(solution[i]);
    return solution;
}

double linear_error(const Matrix *x, int64_t seed) {
    double complex *known = known_solution(x, seed), *got = vector_product(x, 1, &(double complex){1});
    const double error = vector_distance(got, known, x->m);
    own_free(got);
    own_free(known);
    return error;
}

double linear_pose(const Matrix *a, int64_t seed, Matrix *b) {
    double complex *solution = known_solution(a, seed);
    double complex *product = vector_product(a, a->n, solution);
    for (int64_t i = 0; b->cols > 0 && i < b->rows; i++)
        matrix_set(b, i, 0, product[matrix_row(b, i)]);
    const double scale =
        infinity_norm(a) * vector_distance(solution, nullptr, a->n) + vector_distance(product, nullptr, a->n);
    own_free(product);
    own_free(solution);
    return DBL_EPSILON / 2 * scale * a->n;
}

double linear_residual(const Matrix *a, const Matrix *x, const Matrix *b, uint64_t *digest) {
    const double complex one = 1;
    double complex *solution = vector_product(x, 1, &one), *wanted = vector_product(b, 1, &one);
    double complex *got = vector_product(a, a->n, solution);
    const double residual = vector_distance(got, wanted, a->n);
    *digest = digest_of(solution, 2 * (int64_t)a->n, 0);
    own_free(got);
    own_free(wanted);
    own_free(solution);
    return residual;
}
