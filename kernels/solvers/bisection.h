/* What evx and gvx share: bisection, then inverse iteration. */
#ifndef MINISCF_BISECTION_H
#define MINISCF_BISECTION_H

#include "kernels/solvers/solver.h"

/* Vectors whose eigenvalues lie closer than this, relative to the norm, are orthogonalised, on one rank. At the
 * library's 1e-3 most of a large spectrum is one cluster. The others stay orthogonal to rounding / 1e-6. */
extern const double BISECTION_ORFAC;
#define BISECTION_SLACK 300

/* Twice the underflow threshold, which the manual gives as the most accurate. */
extern const double BISECTION_ABSTOL;

/* Collective. Makes the call with room for clusters, and decodes its info. The call finds its IFAIL, ICLUSTR
 * and GAP arrays in `bisection_outputs`. */
int bisection_solve(const char *routine, SolverCall *call, const Eigenproblem *problem);

typedef struct {
    int values, vectors;
    int *failed, *clusters;
    double *gaps;
} BisectionOutputs;
extern BisectionOutputs bisection_outputs;

SolverNeed bisection_need(const SolverSizes *sizes);

#endif
