/* QR iteration. */
#include "kernels/failure.h"
#include "kernels/solvers/solver.h"

#include <math.h>

void pdsyev_(const char *jobz, const char *uplo, const int *n, DISTRIBUTED, double *w, DISTRIBUTED, void *work,
             const int *lwork, int *info, size_t, size_t);
void pzheev_(const char *jobz, const char *uplo, const int *n, DISTRIBUTED, double *w, DISTRIBUTED, void *work,
             const int *lwork, double *rwork, const int *lrwork, int *info, size_t, size_t);

static int ev_call(const Eigenproblem *p, Workspace *s) {
    int info = 0;
    if (p->a->layout.scalar->width == 1)
        pdsyev_("V", p->uplo, &p->a->n, WHOLE(p->a), p->values, WHOLE(p->z), s->work, &s->lwork, &info, 1, 1);
    else
        pzheev_("V", p->uplo, &p->a->n, WHOLE(p->a), p->values, WHOLE(p->z), s->work, &s->lwork, s->rwork,
                &s->lrwork, &info, 1, 1);
    return info;
}

static int ev_solve(const Eigenproblem *problem) {
    const int info = solver_call(ev_call, problem, 0);
    /* At order 1, pzheev returns a wrong vector with info = 0. */
    if (!problem->tuning.queried && problem->z->n == 1 && problem->z->layout.grid.rank == 0)
        matrix_set(problem->z, 0, 0, 1);
    return failure_from_info(solver_routine(&solver_ev, problem->a), info,
                             info > problem->a->n
                                 ? "the ranks computed different eigenvalues, as unlike nodes can"
                                 : "the eigenvalue with that number did not converge");
}

/* The iteration works on a copy of Z dealt out by rows, which p?gemr2d then moves through its two buffers. */
static SolverNeed ev_need(const SolverSizes *s) {
    const double by_rows = s->n * fmin(s->n, s->block * ceil(s->n / s->block / s->ranks));
    return (SolverNeed){by_rows, s->width * by_rows * (1 + (s->ranks > 1 ? 2 / sqrt(s->ranks) : 2))};
}

const Solver solver_ev = {.name = "ev",
                          .routines = {"pdsyev", "pzheev"},
                          .all_values = true,
                          .all_vectors = true,
                          .slack = 1,
                          .solve = ev_solve,
                          .call = ev_call,
                          .need = ev_need};
