/* One standard or generalized eigenproblem, solved and checked again and again. */
#include "app/workloads/workload.h"
#include "diag/probe/phase.h"
#include "kernels/checks/rounding.h"
#include "kernels/density.h"
#include "kernels/failure.h"
#include "kernels/input/matrix_file.h"
#include "kernels/random.h"
#include "kernels/spectrum.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    Layout home;
    Diagonaliser diagonaliser;
    Spectrum spectrum; /* of a generated problem */
    Matrix h, s;       /* s has no data in a standard problem */
    Eigenpairs pairs;
    double value_error;
} Eigen;

static int eigen_input(const Job *job, Eigen *e) {
    const Case *c = job->c;
    const bool generalized = streq(c->problem, "generalized");
    phase_begin(c->matrix[0] ? "load" : "generate");
    if (c->matrix[0]) {
        TRY(matrix_file_load(c->matrix, &e->home, (int)c->n, &e->h));
        TRY(generalized && matrix_file_load(c->overlap, &e->home, (int)c->n, &e->s));
    } else {
        e->spectrum = (Spectrum){c->spectrum, (int)c->n, generalized ? c->condition : 0, c->seed, nullptr};
        spectrum_prepare(&e->spectrum, &e->home.grid);
        e->h = spectrum_matrix(&e->spectrum, &e->home, false);
        if (generalized)
            e->s = spectrum_matrix(&e->spectrum, &e->home, true);
    }
    phase_end();
    return 0;
}

/* The whole route, from end to end. */
static int check_known_values(Eigen *e) {
    const double allowed = CHECK_LIMIT * rounding_unit(e->h.n) * fmax(e->spectrum.condition, 1) +
                           (e->diagonaliser.solver->bisects ? fmax(e->diagonaliser.tuning.abstol, 0) : 0);
    for (int k = 0; k < e->pairs.count; k++) {
        const double known = spectrum_value(&e->spectrum, k), error = fabs(e->pairs.values[k] - known);
        e->value_error = fmax(e->value_error, error);
        if (error > allowed)
            failure_set(WRONG_RESULT, e->pairs.routine, "%s gave eigenvalue %d as %.17g, and it is %.17g",
                        e->pairs.routine, k + 1, e->pairs.values[k], known);
    }
    return failure_agree();
}

static int eigen_step(Job *job, Eigen *e) {
    const Matrix *s = e->s.data ? &e->s : nullptr;
    phase_begin("solve");
    Matrix h = matrix_copy(&e->h);
    TRY(diagonalise(&e->diagonaliser, &h, s, &e->pairs));
    phase_end();
    phase_begin("check");
    TRY(e->spectrum.sums && check_known_values(e));
    job->digest = digest_of(e->pairs.values, e->pairs.count, 0);
    matrix_free(&e->pairs.vectors);
    phase_end();
    return 0;
}

static void eigen_conclude(Job *job, Eigen *e) {
    const double *w = e->pairs.values;
    const int length = snprintf(job->summary, sizeof job->summary, "%d eigenvalues from %.10g to %.10g",
                                e->pairs.count, w[0], w[e->pairs.count - 1]);
    if (job->c->electrons) {
        const double energy = density_band_energy(w, e->pairs.count, (int)job->c->electrons);
        job_result(job, (Result){"band_energy", RESULT_REAL, energy});
        snprintf(job->summary + length, sizeof job->summary - (size_t)length, ", band energy %.10f", energy);
    }
    job_report_diagonaliser(job, &e->diagonaliser);
    if (e->spectrum.sums)
        job_result(job, (Result){"eigenvalue_error", RESULT_REAL, e->value_error});
    job->table = (Table){"eigenvalues", nullptr, 1, e->pairs.count, e->pairs.values};
    e->pairs.values = nullptr;
}

static int eigen_run(Job *job) {
    Eigen e = {.pairs.values = own_array(job->c->n, sizeof(double))};
    e.diagonaliser = job_diagonaliser(job, &e.home);
    job->steps_repeat = true;
    int status = eigen_input(job, &e);
    const bool loaded = !status;
    for (bool more = loaded; more;) {
        status = eigen_step(job, &e);
        more = !status && job_step(job, false, "scaled residual %.2g", e.diagonaliser.residual);
    }
    if (!status)
        eigen_conclude(job, &e);
    else if (loaded && job->c->overlap[0])
        diagonalise_blame(&e.diagonaliser, &e.s, job->c->overlap);
    own_free(e.pairs.values);
    own_free(e.spectrum.sums);
    matrix_free(&e.pairs.vectors);
    matrix_free(&e.s);
    matrix_free(&e.h);
    job_end_diagonaliser(job, &e.diagonaliser, &e.home);
    return status;
}

static Estimate eigen_estimate(const Job *job) {
    const bool generalized = streq(job->c->problem, "generalized");
    double home;
    Estimate estimate = job_estimate_solve(job->c, job->solver, generalized, 200.0 * (double)job->c->n, &home);
    estimate.bytes += home * (1 + generalized);
    return estimate;
}

static int read_header(Deck *deck, const char *path, MatrixFile *file) {
    const int status = matrix_file_open(file, path);
    file->close(file);
    TRY(status);
    if (file->is_complex && deck_has(deck, "scalar") && streq(deck->c.scalar, "real"))
        return deck_fail(deck, "scalar", "scalar is real, but %s is complex", path);
    if (file->is_complex)
        complete_word(deck->c.scalar, "complex");
    return 0;
}

static int complete_from_files(Deck *deck) {
    Case *c = &deck->c;
    MatrixFile h, s;
    TRY(read_header(deck, c->matrix, &h) || complete_order(deck, h.n, c->matrix));
    TRY(c->overlap[0] && read_header(deck, c->overlap, &s));
    if (c->overlap[0] && s.n != h.n)
        return deck_fail(deck, "overlap", "%s has order %d, and %s has %d", c->matrix, h.n, c->overlap, s.n);
    const char *problem = c->overlap[0] ? "generalized" : "standard";
    if (deck_has(deck, "problem") && !streq(c->problem, problem))
        return deck_fail(deck, "problem", "problem is %s, but there is %s overlap", c->problem,
                         c->overlap[0] ? "an" : "no");
    complete_word(c->problem, problem);
    if (!deck_has(deck, "electrons") && (c->vectors == 0 || 2 * c->vectors >= h.electrons))
        c->electrons = h.electrons;
    return 0;
}

static int eigen_complete(Deck *deck, Geometry *, Text *title) {
    const Case *c = &deck->c;
    if (c->overlap[0] && !c->matrix[0])
        return deck_fail(deck, "overlap", "an overlap needs a matrix to go with it");
    TRY(c->matrix[0] && complete_from_files(deck));
    text_add(title, " of %s%s, %s", c->matrix[0] ? basename(c->matrix) : c->spectrum,
             c->matrix[0] ? "" : " eigenvalues", c->problem);
    return complete_eigensolver(deck, c->electrons, streq(c->problem, "generalized"), title);
}

const Workload workload_eigen = {eigen_complete, eigen_run, eigen_estimate, .steps = 3};
