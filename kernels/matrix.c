#include "kernels/matrix.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/random.h"

#include <math.h>

Matrix matrix_shape(const Layout *layout, int m, int n) {
    const Grid *grid = &layout->grid;
    const int64_t rows = grid_share(m, layout->block, grid->row, grid->rows);
    const int64_t cols = grid_share(n, layout->block, grid->col, grid->cols);
    return (Matrix){.layout = *layout,
                    .m = m,
                    .n = n,
                    .rows = rows,
                    .cols = cols,
                    .desc = {1, grid->context, m, n, layout->block, layout->block, 0, 0, rows ? (int)rows : 1}};
}

Matrix matrix_new(const Layout *layout, int m, int n) {
    Matrix a = matrix_shape(layout, m, n);
    /* The descriptor promises a leading dimension of 1 even to a rank with no rows. */
    a.data = own_array(a.desc[8] * (a.cols ? a.cols : 1), layout->scalar->bytes);
    return a;
}

void matrix_free(Matrix *a) {
    own_free(a->data);
    a->data = NULL;
}

Matrix matrix_copy(const Matrix *a, const Layout *layout) {
    Matrix copy = matrix_new(layout, a->m, a->n);
    if (matrix_same_layout(layout, &a->layout))
        memcpy(copy.data, a->data, (size_t)(a->rows * a->cols) * layout->scalar->bytes);
    else
        layout->scalar->gemr2d(&a->m, &a->n, WHOLE(a), WHOLE(&copy), &layout->grid.context);
    return copy;
}

Layout matrix_column_layout(const Layout *layout, int block) {
    Layout columns = {layout->grid, block, layout->scalar};
    if (layout->grid.rows > 1) {
        phase_begin("grid");
        columns.grid = grid_create(1, layout->grid.ranks);
        phase_end();
    }
    return columns;
}

void matrix_mirror(Matrix *a, const char *uplo, Matrix *scratch) {
    const size_t bytes = a->layout.scalar->bytes;
    a->layout.scalar->tran(&a->n, &a->n, ONE, WHOLE(a), ZERO, WHOLE(scratch));
    for (int64_t j = 0; j < a->cols; j++) {
        const int64_t first = uplo[0] == 'L' ? 0 : matrix_rows_before(a, matrix_col(a, j) + 1);
        const int64_t end = uplo[0] == 'L' ? matrix_rows_before(a, matrix_col(a, j)) : a->rows;
        const size_t at = (size_t)(j * a->rows + first) * bytes;
        memcpy((char *)a->data + at, (const char *)scratch->data + at, (size_t)(end - first) * bytes);
    }
}

int matrix_cholesky(Matrix *a, const char *uplo) {
    int info = 0;
    a->layout.scalar->potrf(uplo, &a->n, WHOLE(a), &info, 1);
    return failure_from_info(a->layout.scalar->potrf_name, info,
                             "the leading minor of that order is not positive definite");
}

void matrix_rotate_phases(Matrix *a) {
    if (a->layout.scalar->width == 1)
        return;
    double complex *turn = own_array(a->n, sizeof *turn);
    for (int i = 0; i < a->n; i++)
        turn[i] = cexp(2 * M_PI * random_at(-1, i) * I);
    for (int64_t j = 0; j < a->cols; j++) {
        const int64_t col = matrix_col(a, j);
        for (int64_t i = 0; i < a->rows; i++) {
            const int64_t row = matrix_row(a, i);
            if (row != col)
                matrix_set(a, i, j, matrix_get(a, i, j) * (turn[row] * conj(turn[col])));
        }
    }
    own_free(turn);
}
