/* Siesta's loop: build H from the charges, solve, make the density, take new charges from it, mix. */
#include "app/workloads/scf.h"
#include "app/workloads/workload.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/input/xyz.h"
#include "kernels/random.h"
#include "kernels/share.h"

#include <math.h>
#include <stdio.h>

static Geometry share_geometry(const Job *job) {
    if (!job->c->geometry[0])
        return geometry_generate((int)job->c->n, job->c->seed);
    Geometry geometry = job->geometry;
    share_bytes(&geometry, sizeof geometry);
    geometry.atoms = own_array(geometry.count, sizeof(Atom));
    if (job->geometry.atoms)
        memcpy(geometry.atoms, job->geometry.atoms, (size_t)geometry.count * sizeof(Atom));
    share_bytes(geometry.atoms, geometry.count * (int)sizeof(Atom));
    return geometry;
}

static void scf_create(Job *job, Scf *scf) {
    scf->diagonaliser = job_diagonaliser(job, &scf->home);
    phase_begin("integrals");
    scf->geometry = share_geometry(job);
    scf->model = model_create(&scf->geometry, &scf->home);
    phase_end();
    scf->pairs.values = own_array(scf->model.n, sizeof(double));
    scf->occupations = own_array(scf->model.n, sizeof(double));
    scf->charges = own_array(scf->model.shell_count, sizeof(double));
    scf->new_charges = own_array(scf->model.shell_count, sizeof(double));
    scf->mixer = mixer_create(scf->model.shell_count);
}

static void scf_free(const Job *job, Scf *scf) {
    mixer_free(&scf->mixer);
    own_free(scf->new_charges);
    own_free(scf->charges);
    own_free(scf->occupations);
    own_free(scf->pairs.values);
    matrix_free(&scf->pairs.vectors);
    matrix_free(&scf->density);
    model_free(&scf->model);
    own_free(scf->geometry.atoms);
    job_end_diagonaliser(job, &scf->diagonaliser, &scf->home);
}

Matrix scf_hamiltonian(const Scf *scf) {
    Matrix h = matrix_new(&scf->home, scf->model.n, scf->model.n);
    model_hamiltonian(&scf->model, &h);
    return h;
}

/* Fills the levels. With too few vectors for the temperature, more are asked for and the step is redone. */
static bool occupy(const Job *job, Scf *scf) {
    scf->filling = density_occupy(scf->pairs.values, scf->pairs.count, scf->model.electrons,
                                  BOLTZMANN * job->c->temperature, scf->occupations);
    double spill = scf->pairs.count < scf->model.n ? scf->occupations[scf->pairs.count - 1] : 0;
    share_max(&spill, 1);
    if (spill > 1e-13)
        scf->diagonaliser.wanted = (scf->diagonaliser.wanted + scf->model.n + 1) / 2;
    return spill <= 1e-13;
}

int scf_diagonalise(const Job *job, Scf *scf) {
    for (bool filled = false; !filled;) {
        matrix_free(&scf->density);
        matrix_free(&scf->pairs.vectors);
        phase_begin("hamiltonian");
        Matrix h = scf_hamiltonian(scf);
        phase_end();
        phase_begin("solve");
        TRY(diagonalise(&scf->diagonaliser, &h, &scf->model.overlap, &scf->pairs));
        phase_end();
        phase_begin("occupy");
        filled = occupy(job, scf);
        phase_end();
    }
    return 0;
}

int scf_density_from_pairs(const Job *job, Scf *scf) {
    phase_begin("density");
    scf->density = matrix_new(&scf->home, scf->model.n, scf->model.n);
    density_build(&scf->pairs.vectors, scf->occupations, scf->filling.occupied, &scf->density);
    phase_end();
    phase_begin("check");
    TRY(density_check(&scf->pairs.vectors, scf->filling.occupied, &scf->density, job->step));
    phase_end();
    matrix_free(&scf->pairs.vectors);
    return 0;
}

/* A density that no eigenvectors vouch for may project on too few states, or too many. */
static int check_electrons(const Scf *scf, double electrons) {
    phase_begin("check");
    if (!(fabs(electrons - scf->model.electrons) <= (10 * scf->density_error + 1e-13) * scf->model.n + 1e-11))
        failure_set(WRONG_RESULT, nullptr,
                    "the warm solver's density, made of matrix products, holds %.12g electrons of %d",
                    electrons, scf->model.electrons);
    TRY(failure_agree());
    phase_end();
    return 0;
}

