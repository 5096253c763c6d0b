/* Products of a distributed matrix with a vector that every rank holds whole, in plain loops: the checks must
 * not trust the BLAS that they are checking. Vectors are complex, so a real matrix gets two probes for one
 * pass. */
#ifndef MINISCF_VECTOR_H
#define MINISCF_VECTOR_H

#include "kernels/matrix.h"

/* `count` random entries whose parts lie between 0.5 and 1.5 in size, so that no column goes unprobed, followed
 * by zeros up to `length`. Free with own_free. */
double complex *vector_probe(int64_t length, int64_t count, int64_t seed);

/* Collective. y = A x, from the first `columns` columns. If `norm` is given it gets A's infinity norm, with
 * |re| + |im| for the size of an entry. Free y with own_free. */
double complex *vector_product(const Matrix *a, int columns, const double complex *x, double *norm);

/* Collective. y = A^H x for the first `columns` columns. Free y with own_free. */
double complex *vector_adjoint_product(const Matrix *a, int columns, const double complex *x);

/* Collective. y = A x for a Hermitian matrix of which the triangle 'L' or 'U' is stored. Free y with own_free.
 */
double complex *vector_hermitian_product(const Matrix *a, char triangle, const double complex *x);

/* The largest |x_i - y_i|, or |x_i| if y is NULL; infinite if any entry is not a number. */
double vector_distance(const double complex *x, const double complex *y, int64_t count);

#endif
