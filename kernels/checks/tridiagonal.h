/* The tridiagonal matrix that ScaLAPACK's eigensolvers leave in their input. It has the input's eigenvalues,
 * and counts those below any value in O(n), which is how a subset is shown to be complete. */
#ifndef MINISCF_TRIDIAGONAL_H
#define MINISCF_TRIDIAGONAL_H

#include "kernels/matrix.h"

typedef struct {
    int n;
    double complex *diagonal, *coupling; /* coupling[i] joins rows i - 1 and i; both from own_array */
    double size, trace;                  /* the size is about the Frobenius norm */
} Tridiagonal;

/* Collective. No manual promises that the triangle holds this matrix, so test it before you trust it. */
Tridiagonal tridiagonal_left_in(const Matrix *a, char triangle);
void tridiagonal_free(Tridiagonal *t);

/* How many eigenvalues lie below `value`. */
int tridiagonal_count(const Tridiagonal *t, double value);

#endif
