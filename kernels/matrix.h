/* A block-cyclic matrix. Indices count from 0; the local part is stored by columns. */
#ifndef MINISCF_MATRIX_H
#define MINISCF_MATRIX_H

#include "kernels/grid.h"
#include "kernels/scalar.h"

#include <complex.h>

/* Where matrices live and what they hold. */
typedef struct {
    Grid grid;
    int block;
    const Scalar *scalar;
} Layout;

typedef struct {
    Layout layout;
    int m, n;
    int64_t rows, cols; /* of the local part; either may be 0. Our own matrices have no gap between columns */
    int desc[9];
    void *data;
} Matrix;

/* A whole matrix as a ScaLAPACK argument. */
#define WHOLE(a) (a)->data, &FIRST, &FIRST, (a)->desc

/* A zeroed m x n matrix; the caller frees it. Freeing a zeroed Matrix is allowed. */
Matrix matrix_new(const Layout *layout, int m, int n);
void matrix_free(Matrix *a);

/* The description alone, with no data. */
Matrix matrix_shape(const Layout *layout, int m, int n);

/* A new matrix with the layout and entries of `a`. */
Matrix matrix_copy(const Matrix *a);

/* This rank's share of a digest of the first columns. The shares add up to the same number in any layout. */
uint64_t matrix_digest(const Matrix *a, int columns);

/* The 1 x P layout in which Siesta keeps its matrices. Collective: makes a grid, unless `layout` has one row.
 */
Layout matrix_column_layout(const Layout *layout, int block);

static inline bool matrix_same_layout(const Layout *a, const Layout *b) {
    return a->grid.rows == b->grid.rows && a->block == b->block;
}

/* Collective. Fills the other triangle from the one that `uplo` names, by way of a matrix of the same shape. */
void matrix_mirror(Matrix *a, const char *uplo, Matrix *scratch);

/* Collective. Replaces a triangle with its Cholesky factor; returns an agreed failure. */
int matrix_cholesky(Matrix *a, const char *uplo);

/* Multiplies entry (i, j) by exp(i (phi_i - phi_j)) with fixed pseudo-random phi, which makes a real problem
 * complex and keeps its eigenvalues. Does nothing to a real matrix. */
void matrix_rotate_phases(Matrix *a);

static inline int64_t matrix_global(int64_t local, int64_t block, int64_t place, int64_t places) {
    return (local / block * places + place) * block + local % block;
}

/* The global index of a local row or column. */
static inline int64_t matrix_row(const Matrix *a, int64_t i) {
    return matrix_global(i, a->layout.block, a->layout.grid.row, a->layout.grid.rows);
}

static inline int64_t matrix_col(const Matrix *a, int64_t j) {
    return matrix_global(j, a->layout.block, a->layout.grid.col, a->layout.grid.cols);
}

/* How many local rows, or columns, lie before a global index: the local index, where this rank owns it. */
static inline int64_t matrix_rows_before(const Matrix *a, int64_t row) {
    return grid_share(row, a->layout.block, a->layout.grid.row, a->layout.grid.rows);
}

static inline int64_t matrix_cols_before(const Matrix *a, int64_t col) {
    return grid_share(col, a->layout.block, a->layout.grid.col, a->layout.grid.cols);
}

/* Local column j of a double-precision matrix: rows x width numbers. */
static inline double *matrix_column(const Matrix *a, int64_t j) {
    return (double *)a->data + j * a->desc[8] * a->layout.scalar->width;
}

static inline double complex matrix_get(const Matrix *a, int64_t i, int64_t j) {
    const double *column = matrix_column(a, j);
    return a->layout.scalar->width == 1 ? column[i] : column[2 * i] + column[2 * i + 1] * I;
}

/* A real matrix takes the real part. */
static inline void matrix_set(Matrix *a, int64_t i, int64_t j, double complex value) {
    double *column = matrix_column(a, j);
    column[i * a->layout.scalar->width] = creal(value);
    if (a->layout.scalar->width == 2)
        column[2 * i + 1] = cimag(value);
}

#endif
