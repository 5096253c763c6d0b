#include "kernels/check.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/vector.h"

#include <float.h>
#include <math.h>

static double complex *overlap_product(const Matrix *s, int n, const double complex *x, double *norm) {
    if (s)
        return vector_product(s, n, x, norm);
    double complex *copy = own_array(n, sizeof *copy);
    for (int i = 0; i < n; i++)
        copy[i] = x[i];
    return copy;
}

/* With y = Z x for a random x, H y must equal S Z (w x), and Z^H S y must give x back. */
static Accuracy measure_eigenpairs(const Matrix *h, const Matrix *s, const Eigenpairs *pairs, int64_t seed) {
    const int n = h->n, count = pairs->count;
    double h_norm = 0, s_norm = 1;
    double complex *x = vector_probe(n, count, seed), *wx = own_array(n, sizeof *wx);
    for (int i = 0; i < count; i++)
        wx[i] = pairs->values[i] * x[i];
    double complex *y = vector_product(&pairs->vectors, count, x, NULL);
    double complex *wy = vector_product(&pairs->vectors, count, wx, NULL);
    double complex *hy = vector_product(h, n, y, &h_norm);
    double complex *swy = overlap_product(s, n, wy, &s_norm), *sy = overlap_product(s, n, y, NULL);
    double complex *back = vector_adjoint_product(&pairs->vectors, count, sy);

    const double largest = fmax(fabs(pairs->values[0]), fabs(pairs->values[count - 1]));
    const double unit = (n + 8) * DBL_EPSILON * pairs->condition * pairs->slack;
    const double scale = (h_norm + largest * s_norm) * vector_distance(y, NULL, n);
    const Accuracy accuracy = {vector_distance(hy, swy, n) / fmax(unit * scale, DBL_MIN),
                               vector_distance(back, x, count) / unit};
    void *const vectors[] = {x, wx, y, wy, hy, swy, sy, back};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        own_free(vectors[i]);
    return accuracy;
}

int check_eigenpairs(const Matrix *h, const Matrix *s, const Eigenpairs *pairs, int64_t seed, Accuracy *worst) {
    const double *w = pairs->values;
    for (int i = 0; i < pairs->count; i++)
        if (!isfinite(w[i]) || (i > 0 && w[i] < w[i - 1]))
            failure_set(WRONG_RESULT, pairs->routine, "%s reported success, but eigenvalue %d is %.17g, %s",
                        pairs->routine, i + 1, w[i],
                        isfinite(w[i]) ? "below the one before" : "not a finite number");
    const Accuracy got = measure_eigenpairs(h, s, pairs, seed);
    if (!(got.residual <= CHECK_LIMIT && got.orthogonality <= CHECK_LIMIT))
        failure_set(
            WRONG_RESULT, pairs->routine,
            "the solve with %s reported success, but its eigenpairs are wrong: scaled residual %.3g, scaled "
            "loss of orthogonality %.3g (a right answer stays under %g)",
            pairs->routine, got.residual, got.orthogonality, CHECK_LIMIT);
    worst->residual = fmax(worst->residual, got.residual);
    worst->orthogonality = fmax(worst->orthogonality, got.orthogonality);
    return failure_agree();
}

/* For y = P x, P S y must be 2 y, and S P H y must be 2 H y. */
double check_density(const Matrix *h, const Matrix *s, const Matrix *density, int64_t seed) {
    const int n = h->n;
    double complex *x = vector_probe(n, n, seed), *y = vector_hermitian_product(density, 'L', x);
    double complex *sy = vector_product(s, n, y, NULL), *psy = vector_hermitian_product(density, 'L', sy);
    double complex *hy = vector_product(h, n, y, NULL), *phy = vector_hermitian_product(density, 'L', hy);
    double complex *sphy = vector_product(s, n, phy, NULL);
    double wrong = 0, size = 0;
    for (int i = 0; i < n; i++) {
        wrong += pow(cabs(psy[i] / 2 - y[i]), 2) + pow(cabs(sphy[i] / 2 - hy[i]), 2);
        size += pow(cabs(y[i]), 2);
    }
    double error = isfinite(wrong / size) ? sqrt(wrong / size) : HUGE_VAL;
    grid_max(&error, 1);
    void *const vectors[] = {x, y, sy, psy, hy, phy, sphy};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        own_free(vectors[i]);
    return error;
}

/* Column k of `a` from the diagonal down, on every rank. */
static void share_column(const Matrix *a, int k, double complex *column) {
    const int64_t j = matrix_cols_before(a, k);
    for (int i = k; i < a->n; i++)
        column[i] = 0;
    if (j < a->cols && matrix_col(a, j) == k)
        for (int64_t i = matrix_rows_before(a, k); i < a->rows; i++)
            column[matrix_row(a, i)] = matrix_get(a, i, j);
    grid_sum((double *)(column + k), 2 * (int64_t)(a->n - k));
}

int check_definite(const Matrix *s) {
    Matrix a = matrix_copy(s, &s->layout);
    double complex *column = own_array(a.n, sizeof *column), *local = own_array(a.rows, sizeof *local);
    double *removed = own_array(a.n, sizeof *removed); /* what elimination has taken from each diagonal entry */
    int minor = 0;
    for (int k = 0; k < a.n && !minor; k++) {
        share_column(&a, k, column);
        const double pivot = creal(column[k]);
        if (!(pivot > 4 * a.n * DBL_EPSILON * removed[k])) {
            minor = k + 1;
            continue;
        }
        for (int i = k + 1; i < a.n; i++)
            removed[i] += creal(column[i] * conj(column[i])) / pivot;
        for (int64_t i = matrix_rows_before(&a, k); i < a.rows; i++)
            local[i] = column[matrix_row(&a, i)] / pivot;
        for (int64_t j = matrix_cols_before(&a, k + 1); j < a.cols; j++) {
            const double complex factor = conj(column[matrix_col(&a, j)]);
            for (int64_t i = matrix_rows_before(&a, matrix_col(&a, j)); factor != 0 && i < a.rows; i++)
                matrix_set(&a, i, j, matrix_get(&a, i, j) - local[i] * factor);
        }
    }
    own_free(removed);
    own_free(local);
    own_free(column);
    matrix_free(&a);
    return minor;
}
