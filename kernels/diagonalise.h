/* Siesta's route to H z = w S z: redistribute, factor, reduce, solve, back-transform, redistribute back. */
#ifndef MINISCF_DIAGONALISE_H
#define MINISCF_DIAGONALISE_H

#include "kernels/check.h"
#include "kernels/solvers/solver.h"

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
    Matrix factor;        /* state: start from zero, and free it after the last solve */
    double condition;     /* state */
} Diagonaliser;

/* Collective. Frees `h`, and leaves `s` (NULL for a standard problem) as it is. On success pairs->vectors is a
 * new matrix in h's layout; pairs->values must have room for n. */
int diagonalise(Diagonaliser *route, Matrix *h, const Matrix *s, Eigenpairs *pairs);

/* Collective. Call after a failed solve or check: if `s` is not positive definite, replaces the failure with
 * bad input that names `source`. Returns 1. */
int diagonalise_blame(const Matrix *s, const char *source);

#endif
