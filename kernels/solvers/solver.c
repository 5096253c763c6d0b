#include "kernels/solvers/solver.h"

#include "diag/probe/phase.h"

#include <limits.h>
#include <math.h>

/* p?ormtr needs (rows + cols + block) x block entries and p?lasrt rows x (block + cols), or 2 x block integers,
 * behind what the driver has used. Neither is part of the drivers' answer to a query. */
double solver_margin(double n, double block, double rows, double cols) {
    return 8 * n + 2 * block * (rows + cols + 2 * block);
}

double solver_reduction(const SolverSizes *s) {
    const double side = ceil(s->n / floor(sqrt(s->ranks)));
    return side * (side + 256);
}

double solver_reduction_touched(const SolverSizes *s, double vectors, double spread) {
    const double copy = s->width * solver_reduction(s), swap = vectors + spread / sqrt(s->ranks);
    /* The way into the square grid leads through BLACS's buffers. */
    return (s->width == 1 ? fmax(copy, swap) : copy + swap) +
           (s->ranks > 1 ? s->width * s->rows * s->cols / 2 : 0);
}

static int workspace_length(int given, double asked) {
    return given ? given : (int)fmin(fmax(ceil(asked), 1), INT_MAX);
}

/* Some routines write more than the first entry during a query. */
typedef struct {
    double work[16], rwork[16];
    int iwork[16], info;
} Answer;

static Answer ask_workspace(SolverCall *call, const Eigenproblem *problem) {
    Answer answer = {.info = 0};
    answer.info = call(problem, &(Workspace){answer.work, answer.rwork, answer.iwork, -1, -1, -1});
    return answer;
}

int solver_query(SolverCall *call, const Eigenproblem *problem) {
    return workspace_length(0, ask_workspace(call, problem).work[0]);
}

int solver_call(SolverCall *call, const Eigenproblem *problem, int64_t extra) {
    const Matrix *a = problem->a;
    const Layout *layout = &a->layout;
    const Answer asked = ask_workspace(call, problem);
    if (asked.info != 0)
        return asked.info;

    double margin = 0, real_margin = 0, integer_margin = 0;
    if (!problem->tuning.queried) {
        margin =
            solver_margin(a->n, layout->block, (double)grid_share(a->n, layout->block, 0, layout->grid.rows),
                          (double)grid_share(a->n, layout->block, 0, layout->grid.cols));
        real_margin = margin + (double)extra;
        integer_margin = 8.0 * (a->n + layout->block + layout->grid.ranks);
    }
    const bool real = layout->scalar->width == 1;
    Workspace space = {
        .lwork = workspace_length(problem->tuning.lwork, asked.work[0] + (real ? real_margin : margin)),
        .lrwork = workspace_length(problem->tuning.lrwork, real ? 0 : asked.rwork[0] + real_margin),
        .liwork = workspace_length(problem->tuning.liwork, asked.iwork[0] + integer_margin)};
    space.work = own_workspace(space.lwork, layout->scalar->bytes);
    space.rwork = own_workspace(space.lrwork, sizeof(double));
    space.iwork = own_workspace(space.liwork, sizeof(int));
    const int info = call(problem, &space);
    own_free(space.iwork);
    own_free(space.rwork);
    own_free(space.work);
    return info;
}
