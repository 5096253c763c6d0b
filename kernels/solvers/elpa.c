/* ELPA's one-stage and two-stage solvers. Built only where the library is found. */
#include "diag/probe/phase.h"
#include "kernels/checks/rounding.h"
#include "kernels/checks/vector.h"
#include "kernels/failure.h"
#include "kernels/solvers/elpa_interface.h"
#include "kernels/solvers/solver.h"

#include <mpi.h>

static int elpa_agree(const char *routine, int error) {
    if (error != ELPA_OK)
        failure_set(LIBRARY_ERROR, routine, "%s returned error %d: %s", routine, error, elpa_strerr(error));
    return failure_agree();
}

static int elpa_describe(elpa_t handle, const Eigenproblem *p, int stages) {
    const Layout *layout = &p->a->layout;
    const struct {
        const char *name;
        int value;
    } settings[] = {{"na", p->a->n},
                    {"nev", p->wanted},
                    {"local_nrows", (int)p->a->rows},
                    {"local_ncols", (int)p->a->cols},
                    {"nblk", layout->block},
                    {"mpi_comm_parent", MPI_Comm_c2f(MPI_COMM_WORLD)},
                    {"process_row", layout->grid.row},
                    {"process_col", layout->grid.col}};
    int error = ELPA_OK;
    for (size_t i = 0; i < sizeof settings / sizeof settings[0] && error == ELPA_OK; i++)
        elpa_set_integer(handle, settings[i].name, settings[i].value, &error);
    TRY(elpa_agree("elpa_set", error));
    error = elpa_setup(handle);
    if (error == ELPA_OK)
        elpa_set_integer(handle, "solver", stages, &error);
    return elpa_agree("elpa_setup", error);
}

/* ELPA reads both triangles, and must not be blamed for a wrong one. */
static int elpa_mirror(const Eigenproblem *p) {
    const int n = p->a->n;
    matrix_mirror(p->a, p->uplo, p->z);
    phase_begin("check");
    double complex *x = vector_probe(n, n), *got = vector_product(p->a, n, x);
    double complex *expected = vector_hermitian_product(p->a, p->uplo[0], x);
    const double error =
        rounding_scale(vector_distance(got, expected, n), rounding_unit(n) * vector_length(expected, n));
    own_free(expected);
    own_free(got);
    own_free(x);
    TRY(failure_from_check(p->a->layout.scalar->width == 1 ? "pdtran" : "pztranc", "the transpose", error));
    phase_end();
    return 0;
}

/* The real and the complex kernels in plain Fortran have the same two numbers. */
static void note_kernel(elpa_t handle, bool real) {
    int kernel, error;
    elpa_get_integer(handle, real ? "real_kernel" : "complex_kernel", &kernel, &error);
    if (error == ELPA_OK && (kernel == ELPA_2STAGE_REAL_GENERIC || kernel == ELPA_2STAGE_REAL_GENERIC_SIMPLE))
        phase_note_generic_elpa();
}

static int elpa_solve(const Eigenproblem *p, int stages) {
    TRY(elpa_mirror(p));
    int error = elpa_init(ELPA_INTERFACE);
    elpa_t handle = error == ELPA_OK ? elpa_allocate(&error) : nullptr;
    TRY(elpa_agree("elpa_allocate", error));
    TRY(elpa_describe(handle, p, stages));
    if (p->a->layout.scalar->width == 1)
        elpa_eigenvectors(handle, (double *)p->a->data, p->values, (double *)p->z->data, &error);
    else
        elpa_eigenvectors(handle, (double complex *)p->a->data, p->values, (double complex *)p->z->data,
                          &error);
    TRY(elpa_agree("elpa_eigenvectors", error));
    if (stages == ELPA_SOLVER_2STAGE)
        note_kernel(handle, p->a->layout.scalar->width == 1);
    elpa_deallocate(handle, &error);
    if (error == ELPA_OK)
        elpa_uninit(&error);
    return elpa_agree("elpa_deallocate", error);
}

static int elpa1_solve(const Eigenproblem *problem) {
    return elpa_solve(problem, ELPA_SOLVER_1STAGE);
}

static int elpa2_solve(const Eigenproblem *problem) {
    return elpa_solve(problem, ELPA_SOLVER_2STAGE);
}

static SolverNeed elpa_need(const SolverSizes *s) {
    return (SolverNeed){s->rows * s->cols, (0.5 + s->width) * s->rows * s->cols};
}

const Solver solver_elpa1 = {.name = "elpa1",
                             .routines = {"elpa_eigenvectors", "elpa_eigenvectors"},
                             .needs_every_rank = true,
                             .all_values = true,
                             .slack = 1,
                             .unscaled = true,
                             .solve = elpa1_solve,
                             .need = elpa_need};
const Solver solver_elpa2 = {.name = "elpa2",
                             .routines = {"elpa_eigenvectors", "elpa_eigenvectors"},
                             .needs_every_rank = true,
                             .all_values = true,
                             .slack = 1,
                             .unscaled = true,
                             .solve = elpa2_solve,
                             .need = elpa_need};
