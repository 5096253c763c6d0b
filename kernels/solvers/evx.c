/* Bisection and inverse iteration. */
#include "kernels/solvers/bisection.h"

void pdsyevx_(const char *jobz, const char *range, const char *uplo, const int *n, DISTRIBUTED,
              const double *vl, const double *vu, const int *il, const int *iu, const double *abstol, int *m,
              int *nz, double *w, const double *orfac, DISTRIBUTED, void *work, const int *lwork, int *iwork,
              const int *liwork, int *ifail, int *iclustr, double *gap, int *info, size_t, size_t, size_t);
void pzheevx_(const char *jobz, const char *range, const char *uplo, const int *n, DISTRIBUTED,
              const double *vl, const double *vu, const int *il, const int *iu, const double *abstol, int *m,
              int *nz, double *w, const double *orfac, DISTRIBUTED, void *work, const int *lwork, double *rwork,
              const int *lrwork, int *iwork, const int *liwork, int *ifail, int *iclustr, double *gap,
              int *info, size_t, size_t, size_t);

static int evx_call(const Eigenproblem *p, Workspace *s) {
    BisectionOutputs *out = &bisection_outputs;
    const char *range = p->wanted < p->a->n ? "I" : "A";
    int info = 0;
    if (p->a->layout.scalar->width == 1)
        pdsyevx_("V", range, p->uplo, &p->a->n, WHOLE(p->a), ZERO, ZERO, &FIRST, &p->wanted, &p->tuning.abstol,
                 &out->values, &out->vectors, p->values, &p->tuning.orfac, WHOLE(p->z), s->work, &s->lwork,
                 s->iwork, &s->liwork, out->failed, out->clusters, out->gaps, &info, 1, 1, 1);
    else
        pzheevx_("V", range, p->uplo, &p->a->n, WHOLE(p->a), ZERO, ZERO, &FIRST, &p->wanted, &p->tuning.abstol,
                 &out->values, &out->vectors, p->values, &p->tuning.orfac, WHOLE(p->z), s->work, &s->lwork,
                 s->rwork, &s->lrwork, s->iwork, &s->liwork, out->failed, out->clusters, out->gaps, &info, 1, 1,
                 1);
    return info;
}

static int evx_solve(const Eigenproblem *problem) {
    return bisection_solve(solver_routine(&solver_evx, problem->a), evx_call, problem);
}

const Solver solver_evx = {.name = "evx",
                           .routines = {"pdsyevx", "pzheevx"},
                           .bisects = true,
                           .slack = SUBSET_SLACK,
                           .solve = evx_solve,
                           .call = evx_call,
                           .need = bisection_need};
