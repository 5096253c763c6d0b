/* Dense linear solves with one right-hand side. All are collective and return an agreed failure. */
#ifndef MINISCF_LINEAR_H
#define MINISCF_LINEAR_H

#include "kernels/matrix.h"

typedef struct {
    const char *name;
    const char *routines[2];            /* the factorisation, real and complex */
    const char *solvers[2];             /* what follows it */
    double flops;                       /* times n^3, in real arithmetic */
    bool definite;                      /* needs a Hermitian positive definite matrix */
    int (*solve)(Matrix *a, Matrix *b); /* destroys a, and replaces b with the solution */
} LinearMethod;

extern const LinearMethod linear_lu, linear_cholesky, linear_qr;

/* Fills a matrix with random entries that depend on the seed and position alone. Does not communicate. */
void linear_generate(Matrix *a, bool definite, int64_t seed);

/* Fills the column b with A times a known solution, and returns the unit of HPL's scaled residual for it. HPL
 * takes that unit from the solution under test. */
double linear_pose(const Matrix *a, int64_t seed, Matrix *b);

/* The largest distance of the column x from that known solution. */
double linear_error(const Matrix *x, int64_t seed);

/* The largest entry of A x - b. Returns the digest of x through `digest`. */
double linear_residual(const Matrix *a, const Matrix *x, const Matrix *b, uint64_t *digest);

#endif
