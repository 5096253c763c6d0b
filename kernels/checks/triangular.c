/* Substitution, a few rows at a time: the ranks sum what is known of those rows, and each solves them. */
#include "kernels/checks/triangular.h"

#include "diag/probe/phase.h"

enum { ROWS_AT_ONCE = 32 };

typedef struct {
    double complex known[ROWS_AT_ONCE]; /* the rows' products with the part of x that is solved */
    double complex corner[ROWS_AT_ONCE][ROWS_AT_ONCE]; /* their entries on the diagonal block */
} Rows;

/* This rank's share of rows `first` to `end` - 1 of T, or of T^H. */
static void gather_rows(const Matrix *a, char triangle, bool adjoint, int first, int end,
                        const double complex *x, Rows *rows) {
    *rows = (Rows){{0}};
    const int64_t first_col = adjoint ? matrix_cols_before(a, first) : 0;
    const int64_t end_col = adjoint ? matrix_cols_before(a, end) : a->cols;
    const int64_t first_row = adjoint ? 0 : matrix_rows_before(a, first);
    const int64_t end_row = adjoint ? a->rows : matrix_rows_before(a, end);
    for (int64_t i = first_row; i < end_row; i++) {
        const int64_t row = matrix_row(a, i);
        for (int64_t j = first_col; j < end_col; j++) {
            const int64_t col = matrix_col(a, j);
            if (triangle == 'L' ? row < col : row > col)
                continue;
            const double complex entry = adjoint ? conj(matrix_get(a, i, j)) : matrix_get(a, i, j);
            const int64_t equation = (adjoint ? col : row) - first, unknown = adjoint ? row : col;
            if (unknown >= first && unknown < end)
                rows->corner[equation][unknown - first] = entry;
            else
                rows->known[equation] += entry * x[unknown];
        }
    }
}

double complex *triangular_solve(const Matrix *a, char triangle, bool adjoint, const double complex *b) {
    const bool forward = (triangle == 'L') != adjoint;
    const int turns = (a->n + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE;
    double complex *x = own_array(a->n, sizeof *x);
    Rows rows;
    for (int turn = 0; turn < turns; turn++) {
        const int first = ROWS_AT_ONCE * (forward ? turn : turns - 1 - turn);
        const int count = a->n - first < ROWS_AT_ONCE ? a->n - first : ROWS_AT_ONCE;
        gather_rows(a, triangle, adjoint, first, first + count, x, &rows);
        a->layout.grid.sum((double *)&rows, (int64_t)2 * ROWS_AT_ONCE * (1 + count));
        for (int done = 0; done < count; done++) {
            const int i = forward ? done : count - 1 - done;
            double complex rest = b[first + i] - rows.known[i];
            for (int j = 0; j < count; j++) /* what is not solved yet is still 0 */
                rest -= rows.corner[i][j] * x[first + j];
            x[first + i] = rest / rows.corner[i][i];
        }
    }
    return x;
}
