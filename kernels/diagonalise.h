/* Siesta's route to H z = w S z: redistribute, factor, reduce, solve, back-transform, redistribute back. Each
 * routine's output is checked before the next one gets it, so a wrong result names the routine that made it. */
#ifndef MINISCF_DIAGONALISE_H
#define MINISCF_DIAGONALISE_H

#include "kernels/solvers/solver.h"

/* The first `count` eigenpairs. */
typedef struct {
    Matrix vectors; /* n x n, in the layout of H */
    double *values; /* n, on every rank */
    int count;
    const char *routine;
} Eigenpairs;

typedef struct {
    const Solver *solver;
    Layout layout; /* where the solver works; H and S may live elsewhere */
    const char *uplo;
    int wanted;
    SolverTuning tuning;
    bool share_work;      /* one WORK size for the reduction and the solver */
    bool plain_reduction; /* p?sygst, not p?syngst */
    bool keep_factor;     /* factor S once */
    bool regrid;          /* make and free a grid around every solve */

    /* State, which starts as zero. S must be the same in every solve. */
    Matrix factor;
    OverlapProbe overlap;
    int64_t solves;
    int64_t unproven;               /* solves whose subset could not be shown to be complete */
    double residual, orthogonality; /* the worst scaled errors so far */
} Diagonaliser;

/* Collective. Frees `h`, and leaves `s` (NULL for a standard problem) as it is. On success pairs->vectors is a
 * new matrix in h's layout; pairs->values must have room for n. */
int diagonalise(Diagonaliser *diagonaliser, Matrix *h, const Matrix *s, Eigenpairs *pairs);

/* Collective. The route's reduction of A to standard form, by the factor in B, with no check. */
int diagonalise_reduce(const Diagonaliser *diagonaliser, Eigenproblem p);

/* Frees the route's state. */
void diagonalise_end(Diagonaliser *diagonaliser);

/* Collective. Call after a failed solve: if `s` is not positive definite, replaces the failure with bad input
 * that names `source`. Returns 1. */
int diagonalise_blame(const Diagonaliser *diagonaliser, const Matrix *s, const char *source);

#endif
