#include "kernels/solvers/bisection.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"

#include <math.h>
#include <stdio.h>

BisectionOutputs bisection_outputs;

/* A cluster's vectors must all fit on one rank. Room that no cluster needs is never touched. */
static double cluster_room(double n, double wanted, double ranks) {
    return n * fmin(wanted, fmax(512, ceil(wanted / ranks)));
}

int bisection_solve(const char *routine, SolverCall *call, const Eigenproblem *problem) {
    const int n = problem->a->n, ranks = problem->a->layout.grid.ranks;
    BisectionOutputs *out = &bisection_outputs;
    *out = (BisectionOutputs){0, 0, own_array(n, sizeof(int)), own_array(2 * ranks, sizeof(int)),
                              own_array(ranks, sizeof(double))};
    const int info = solver_call(call, problem, (int64_t)cluster_room(n, problem->wanted, ranks));
    own_free(out->gaps);
    own_free(out->clusters);
    own_free(out->failed);

    static const char *const bits[] = {"some eigenvectors did not converge",
                                       "the workspace was too small to orthogonalise a cluster of eigenvectors",
                                       "the workspace was too small for all the eigenvectors",
                                       "bisection failed", "the overlap is not positive definite"};
    char meaning[320] = "no documented value";
    for (int bit = 0, used = 0; info > 0 && bit < 5; bit++)
        if (info >> bit & 1)
            used +=
                snprintf(meaning + used, sizeof meaning - (size_t)used, "%s%s", used ? "; " : "", bits[bit]);
    return failure_from_info(routine, info, meaning);
}

SolverNeed bisection_need(const SolverSizes *s) {
    const double vectors = (ceil(s->wanted / s->ranks) + 15) * s->n,
                 spread = s->rows * s->cols * s->wanted / s->n;
    return (SolverNeed){fmax(vectors + spread, solver_reduction(s)) + cluster_room(s->n, s->wanted, s->ranks),
                        solver_reduction_touched(s, vectors, spread)};
}
