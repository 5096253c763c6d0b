#ifndef MINISCF_TRIANGULAR_H
#define MINISCF_TRIANGULAR_H

#include "kernels/matrix.h"

/* Collective, and without the BLAS. Solves T x = b, or T^H x = b, for the triangle 'L' or 'U' of a matrix and a
 * vector that every rank holds whole. Free x with own_free. */
double complex *triangular_solve(const Matrix *a, char triangle, bool adjoint, const double complex *b);

#endif