/* From the input charges to the output charges, their energy and the largest change. */
static int new_charges(const Job *job, Scf *scf, double goal) {
    const struct DensityMethod *density_method = job->density_method;
    if (density_method ? density_method->density(job, scf, goal)
                       : scf_diagonalise(job, scf) || scf_density_from_pairs(job, scf))
        return diagonalise_blame(&scf->diagonaliser, &scf->model.overlap, job->c->geometry);
    phase_begin("charges");
    const Traces traces = model_charges(&scf->model, &scf->density, scf->new_charges);
    scf->energy = traces.core_energy + model_set_charges(&scf->model, scf->new_charges) + scf->filling.smearing;
    if (scf->density_error > 0) /* there are no levels to add up */
        scf->filling.band_energy = traces.band_energy;
    scf->change = 0;
    for (int s = 0; s < scf->model.shell_count; s++)
        scf->change = fmax(scf->change, fabs(scf->new_charges[s] - scf->charges[s]));
    share_max(&scf->change, 1);
    phase_end();
    return scf->density_error > 0 && check_electrons(scf, traces.electrons);
}

static int scf_step(Job *job, Scf *scf) {
    const Case *c = job->c;
    TRY(new_charges(job, scf, 0));
    /* The run may end only on a density that is good to double precision. */
    const double goal = fmin(fmax(c->tolerance, 1e-11), 1e-8);
    if ((c->steps ? job->step + 1 == c->steps : scf->change < c->tolerance) && scf->density_error > goal) {
        model_set_charges(&scf->model, scf->charges);
        TRY(new_charges(job, scf, goal));
    }
    phase_begin("mix");
    job->digest = digest_of(scf->new_charges, scf->model.shell_count, 0);
    mixer_next(&scf->mixer, scf->charges, scf->new_charges);
    model_set_charges(&scf->model, scf->charges);
    phase_end();
    return 0;
}

static int scf_conclude(Job *job, const Scf *scf) {
    const bool converged = scf->change < job->c->tolerance;
    job_result(job, (Result){"converged", RESULT_FLAG, converged});
    job_result(job, (Result){"energy", RESULT_REAL, scf->energy});
    job_result(job, (Result){"band_energy", RESULT_REAL, scf->filling.band_energy});
    job_result(job, (Result){"charge_change", RESULT_REAL, scf->change});
    job_result(job, (Result){"electrons", RESULT_COUNT, scf->model.electrons});
    job_report_diagonaliser(job, &scf->diagonaliser);
    snprintf(job->summary, sizeof job->summary, "energy %.9f hartree, %s (largest charge change %.1e)",
             scf->energy, converged ? "converged" : "not converged", scf->change);
    if (!converged && !job->c->steps && !job->stopped)
        failure_set(NOT_CONVERGED, nullptr,
                    "The charges still change by %.2g after %lld steps, and the tolerance is %g", scf->change,
                    (long long)job->step, job->c->tolerance);
    return failure_agree();
}

static int scf_run(Job *job) {
    const Case *c = job->c;
    Scf scf = {.energy = 0};
    int status;
    scf_create(job, &scf);
    do {
        status = scf_step(job, &scf);
    } while (!status && job_step(job, scf.change < c->tolerance || job->step + 1 >= c->max_steps,
                                 "energy %.9f  charge change %.2e", scf.energy, scf.change));
    status = status || scf_conclude(job, &scf);
    if (job->density_method)
        job->density_method->finish(job);
    scf_free(job, &scf);
    return status;
}

static Estimate scf_estimate(const Job *job) {
    const Case *c = job->c;
    const BasisSize size = c->geometry[0] ? geometry_size(&job->geometry) : geometry_generated_size(c->n);
    const double shells = (double)size.shells / (double)size.orbitals,
                 width = streq(c->scalar, "complex") ? 2 : 1;
    double home;
    Estimate estimate = job_estimate_solve(c, job->solver, true, 400.0 * (double)c->n, &home);
    if (job->density_method) /* against the five of the diagonaliser that it may fall back on */
        estimate.bytes +=
            home *
            fmax(job->density_method->matrices((double)size.electrons / 2 / (double)size.orbitals) - 5, 0);
    estimate.bytes += home * (2 + shells * shells / width);
    return estimate;
}

static int scf_complete(Deck *deck, Geometry *geometry, Text *title) {
    Case *c = &deck->c;
    BasisSize size = geometry_generated_size(c->n);
    if (c->geometry[0]) {
        TRY(xyz_read(c->geometry, geometry));
        size = geometry_size(geometry);
        TRY(complete_order(deck, size.orbitals, c->geometry));
    }
    const bool warm = streq(c->solver, "warm");
    if (!deck_has(deck, "redistribute"))
        c->redistribute = !warm;

    if (warm && c->column_block)
        return deck_fail(deck, "column_block", "solver=warm keeps one block size: leave column_block out");
    if (warm && c->vectors != 0 && c->vectors != c->n)
        return deck_fail(deck, "vectors", "solver=warm works with all the vectors: leave vectors out");
    text_add(title, " of %s", c->geometry[0] ? basename(c->geometry) : "generated water");
    return complete_eigensolver(deck, size.electrons, true, title);
}

const Workload workload_scf = {scf_complete, scf_run, scf_estimate, .steps = 0};
