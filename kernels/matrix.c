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
    a->data = nullptr;
}

Matrix matrix_copy(const Matrix *a) {
    Matrix copy = matrix_new(&a->layout, a->m, a->n);
    memcpy(copy.data, a->data, (size_t)(a->rows * a->cols) * a->layout.scalar->bytes);
    return copy;
}

/* Each number's bits are weighted by odd factors for its row and column, so any one change changes the sum. */
uint64_t matrix_digest(const Matrix *a, int columns) {
    const int64_t width = a->layout.scalar->width, count = a->rows * width;
    uint64_t *weights = own_array(count, sizeof *weights), digest = 0;
    for (int64_t k = 0; k < count; k++)
        weights[k] = random_mix((uint64_t)(matrix_row(a, k / width) * width + k % width)) | 1;
    for (int64_t j = 0, end = matrix_cols_before(a, columns); j < end; j++) {
        const double *column = matrix_column(a, j);
        uint64_t sum = 0, bits;
        for (int64_t k = 0; k < count; k++) {
            memcpy(&bits, &column[k], sizeof bits);
            sum += (bits ^ bits >> 32) * weights[k];
        }
        digest += sum * (random_mix(~(uint64_t)matrix_col(a, j)) | 1);
    }
    own_free(weights);
    return digest;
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
        /* ScaLAPACK ignores the diagonal's imaginary parts, and pzhengst leaves rounding in them. */
        const int64_t diagonal = matrix_rows_before(a, matrix_col(a, j));
        if (diagonal < a->rows && matrix_row(a, diagonal) == matrix_col(a, j))
            matrix_set(a, diagonal, j, creal(matrix_get(a, diagonal, j)));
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
