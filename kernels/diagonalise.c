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
    Diagonaliser *diagonaliser;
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

int diagonalise_reduce(const Diagonaliser *diagonaliser, Eigenproblem p) {
    const Scalar *scalar = p.a->layout.scalar;
    int info = 0;
    if (diagonaliser->plain_reduction) {
        scalar->hegst(&FIRST, p.uplo, &p.a->n, WHOLE(p.a), WHOLE(p.b), &(double){1}, &info, 1);
        return failure_from_info(scalar->hegst_name, info, "no documented value");
    }
    p.tuning = (SolverTuning){p.tuning.queried, diagonaliser->share_work ? p.tuning.lwork : 0};
    return failure_from_info(scalar->hengst_name, solver_call(reduce_call, &p, 0), "no documented value");
}

/* A query reads only the shapes, so A stands in for Z. */
static int shared_work(const Diagonaliser *diagonaliser, Eigenproblem p) {
    if (!diagonaliser->share_work || !p.tuning.queried || p.tuning.lwork || !p.b ||
        !diagonaliser->solver->call || diagonaliser->plain_reduction)
        return p.tuning.lwork;
    p.z = p.a;
    return (int)fmax(solver_query(diagonaliser->solver->call, &p), solver_query(reduce_call, &p));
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
    Diagonaliser *diagonaliser = solve->diagonaliser;
    const bool travels = !matrix_same_layout(&h->layout, layout), brings_s = s && !diagonaliser->factor.data;
    phase_begin(travels ? "redistribute" : "copy");
    if (brings_s)
        diagonaliser->factor = travels ? move_matrix(s, s->n, layout) : matrix_copy(s);
    solve->a = travels ? move_matrix(h, h->n, layout) : *h;
    if (!travels)
        h->data = nullptr;
    move_to_grid(&solve->a, &layout->grid);
    move_to_grid(&diagonaliser->factor, &layout->grid);
    phase_end();
    return travels &&
           (check_moved(h, &solve->a, h->n) || (brings_s && check_moved(s, &diagonaliser->factor, s->n)));
}

static void probe_input(Solve *solve, const Matrix *s) {
    Diagonaliser *diagonaliser = solve->diagonaliser;
    phase_begin("check");
    if (s && !diagonaliser->overlap.n)
        diagonaliser->overlap = overlap_probe(s, diagonaliser->uplo[0]);
    if (s && !diagonaliser->solver->generalized)
        solve->kept = vector_hermitian_product(&solve->a, diagonaliser->uplo[0], diagonaliser->overlap.x);
    else
        solve->input = eigen_probe(&solve->a, diagonaliser->uplo[0], s ? &diagonaliser->overlap : nullptr,
                                   diagonaliser->solves);
    phase_end();
}

static int accept_factor(Solve *solve, const char *routine) {
    OverlapProbe *overlap = &solve->diagonaliser->overlap;
    phase_begin("check");
    TRY(failure_from_check(routine, "the overlap's Cholesky factor", check_factor(overlap, &solve->factor)));
    if (!(overlap->condition < SINGULAR))
        failure_set(BAD_INPUT, nullptr, "the overlap is singular");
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
    const Diagonaliser *diagonaliser = solve->diagonaliser;
    const Scalar *scalar = solve->a.layout.scalar;
    phase_begin("reduce");
    TRY(diagonalise_reduce(diagonaliser, solve->problem));
    phase_end();
    phase_begin("check");
    solve->input = eigen_probe(&solve->a, diagonaliser->uplo[0], nullptr, diagonaliser->solves);
    TRY(failure_from_check(
        diagonaliser->plain_reduction ? scalar->hegst_name : scalar->hengst_name, "the reduced matrix",
        check_reduction(&diagonaliser->overlap, &solve->factor, solve->kept, &solve->a, solve->input.size)));
    phase_end();
    return 0;
}

static int accept_eigenpairs(Solve *solve) {
    Diagonaliser *diagonaliser = solve->diagonaliser;
    const Solver *solver = diagonaliser->solver;
    const char *routine = solver_routine(solver, &solve->a);
    const EigenAnswer answer = {.vectors = &solve->z,
                                .values = solve->problem.values,
                                .count = solver->all_vectors ? solve->a.n : diagonaliser->wanted,
                                .all_values = solver->all_values,
                                .remains = &solve->a,
                                .triangle = diagonaliser->uplo[0],
                                .slack = solver->slack,
                                .unscaled = solver->unscaled,
                                .bisects = solver->bisects,
                                .abstol = diagonaliser->tuning.abstol,
                                .orfac = diagonaliser->tuning.orfac};
    phase_begin("check");
    const EigenVerdict verdict =
        solver->generalized ? check_eigenpairs(&solve->input, &diagonaliser->overlap, &solve->factor, &answer)
                            : check_eigenpairs(&solve->input, nullptr, nullptr, &answer);
    if (verdict.fault[0])
        failure_set(WRONG_RESULT, routine, "%s reported success, but %s", routine, verdict.fault);
    TRY(failure_agree());
    diagonaliser->residual = fmax(diagonaliser->residual, verdict.residual);
    diagonaliser->orthogonality = fmax(diagonaliser->orthogonality, verdict.orthogonality);
    diagonaliser->unproven += !verdict.complete;
    phase_end();
    return 0;
}

