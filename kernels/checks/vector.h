/* Products of a distributed matrix with a vector that every rank holds whole, in plain loops: the checks must
 * not trust the BLAS that they are checking. Vectors are complex, so a real matrix gets two probes for one
 * pass. Every vector that is returned is new; free it with own_free. A triangle is 'L' or 'U'. */
#ifndef MINISCF_VECTOR_H
#define MINISCF_VECTOR_H

#include "kernels/matrix.h"

/* `count` random entries whose parts lie between 0.5 and 1.5 in size, so that no column goes unprobed. */
double complex *vector_probe(int64_t count, int64_t seed);

/* Collective. A x and A^H x, for the first `columns` columns. */
double complex *vector_product(const Matrix *a, int columns, const double complex *x);
double complex *vector_adjoint_product(const Matrix *a, int columns, const double complex *x);

/* Collective. A x for a Hermitian matrix of which one triangle is read. */
double complex *vector_hermitian_product(const Matrix *a, char triangle, const double complex *x);

/* Collective. T x, or T^H x, for a triangle T of the matrix. */
double complex *vector_triangular_product(const Matrix *a, char triangle, bool adjoint,
                                          const double complex *x);

/* Collective. The entries (i + below, i) of a square matrix; `below` is 0 for the diagonal and -1 for the one
 * above it. Places outside the matrix hold 0. */
double complex *vector_diagonal(const Matrix *a, int below);

/* The largest |x_i - y_i|, or |x_i| if y is NULL; infinite if any entry is not a number. */
double vector_distance(const double complex *x, const double complex *y, int64_t count);

/* The Euclidean length, without overflow or underflow; infinite if any entry is not a number. */
double vector_length(const double complex *x, int64_t count);

#endif
