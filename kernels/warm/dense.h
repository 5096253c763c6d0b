/* The warm solver's arithmetic: PBLAS calls on whole matrices in either precision, and passes between the two.
 */
#ifndef MINISCF_DENSE_H
#define MINISCF_DENSE_H

#include "kernels/matrix.h"

/* Whether PBLAS is to work in wide panels, which suit large products. All ranks must choose alike. */
void dense_use_wide_panels(bool wide);

/* Of all calls so far, on all ranks together. */
extern double dense_flops;

/* The same grid and block, in single precision. */
Layout dense_single_layout(const Layout *layout);

/* An m x n matrix in the storage of one that is at least as large each way. */
Matrix dense_view(const Matrix *storage, int m, int n);

/* Real numbers in the local part. */
static inline int64_t dense_count(const Matrix *a) {
    return a->rows * a->cols * a->layout.scalar->width;
}

/* Collective. C = alpha op(A) op(B) + beta C, where `ops` has N, or H for the adjoint, for each of A and B. */
void dense_multiply(const char ops[2], double alpha, const Matrix *a, const Matrix *b, double beta, Matrix *c);

/* Collective. The lower triangle of C = alpha op(A) op(A)^H. */
void dense_square(char op, double alpha, const Matrix *a, Matrix *c);

/* Collective, single precision. The lower triangle of C = alpha (A B^H + B A^H). */
void dense_cross(double alpha, const Matrix *a, const Matrix *b, Matrix *c);

/* Collective. Factors the lower triangle in place; false if it is not positive definite. */
bool dense_cholesky(Matrix *a);

/* Collective. A = A L^-H. */
void dense_divide(Matrix *a, const Matrix *factor);

/* Collective, single precision. Copies as many columns as `to` has, from column `first` on. */
void dense_columns(const Matrix *from, int first, Matrix *to);

/* The rest do not communicate, and take single-precision matrices unless they say otherwise. */
void dense_copy(const Matrix *from, Matrix *to);

/* y = a x + b y */
void dense_combine(float a, const Matrix *x, float b, Matrix *y);

/* Adds to the diagonal: values[i], or `constant` if `values` is NULL. */
void dense_shift(Matrix *a, const double *values, double constant);

/* Adds this rank's diagonal entries into `values`. */
void dense_diagonal(const Matrix *a, double *values);

/* single = from - reference, for double-precision `from` and `reference` (which may be NULL). */
void dense_narrow(const Matrix *from, const Matrix *reference, Matrix *single);

/* Copies or adds into a double-precision matrix; on and below the diagonal alone if `lower`. */
void dense_widen(const Matrix *single, bool add, bool lower, Matrix *to);

/* Collective. The Frobenius norm. */
double dense_norm(const Matrix *a);

/* Collective. The largest column sum of absolute values, which bounds the 2-norm of a Hermitian matrix. */
double dense_column_norm(const Matrix *a);

#endif
