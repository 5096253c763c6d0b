/* What evx and gvx share: bisection, then inverse iteration. */
#ifndef MINISCF_BISECTION_H
#define MINISCF_BISECTION_H

#include "kernels/solvers/solver.h"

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
