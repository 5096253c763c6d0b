/* The generalized driver that Siesta 3 could call: factor, reduce, evx and back-transform in one routine. */
#include "kernels/solvers/bisection.h"

void pdsygvx_(const int *type, const char *jobz, const char *range, const char *uplo, const int *n, DISTRIBUTED,
              DISTRIBUTED, const double *vl, const double *vu, const int *il, const int *iu,
              const double *abstol, int *m, int *nz, double *w, const double *orfac, DISTRIBUTED, void *work,
              const int *lwork, int *iwork, const int *liwork, int *ifail, int *iclustr, double *gap, int *info,
              size_t, size_t, size_t);
void pzhegvx_(const int *type, const char *jobz, const char *range, const char *uplo, const int *n, DISTRIBUTED,
              DISTRIBUTED, const double *vl, const double *vu, const int *il, const int *iu,
              const double *abstol, int *m, int *nz, double *w, const double *orfac, DISTRIBUTED, void *work,
              const int *lwork, double *rwork, const int *lrwork, int *iwork, const int *liwork, int *ifail,
              int *iclustr, double *gap, int *info, size_t, size_t, size_t);

static int gvx_call(const Eigenproblem *p, Workspace *s) {
    BisectionOutputs *out = &bisection_outputs;
    const char *range = p->wanted < p->a->n ? "I" : "A";
    int info = 0;
    if (p->a->layout.scalar->width == 1)
        pdsygvx_(&FIRST, "V", range, p->uplo, &p->a->n, WHOLE(p->a), WHOLE(p->b), ZERO, ZERO, &FIRST,
                 &p->wanted, &p->tuning.abstol, &out->values, &out->vectors, p->values, &p->tuning.orfac,
                 WHOLE(p->z), s->work, &s->lwork, s->iwork, &s->liwork, out->failed, out->clusters, out->gaps,
                 &info, 1, 1, 1);
    else
        pzhegvx_(&FIRST, "V", range, p->uplo, &p->a->n, WHOLE(p->a), WHOLE(p->b), ZERO, ZERO, &FIRST,
                 &p->wanted, &p->tuning.abstol, &out->values, &out->vectors, p->values, &p->tuning.orfac,
                 WHOLE(p->z), s->work, &s->lwork, s->rwork, &s->lrwork, s->iwork, &s->liwork, out->failed,
                 out->clusters, out->gaps, &info, 1, 1, 1);
    return info;
}

static int gvx_solve(const Eigenproblem *problem) {
    return bisection_solve(solver_routine(&solver_gvx, problem->a), gvx_call, problem);
}

const Solver solver_gvx = {.name = "gvx",
                           .routines = {"pdsygvx", "pzhegvx"},
                           .generalized = true,
                           .bisects = true,
                           .slack = SUBSET_SLACK,
                           .solve = gvx_solve,
                           .need = bisection_need};
