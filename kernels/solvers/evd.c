/* Divide and conquer: Siesta's default. */
#include "kernels/failure.h"
#include "kernels/share.h"
#include "kernels/solvers/solver.h"

void pdsyevd_(const char *jobz, const char *uplo, const int *n, DISTRIBUTED, double *w, DISTRIBUTED, void *work,
              const int *lwork, int *iwork, const int *liwork, int *info, size_t, size_t);
void pzheevd_(const char *jobz, const char *uplo, const int *n, DISTRIBUTED, double *w, DISTRIBUTED, void *work,
              const int *lwork, double *rwork, const int *lrwork, int *iwork, const int *liwork, int *info,
              size_t, size_t);

static int evd_call(const Eigenproblem *p, Workspace *s) {
    int info = 0;
    if (p->a->layout.scalar->width == 1)
        pdsyevd_("V", p->uplo, &p->a->n, WHOLE(p->a), p->values, WHOLE(p->z), s->work, &s->lwork, s->iwork,
                 &s->liwork, &info, 1, 1);
    else
        pzheevd_("V", p->uplo, &p->a->n, WHOLE(p->a), p->values, WHOLE(p->z), s->work, &s->lwork, s->rwork,
                 &s->lrwork, s->iwork, &s->liwork, &info, 1, 1);
    return info;
}

static int evd_solve(const Eigenproblem *problem) {
    const Matrix *a = problem->a;
    TRY(failure_from_info(solver_routine(&solver_evd, a), solver_call(evd_call, problem, 0),
                          "an eigenvalue of a tridiagonal part did not converge"));
    /* For a matrix of one block, pdstedc leaves the eigenvalues on its owner alone, whatever the manual says.
     */
    if (a->n <= a->layout.block)
        share_bytes(problem->values, a->n * (int)sizeof(double));
    return 0;
}

static SolverNeed evd_need(const SolverSizes *s) {
    const double entries = (1 + s->width) * s->rows * s->cols + 9 * s->n;
    return (SolverNeed){.longest = entries, .touched = entries};
}

const Solver solver_evd = {.name = "evd",
                           .routines = {"pdsyevd", "pzheevd"},
                           .all_values = true,
                           .all_vectors = true,
                           .slack = 1,
                           .solve = evd_solve,
                           .call = evd_call,
                           .need = evd_need};