static int find_eigenpairs(Solve *solve) {
    const Solver *solver = solve->diagonaliser->solver;
    phase_begin("eigensolve");
    solve->z = matrix_new(&solve->a.layout, solve->a.n, solve->a.n);
    TRY(solver->solve(&solve->problem));
    phase_end();
    TRY(solver->generalized && accept_factor(solve, solver_routine(solver, &solve->a)));
    return accept_eigenpairs(solve);
}

static int back_transform(Solve *solve) {
    const Diagonaliser *diagonaliser = solve->diagonaliser;
    const Scalar *scalar = solve->z.layout.scalar;
    phase_begin("check");
    own_free(solve->kept);
    solve->kept = vector_adjoint_product(&solve->z, diagonaliser->wanted, diagonaliser->overlap.lx);
    phase_end();
    phase_begin("back_transform");
    scalar->trsm("L", diagonaliser->uplo, diagonaliser->uplo[0] == 'L' ? "C" : "N", "N", &solve->z.n,
                 &diagonaliser->wanted, ONE, WHOLE(&diagonaliser->factor), WHOLE(&solve->z));
    phase_end();
    phase_begin("check");
    TRY(failure_from_check(
        scalar->trsm_name, "the back-transform of the eigenvectors",
        check_back_transform(&diagonaliser->overlap, solve->kept, &solve->z, diagonaliser->wanted)));
    phase_end();
    return 0;
}

static int take_home(Solve *solve, const Layout *home, Matrix *vectors) {
    if (matrix_same_layout(home, &solve->z.layout)) {
        *vectors = solve->z;
        solve->z.data = nullptr;
        move_to_grid(vectors, &home->grid);
        return 0;
    }
    phase_begin("redistribute_back");
    *vectors = move_matrix(&solve->z, solve->diagonaliser->wanted, home);
    phase_end();
    return check_moved(&solve->z, vectors, solve->diagonaliser->wanted);
}

static int solve_on_grid(Solve *solve, Matrix *h, const Matrix *s, const Layout *layout, Matrix *vectors) {
    Diagonaliser *diagonaliser = solve->diagonaliser;
    const Layout home = h->layout;
    const bool reduces = s && !diagonaliser->solver->generalized,
               factored = diagonaliser->factor.data != nullptr;
    TRY(bring_in(solve, h, s, layout));
    matrix_free(h);
    solve->problem.tuning.lwork = shared_work(diagonaliser, solve->problem);
    probe_input(solve, s);
    TRY(reduces && !factored && factor_overlap(solve));
    TRY(reduces && reduce_to_standard(solve));
    TRY(find_eigenpairs(solve));
    matrix_free(&solve->a);
    TRY(reduces && back_transform(solve));
    if (!diagonaliser->keep_factor)
        matrix_free(&diagonaliser->factor);
    return take_home(solve, &home, vectors);
}

int diagonalise(Diagonaliser *diagonaliser, Matrix *h, const Matrix *s, Eigenpairs *pairs) {
    Layout layout = diagonaliser->layout;
    if (diagonaliser->regrid) {
        phase_begin("grid");
        layout.grid = grid_create(layout.grid.rows, layout.grid.cols);
        phase_end();
    }
    Solve solve = {.diagonaliser = diagonaliser, .factor = {&diagonaliser->factor, diagonaliser->uplo[0]}};
    solve.problem = (Eigenproblem){&solve.a,
                                   s ? &diagonaliser->factor : nullptr,
                                   &solve.z,
                                   pairs->values,
                                   diagonaliser->wanted,
                                   diagonaliser->uplo,
                                   diagonaliser->tuning};
    diagonaliser->solves++;
    pairs->count = diagonaliser->wanted;
    pairs->routine = solver_routine(diagonaliser->solver, h);
    const int status = solve_on_grid(&solve, h, s, &layout, &pairs->vectors);
    own_free(solve.kept);
    eigen_probe_free(&solve.input);
    matrix_free(&solve.z);
    matrix_free(&solve.a);
    matrix_free(h);
    if (diagonaliser->regrid)
        grid_destroy(&layout.grid);
    return status;
}

void diagonalise_end(Diagonaliser *diagonaliser) {
    matrix_free(&diagonaliser->factor);
    overlap_probe_free(&diagonaliser->overlap);
}

int diagonalise_blame(const Diagonaliser *diagonaliser, const Matrix *s, const char *source) {
    if (failure_is(BAD_INPUT)) {
        failure_clear();
        return failure_set(BAD_INPUT, nullptr,
                           "%s: the overlap is not positive definite to working precision: its condition "
                           "number is %.1e or more",
                           source, fmin(diagonaliser->overlap.condition, DBL_MAX) / 2);
    }
    /* A factor that passed its check is proof that the overlap is definite. */
    const int minor = diagonaliser->overlap.condition > 0 ? 0 : check_definite(s);
    if (!minor)
        return 1;
    failure_clear();
    return failure_set(
        BAD_INPUT, nullptr,
        "%s: the overlap is not positive definite: its leading minor of order %d is zero or negative to "
        "working precision",
        source, minor);
}
