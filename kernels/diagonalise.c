#include "kernels/diagonalise.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"

#include <math.h>

static void move_to_grid(Matrix *a, const Grid *grid) {
    a->layout.grid = *grid;
    a->desc[1] = grid->context;
}

/* The squared ratio of the extreme diagonal entries of a Cholesky factor. */
static double factor_condition(const Matrix *factor) {
    double extremes[2] = {0, 0};
    for (int64_t j = 0; j < factor->cols; j++) {
        const int64_t col = matrix_col(factor, j), i = matrix_rows_before(factor, col);
        if (i < factor->rows && matrix_row(factor, i) == col) {
            extremes[0] = fmax(extremes[0], cabs(matrix_get(factor, i, j)));
            extremes[1] = fmax(extremes[1], 1 / cabs(matrix_get(factor, i, j)));
        }
    }
    grid_max(extremes, 2);
    return pow(extremes[0] * extremes[1], 2);
}

static int reduce_call(const Eigenproblem *p, Workspace *space) {
    int info = 0;
    double scale = 1; /* the routine always returns 1 */
    p->a->layout.scalar->hengst(&FIRST, p->uplo, &p->a->n, WHOLE(p->a), WHOLE(p->b), &scale, space->work,
                                &space->lwork, &info, 1);
    return info;
}

static int reduce_problem(const Diagonaliser *route, Eigenproblem p) {
    const Scalar *scalar = p.a->layout.scalar;
    int info = 0;
    if (route->plain_reduction) {
        scalar->hegst(&FIRST, p.uplo, &p.a->n, WHOLE(p.a), WHOLE(p.b), &(double){1}, &info, 1);
        return failure_from_info(scalar->hegst_name, info, "no documented value");
    }
    p.tuning = (SolverTuning){p.tuning.queried, route->share_work ? p.tuning.lwork : 0};
    return failure_from_info(scalar->hengst_name, solver_call(reduce_call, &p, 0), "no documented value");
}

/* A query reads only the shapes, so A stands in for Z. */
static int shared_work(const Diagonaliser *route, Eigenproblem p) {
    if (!route->share_work || !p.tuning.queried || p.tuning.lwork || !p.b || !route->solver->call ||
        route->plain_reduction)
        return p.tuning.lwork;
    p.z = p.a;
    return (int)fmax(solver_query(route->solver->call, &p), solver_query(reduce_call, &p));
}

static int solve_on_grid(const Diagonaliser *route, const Eigenproblem *problem, bool factored) {
    const Solver *solver = route->solver;
    const bool reduce = problem->b && !solver->generalized;
    if (reduce && !factored) {
        phase_begin("cholesky");
        TRY(matrix_cholesky(problem->b, problem->uplo));
        phase_end();
    }
    if (reduce) {
        phase_begin("reduce");
        TRY(reduce_problem(route, *problem));
        phase_end();
    }
    phase_begin("eigensolve");
    *problem->z = matrix_new(&problem->a->layout, problem->a->n, problem->a->n);
    TRY(solver->solve(problem));
    matrix_free(problem->a);
    phase_end();
    if (reduce) {
        phase_begin("back_transform");
        problem->z->layout.scalar->trsm("L", problem->uplo, problem->uplo[0] == 'L' ? "C" : "N", "N",
                                        &problem->z->n, &problem->wanted, ONE, WHOLE(problem->b),
                                        WHOLE(problem->z));
        phase_end();
    }
    return 0;
}

int diagonalise(Diagonaliser *route, Matrix *h, const Matrix *s, Eigenpairs *pairs) {
    const Layout home = h->layout;
    const bool travels = !matrix_same_layout(&home, &route->layout), factored = route->factor.data != NULL;
    Layout layout = route->layout;
    if (route->regrid) {
        phase_begin("grid");
        layout.grid = grid_create(layout.grid.rows, layout.grid.cols);
        phase_end();
    }
    phase_begin(travels ? "redistribute" : "copy");
    if (s && !factored)
        route->factor = matrix_copy(s, &layout);
    Matrix a = travels ? matrix_copy(h, &layout) : *h, z = {.data = NULL};
    if (travels)
        matrix_free(h);
    h->data = NULL;
    move_to_grid(&a, &layout.grid);
    move_to_grid(&route->factor, &layout.grid);
    phase_end();

    Eigenproblem problem = {
        &a, s ? &route->factor : NULL, &z, pairs->values, route->wanted, route->uplo, route->tuning};
    problem.tuning.lwork = shared_work(route, problem);
    if (solve_on_grid(route, &problem, factored)) {
        matrix_free(&a);
        matrix_free(&z);
        return 1;
    }
    if (!factored)
        route->condition = s ? factor_condition(&route->factor) : 1;
    if (!route->keep_factor)
        matrix_free(&route->factor);
    pairs->vectors = z;
    if (travels) {
        phase_begin("redistribute_back");
        pairs->vectors = matrix_new(&home, z.m, z.n);
        home.scalar->gemr2d(&z.m, &route->wanted, WHOLE(&z), WHOLE(&pairs->vectors), &home.grid.context);
        matrix_free(&z);
        phase_end();
    }
    move_to_grid(&pairs->vectors, &home.grid);
    if (route->regrid)
        grid_destroy(&layout.grid);
    pairs->count = route->wanted;
    pairs->condition = route->condition;
    pairs->slack = route->solver->slack;
    if (route->solver->bisects) /* looser tolerances than the defaults ask for a less exact answer */
        pairs->slack *= fmax(1, route->tuning.abstol / 1e-14) *
                        (route->tuning.orfac < 0 ? 1 : fmax(1, 1e-6 / fmax(route->tuning.orfac, 1e-16)));
    pairs->routine = solver_routine(route->solver, &z);
    return 0;
}

int diagonalise_blame(const Matrix *s, const char *source) {
    const int minor = check_definite(s);
    if (!minor)
        return 1;
    failure_clear();
    return failure_set(
        BAD_INPUT, NULL,
        "%s: the overlap is not positive definite: its leading minor of order %d is zero or negative to "
        "working precision",
        source, minor);
}
