#include "kernels/diagonalise.h"

#include "diag/probe/phase.h"
#include "kernels/checks/definite.h"
#include "kernels/checks/rounding.h"
#include "kernels/checks/vector.h"
#include "kernels/failure.h"
#include "kernels/share.h"

/* Beyond this condition, rounding alone can change every digit of the answer. */
static const double SINGULAR = 1 / (4 * DBL_EPSILON);

/* One solve: its matrices on the solver's grid, and what the checks keep from one routine to the next. */
typedef struct {
    Diagonaliser *route;
    Eigenproblem problem;
    Matrix a, z;
    Factor factor;
    EigenProbe input;     /* of the eigensolver */
    double complex *kept; /* H x until the reduction, then Y^H L^H x until the back-transform */
} Solve;

static void move_to_grid(Matrix *a, const Grid *grid) {
    a->layout.grid = *grid;
    a->desc[1] = grid->context;
}

static int reduce_call(const Eigenproblem *p, Workspace *space) {
    int info = 0;
    double scale = 1; /* the routine always returns 1 */
    p->a->layout.scalar->hengst(&FIRST, p->uplo, &p->a->n, WHOLE(p->a), WHOLE(p->b), &scale, space->work,
                                &space->lwork, &info, 1);
    return info;
}

int diagonalise_reduce(const Diagonaliser *route, Eigenproblem p) {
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

static Matrix move_matrix(const Matrix *from, int columns, const Layout *layout) {
    Matrix to = matrix_new(layout, from->m, from->n);
    layout->scalar->gemr2d(&from->m, &columns, WHOLE(from), WHOLE(&to), &layout->grid.context);
    return to;
}

static int check_moved(const Matrix *from, const Matrix *to, int columns) {
    const char *routine = to->layout.scalar->gemr2d_name;
    phase_begin("check");
    if (share_digest(matrix_digest(from, columns) - matrix_digest(to, columns)) != 0)
        failure_set(WRONG_RESULT, routine, "the matrix that %s delivered is not the one that it was given",
                    routine);
    TRY(failure_agree());
    phase_end();
    return 0;
}

/* Brings H, and S unless its factor is kept, to the solver's grid. */
static int bring_in(Solve *solve, Matrix *h, const Matrix *s, const Layout *layout) {
    Diagonaliser *route = solve->route;
    const bool travels = !matrix_same_layout(&h->layout, layout), brings_s = s && !route->factor.data;
    phase_begin(travels ? "redistribute" : "copy");
    if (brings_s)
        route->factor = travels ? move_matrix(s, s->n, layout) : matrix_copy(s);
    solve->a = travels ? move_matrix(h, h->n, layout) : *h;
    if (!travels)
        h->data = NULL;
    move_to_grid(&solve->a, &layout->grid);
    move_to_grid(&route->factor, &layout->grid);
    phase_end();
    return travels && (check_moved(h, &solve->a, h->n) || (brings_s && check_moved(s, &route->factor, s->n)));
}

static void probe_input(Solve *solve, const Matrix *s) {
    Diagonaliser *route = solve->route;
    phase_begin("check");
    if (s && !route->overlap.n)
        route->overlap = overlap_probe(s, route->uplo[0]);
    if (s && !route->solver->generalized)
        solve->kept = vector_hermitian_product(&solve->a, route->uplo[0], route->overlap.x);
    else
        solve->input = eigen_probe(&solve->a, route->uplo[0], s ? &route->overlap : NULL, route->solves);
    phase_end();
}

static int accept_factor(Solve *solve, const char *routine) {
    OverlapProbe *overlap = &solve->route->overlap;
    phase_begin("check");
    TRY(failure_from_check(routine, "the overlap's Cholesky factor", check_factor(overlap, &solve->factor)));
    if (!(overlap->condition < SINGULAR))
        failure_set(BAD_INPUT, NULL, "the overlap is singular");
    TRY(failure_agree());
    phase_end();
    return 0;
}

static int factor_overlap(Solve *solve) {
    phase_begin("cholesky");
    TRY(matrix_cholesky(solve->problem.b, solve->problem.uplo));
    phase_end();
    return accept_factor(solve, solve->a.layout.scalar->potrf_name);
}

static int reduce_to_standard(Solve *solve) {
    const Diagonaliser *route = solve->route;
    const Scalar *scalar = solve->a.layout.scalar;
    phase_begin("reduce");
    TRY(diagonalise_reduce(route, solve->problem));
    phase_end();
    phase_begin("check");
    solve->input = eigen_probe(&solve->a, route->uplo[0], NULL, route->solves);
    TRY(failure_from_check(
        route->plain_reduction ? scalar->hegst_name : scalar->hengst_name, "the reduced matrix",
        check_reduction(&route->overlap, &solve->factor, solve->kept, &solve->a, solve->input.size)));
    phase_end();
    return 0;
}

static int accept_eigenpairs(Solve *solve) {
    Diagonaliser *route = solve->route;
    const Solver *solver = route->solver;
    const char *routine = solver_routine(solver, &solve->a);
    const EigenAnswer answer = {.vectors = &solve->z,
                                .values = solve->problem.values,
                                .count = solver->all_vectors ? solve->a.n : route->wanted,
                                .all_values = solver->all_values,
                                .remains = &solve->a,
                                .triangle = route->uplo[0],
                                .slack = solver->slack,
                                .unscaled = solver->unscaled,
                                .bisects = solver->bisects,
                                .abstol = route->tuning.abstol,
                                .orfac = route->tuning.orfac};
    phase_begin("check");
    const EigenVerdict verdict = solver->generalized
                                     ? check_eigenpairs(&solve->input, &route->overlap, &solve->factor, &answer)
                                     : check_eigenpairs(&solve->input, NULL, NULL, &answer);
    if (verdict.fault[0])
        failure_set(WRONG_RESULT, routine, "%s reported success, but %s", routine, verdict.fault);
    TRY(failure_agree());
    route->residual = fmax(route->residual, verdict.residual);
    route->orthogonality = fmax(route->orthogonality, verdict.orthogonality);
    route->unproven += !verdict.complete;
    phase_end();
    return 0;
}

static int find_eigenpairs(Solve *solve) {
    const Solver *solver = solve->route->solver;
    phase_begin("eigensolve");
    solve->z = matrix_new(&solve->a.layout, solve->a.n, solve->a.n);
    TRY(solver->solve(&solve->problem));
    phase_end();
    TRY(solver->generalized && accept_factor(solve, solver_routine(solver, &solve->a)));
    return accept_eigenpairs(solve);
}

static int back_transform(Solve *solve) {
    const Diagonaliser *route = solve->route;
    const Scalar *scalar = solve->z.layout.scalar;
    phase_begin("check");
    own_free(solve->kept);
    solve->kept = vector_adjoint_product(&solve->z, route->wanted, route->overlap.lx);
    phase_end();
    phase_begin("back_transform");
    scalar->trsm("L", route->uplo, route->uplo[0] == 'L' ? "C" : "N", "N", &solve->z.n, &route->wanted, ONE,
                 WHOLE(&route->factor), WHOLE(&solve->z));
    phase_end();
    phase_begin("check");
    TRY(failure_from_check(scalar->trsm_name, "the back-transform of the eigenvectors",
                           check_back_transform(&route->overlap, solve->kept, &solve->z, route->wanted)));
    phase_end();
    return 0;
}

static int take_home(Solve *solve, const Layout *home, Matrix *vectors) {
    if (matrix_same_layout(home, &solve->z.layout)) {
        *vectors = solve->z;
        solve->z.data = NULL;
        move_to_grid(vectors, &home->grid);
        return 0;
    }
    phase_begin("redistribute_back");
    *vectors = move_matrix(&solve->z, solve->route->wanted, home);
    phase_end();
    return check_moved(&solve->z, vectors, solve->route->wanted);
}

static int solve_on_grid(Solve *solve, Matrix *h, const Matrix *s, const Layout *layout, Matrix *vectors) {
    Diagonaliser *route = solve->route;
    const Layout home = h->layout;
    const bool reduces = s && !route->solver->generalized, factored = route->factor.data != NULL;
    TRY(bring_in(solve, h, s, layout));
    matrix_free(h);
    solve->problem.tuning.lwork = shared_work(route, solve->problem);
    probe_input(solve, s);
    TRY(reduces && !factored && factor_overlap(solve));
    TRY(reduces && reduce_to_standard(solve));
    TRY(find_eigenpairs(solve));
    matrix_free(&solve->a);
    TRY(reduces && back_transform(solve));
    if (!route->keep_factor)
        matrix_free(&route->factor);
    return take_home(solve, &home, vectors);
}

int diagonalise(Diagonaliser *route, Matrix *h, const Matrix *s, Eigenpairs *pairs) {
    Layout layout = route->layout;
    if (route->regrid) {
        phase_begin("grid");
        layout.grid = grid_create(layout.grid.rows, layout.grid.cols);
        phase_end();
    }
    Solve solve = {.route = route, .factor = {&route->factor, route->uplo[0]}};
    solve.problem = (Eigenproblem){
        &solve.a,     s ? &route->factor : NULL, &solve.z, pairs->values, route->wanted, route->uplo,
        route->tuning};
    route->solves++;
    pairs->count = route->wanted;
    pairs->routine = solver_routine(route->solver, h);
    const int status = solve_on_grid(&solve, h, s, &layout, &pairs->vectors);
    own_free(solve.kept);
    eigen_probe_free(&solve.input);
    matrix_free(&solve.z);
    matrix_free(&solve.a);
    matrix_free(h);
    if (route->regrid)
        grid_destroy(&layout.grid);
    return status;
}

void diagonalise_end(Diagonaliser *route) {
    matrix_free(&route->factor);
    overlap_probe_free(&route->overlap);
}

int diagonalise_blame(const Diagonaliser *route, const Matrix *s, const char *source) {
    if (failure_is(BAD_INPUT)) {
        failure_clear();
        return failure_set(BAD_INPUT, NULL,
                           "%s: the overlap is not positive definite to working precision: its condition "
                           "number is %.1e or more",
                           source, fmin(route->overlap.condition, DBL_MAX) / 2);
    }
    /* A factor that passed its check is proof that the overlap is definite. */
    const int minor = route->overlap.condition > 0 ? 0 : check_definite(s);
    if (!minor)
        return 1;
    failure_clear();
    return failure_set(
        BAD_INPUT, NULL,
        "%s: the overlap is not positive definite: its leading minor of order %d is zero or negative to "
        "working precision",
        source, minor);
}
