/* Multiple relatively robust representations. */
#include "kernels/failure.h"
#include "kernels/solvers/solver.h"

#include <math.h>

void pdsyevr_(const char *jobz, const char *range, const char *uplo, const int *n, DISTRIBUTED,
              const double *vl, const double *vu, const int *il, const int *iu, int *m, int *nz, double *w,
              DISTRIBUTED, void *work, const int *lwork, int *iwork, const int *liwork, int *info, size_t,
              size_t, size_t);
void pzheevr_(const char *jobz, const char *range, const char *uplo, const int *n, DISTRIBUTED,
              const double *vl, const double *vu, const int *il, const int *iu, int *m, int *nz, double *w,
              DISTRIBUTED, void *work, const int *lwork, double *rwork, const int *lrwork, int *iwork,
              const int *liwork, int *info, size_t, size_t, size_t);

static int evr_call(const Eigenproblem *p, Workspace *s) {
    const char *range = p->wanted < p->a->n ? "I" : "A";
    int info = 0, values, vectors;
    if (p->a->layout.scalar->width == 1)
        pdsyevr_("V", range, p->uplo, &p->a->n, WHOLE(p->a), ZERO, ZERO, &FIRST, &p->wanted, &values, &vectors,
                 p->values, WHOLE(p->z), s->work, &s->lwork, s->iwork, &s->liwork, &info, 1, 1, 1);
    else
        pzheevr_("V", range, p->uplo, &p->a->n, WHOLE(p->a), ZERO, ZERO, &FIRST, &p->wanted, &values, &vectors,
                 p->values, WHOLE(p->z), s->work, &s->lwork, s->rwork, &s->lrwork, s->iwork, &s->liwork, &info,
                 1, 1, 1);
    return info;
}

static int evr_solve(const Eigenproblem *problem) {
    /* At order 2 its tridiagonal solver can fail on one rank, which leaves the others waiting. */
    if (!problem->tuning.queried && problem->a->n == 2 && problem->a->layout.grid.ranks > 1)
        return solver_evd.solve(problem);
    /* pdsyevr hands pdormtr a share of the workspace that it sizes from the number of vectors, however much it
     * was given, and that share is too small for less than a block of them. */
    Eigenproblem widened = *problem;
    const Matrix *a = problem->a;
    if (!problem->tuning.queried && problem->wanted < a->layout.block)
        widened.wanted = a->n < a->layout.block ? a->n : a->layout.block;
    return failure_from_info(solver_routine(&solver_evr, a), solver_call(evr_call, &widened, 0),
                             "the tridiagonal solver failed");
}

static SolverNeed evr_need(const SolverSizes *s) {
    const double vectors = (ceil(s->wanted / s->ranks) + 30) * s->n,
                 spread = s->rows * s->cols * s->wanted / s->n;
    return (SolverNeed){fmax(vectors + spread, solver_reduction(s)),
                        solver_reduction_touched(s, vectors, spread)};
}

const Solver solver_evr = {.name = "evr",
                           .routines = {"pdsyevr", "pzheevr"},
                           .slack = SUBSET_SLACK,
                           .solve = evr_solve,
                           .call = evr_call,
                           .need = evr_need};
