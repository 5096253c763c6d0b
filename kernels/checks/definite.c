#include "kernels/checks/definite.h"

#include "diag/probe/phase.h"
#include "kernels/share.h"

#include <float.h>

/* Column k of `a` from the diagonal down, on every rank. */
static void share_column(const Matrix *a, int k, double complex *column) {
    const int64_t j = matrix_cols_before(a, k);
    for (int i = k; i < a->n; i++)
        column[i] = 0;
    if (j < a->cols && matrix_col(a, j) == k)
        for (int64_t i = matrix_rows_before(a, k); i < a->rows; i++)
            column[matrix_row(a, i)] = matrix_get(a, i, j);
    share_sum((double *)(column + k), 2 * (int64_t)(a->n - k));
}

int check_definite(const Matrix *s) {
    Matrix a = matrix_copy(s);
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
