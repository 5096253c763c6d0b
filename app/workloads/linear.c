/* HPL's job through ScaLAPACK: factor a random matrix, solve, and check the scaled residual. */
#include "kernels/linear.h"
#include "app/workloads/catalogue.h"
#include "app/workloads/workload.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/share.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>

static const double HPL_LIMIT = 16;

typedef struct {
    Matrix a, x, b;
    double gflops, residual;
    double unit; /* of the residual */
} Linear;

static int linear_step(Job *job, Linear *l) {
    const LinearMethod *method = job->method;
    const int width = job->layout.scalar->width;
    const double n = l->a.n;
    phase_begin("generate");
    if (job->step == 0) {
        linear_generate(&l->a, method->definite, job->c->seed);
        l->unit = linear_pose(&l->a, job->c->seed + 1, &l->b);
    }
    matrix_free(&l->x);
    l->x = matrix_copy(&l->b);
    MUST(MPI_Barrier(MPI_COMM_WORLD)); /* as in HPL, so that the rate leaves out the wait for the last rank */
    phase_end();

    const double start = phase_clock();
    TRY(method->solve(&l->a, &l->x));
    double seconds = phase_clock() - start;

    /* The check needs A again, and leaves it for the next step. */
    phase_begin("check");
    share_max(&seconds, 1);
    l->gflops = width * width * (method->flops * n + 1.5) * n * n / seconds / 1e9;
    linear_generate(&l->a, method->definite, job->c->seed);
    l->residual = linear_residual(&l->a, &l->x, &l->b, &job->digest) / l->unit;
    if (!(l->residual < HPL_LIMIT))
        failure_set(WRONG_RESULT, method->routines[width - 1],
                    "%s, followed by %s, reported success, but the solution's scaled residual is %.3g (HPL "
                    "passes below %g)",
                    method->routines[width - 1], method->solvers[width - 1], l->residual, HPL_LIMIT);
    TRY(failure_agree());
    phase_end();
    return 0;
}

static int linear_run(Job *job) {
    const int n = (int)job->c->n;
    Linear l = {.a = matrix_new(&job->layout, n, n), .b = matrix_new(&job->layout, n, 1)};
    job->share = l.a.rows * l.a.cols;
    job->steps_repeat = true;
    double best = 0, worst = 0;
    int status;
    do {
        status = linear_step(job, &l);
        best = fmax(best, l.gflops);
        worst = fmax(worst, l.residual);
    } while (!status && job_step(job, false, "%.2f GFLOP/s  scaled residual %.2g", l.gflops, l.residual));
    if (!status) {
        job_result(job, (Result){"gflops", RESULT_REAL, best});
        job_result(job, (Result){"residual", RESULT_REAL, worst});
        job_result(job, (Result){"error", RESULT_REAL, linear_error(&l.x, job->c->seed + 1)});
        snprintf(job->summary, sizeof job->summary, "%.2f GFLOP/s at best, scaled residual %.2g", best, worst);
    }
    matrix_free(&l.b);
    matrix_free(&l.x);
    matrix_free(&l.a);
    return status;
}

static Estimate linear_estimate(const Job *job) {
    Estimate estimate;
    const SolverSizes s = job_sizes(job->c, &estimate);
    /* Its updates are one block deep, so the BLAS needs far less than for a solver's full products. */
    estimate.bytes = 8 * s.width * (s.rows * s.cols + 2 * s.block * (s.rows + s.cols)) + 200 * s.n;
    return estimate;
}

static int linear_complete(Deck *deck, Geometry *, Text *title) {
    Case *c = &deck->c;
    if (!deck_has(deck, "solver"))
        complete_word(c->solver, "lu");
    if (!catalogue_job(c).method)
        return deck_fail(deck, "solver", "solver is %s, and workload=linear takes lu, cholesky or qr",
                         c->solver);
    text_add(title, ", n = %lld, %s, solver %s, block %lld", (long long)c->n, c->scalar, c->solver,
             (long long)c->block);
    return 0;
}

const Workload workload_linear = {linear_complete, linear_run, linear_estimate, .steps = 3};
