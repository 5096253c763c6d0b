/* solver=warm: when the SCF takes the warm route, how its densities are checked, and when it diagonalises
 * instead. */
#include "app/workloads/scf.h"
#include "diag/probe/phase.h"
#include "kernels/checks/projector.h"
#include "kernels/checks/rounding.h"
#include "kernels/failure.h"
#include "kernels/warm/warm.h"

#include <math.h>
#include <stdio.h>

/* With a gap of this many kT, occupations are within 2e-8 of 0 and 2. */
static const double GAP_IN_KT = 36;

/* A density whose error is this many times its claim is made again by diagonalising; at CHECK_LIMIT times more,
 * the library is at fault. */
static const double CLAIM_FACTOR = 10;

static struct {
    Warm warm;
    Matrix h;
    int64_t starts, diagonalisations;
    int64_t setbacks, resume_at; /* each setback doubles the wait for the next try */
    double error;
} warm_state;

static bool single_start(const Scf *scf) {
    phase_begin("start");
    warm_drop(&warm_state.warm);
    warm_state.starts++;
    const bool works = warm_start(&warm_state.warm, &warm_state.h, &scf->model.overlap);
    phase_end();
    return works;
}

/* Pulay mixing finishes a small or symmetric system in very few steps, and reaches a tight tolerance, only on
 * densities that are exact. Below this order they cost little. */
static double working_goal(const Job *job, const Scf *scf, double goal) {
    enum { SMALL_ORDER = 400 };
    const bool endgame =
        job->step > 0 && job->c->tolerance < 1e-9 && scf->change < 1e-7 && scf->change >= job->c->tolerance;
    return scf->model.n < SMALL_ORDER || endgame ? 1e-12 : goal;
}

/* Early on, a basis that no longer serves is replaced in single precision. */
static bool try_warm(const Job *job, Scf *scf, double goal) {
    Warm *warm = &warm_state.warm;
    const bool may_start =
        job->step == 0 || (warm->ready && !warm->anchored && warm_state.setbacks == 0 && warm_state.starts < 3);
    if (warm->ready && warm_density(warm, &warm_state.h, &scf->model.overlap, goal, &scf->density))
        return true;
    return may_start && single_start(scf) &&
           warm_density(warm, &warm_state.h, &scf->model.overlap, goal, &scf->density);
}

static int check_warm(const Job *job, Scf *scf, double goal, bool *accepted) {
    const double claim = warm_state.warm.claim;
    phase_begin("check");
    const double error = check_projector(&warm_state.h, &scf->model.overlap, &scf->density, job->step);
    if (!(error <= CHECK_LIMIT * CLAIM_FACTOR * claim))
        failure_set(WRONG_RESULT, scf->home.scalar->width == 1 ? "psgemm" : "pcgemm",
                    "the warm solver's density, made of matrix products, is wrong by %.2g where its residual "
                    "explains %.2g",
                    error, claim);
    TRY(failure_agree());
    phase_end();
    *accepted = error <= (goal > 0 ? goal : CLAIM_FACTOR * claim);
    scf->density_error = warm_state.error = *accepted ? fmax(error, 1e-16) : 0;
    scf->filling = (Filling){.smearing = 0};
    return 0;
}

static int diagonalise_instead(const Job *job, Scf *scf, bool may_resume) {
    if (warm_state.warm.ready)
        warm_state.resume_at =
            job->step + (INT64_C(1) << (warm_state.setbacks < 30 ? warm_state.setbacks++ : 30)) - 1;
    warm_drop(&warm_state.warm);
    matrix_free(&warm_state.h);
    warm_state.diagonalisations++;
    scf->density_error = warm_state.error = 0;
    TRY(scf_diagonalise(job, scf));
    if (may_resume && job->step >= warm_state.resume_at && warm_has_gap(&warm_state.warm, scf->pairs.values)) {
        phase_begin("adopt");
        warm_state.h = scf_hamiltonian(scf);
        warm_adopt(&warm_state.warm, &warm_state.h, &scf->pairs.vectors, scf->pairs.values);
        matrix_free(&warm_state.h);
        phase_end();
    }
    return scf_density_from_pairs(job, scf);
}

static int warm_route_density(const Job *job, Scf *scf, double goal) {
    const int n = scf->model.n, electrons = scf->model.electrons;
    const bool closed_shell = electrons % 2 == 0 && electrons < 2 * n;
    warm_state.warm.occupied = electrons / 2;
    warm_state.warm.least_gap = GAP_IN_KT * BOLTZMANN * job->c->temperature;
    bool accepted = false;
    if (closed_shell && (job->step == 0 || warm_state.warm.ready)) {
        phase_begin("hamiltonian");
        if (!warm_state.h.data)
            warm_state.h = matrix_new(&scf->home, n, n);
        model_hamiltonian(&scf->model, &warm_state.h);
        phase_end();
        phase_begin("warm");
        const bool made = try_warm(job, scf, working_goal(job, scf, goal));
        phase_end();
        TRY(made && check_warm(job, scf, goal, &accepted));
    }
    return !accepted && diagonalise_instead(job, scf, closed_shell);
}

static void warm_route_finish(Job *job) {
    const size_t used = strlen(job->summary);
    if (used > 0)
        snprintf(job->summary + used, sizeof job->summary - used,
                 "; diagonalisations: %lld in single precision, %lld in double", (long long)warm_state.starts,
                 (long long)warm_state.diagonalisations);
    job_result(job, (Result){"diagonalisations", RESULT_COUNT,
                             (double)(warm_state.starts + warm_state.diagonalisations)});
    job_result(job, (Result){"double_diagonalisations", RESULT_COUNT, (double)warm_state.diagonalisations});
    job_result(job, (Result){"sweeps", RESULT_COUNT, (double)warm_state.warm.sweeps});
    job_result(job, (Result){"density_error", RESULT_REAL, warm_state.error});
    static const char *const names[WARM_PHASES] = {[WARM_TRANSFORM] = "gflop_transform",
                                                   [WARM_SWEEPS] = "gflop_sweeps",
                                                   [WARM_ANCHOR] = "gflop_anchor",
                                                   [WARM_DENSITY] = "gflop_density"};
    for (int phase = 0; phase < WARM_PHASES; phase++)
        job_result(job, (Result){names[phase], RESULT_REAL, warm_state.warm.flops[phase] / 1e9});
    warm_drop(&warm_state.warm);
    matrix_free(&warm_state.h);
    memset(&warm_state, 0, sizeof warm_state);
}

const struct DensityMethod scf_warm_method = {warm_route_density, warm_route_finish, warm_matrices};
