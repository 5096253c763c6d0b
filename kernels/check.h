/* Verdicts on a library's answer, at O(n^2) cost and without the BLAS. All are collective. */
#ifndef MINISCF_CHECK_H
#define MINISCF_CHECK_H

#include "kernels/matrix.h"

/* The first `count` eigenpairs of H z = w S z. */
typedef struct {
    Matrix vectors; /* n x n, in the layout of H */
    double *values; /* n, the same on every rank */
    int count;
    double condition; /* a lower estimate of S's condition number; 1 for a standard problem */
    double slack;     /* how much less accurate than divide and conquer the solver may rightly be */
    const char *routine;
} Eigenpairs;

/* The worst scaled errors so far. Each is near or below 1 for a right answer. */
typedef struct {
    double residual, orthogonality;
} Accuracy;

/* A scaled error above this is a wrong result. */
#define CHECK_LIMIT 100.0

/* Checks order, residual and S-orthonormality through random probe vectors. `s` is NULL for a standard problem;
 * both matrices hold both triangles. */
int check_eigenpairs(const Matrix *h, const Matrix *s, const Eigenpairs *pairs, int64_t seed, Accuracy *worst);

/* How far a closed-shell density matrix, of which the lower triangle is read, is from twice a projector on an
 * invariant subspace of H: a relative error, the same on every rank. */
double check_density(const Matrix *h, const Matrix *s, const Matrix *density, int64_t seed);

/* The order of the first leading minor of `s` that is not positive to working precision, or 0. This one costs
 * O(n^3): it decides, after a failure, whether the input or the library is to blame. */
int check_definite(const Matrix *s);

#endif
