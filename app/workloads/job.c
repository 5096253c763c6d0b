#include "app/workloads/job.h"

#include "diag/probe/phase.h"
#include "kernels/share.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void job_start(Job *job, const Scalar *scalar) {
    job->started = phase_clock();
    phase_begin("grid");
    job->layout =
        (Layout){grid_create((int)job->c->grid.rows, (int)job->c->grid.cols), (int)job->c->block, scalar};
    phase_end();
}

/* Long runs of short steps get a line a second. */
static bool progress_due(const Job *job, bool last) {
    static double printed;
    const double now = phase_clock();
    if (!job->progress || job->layout.grid.rank != 0 || (job->c->steps > 200 && !last && now - printed < 1))
        return false;
    printed = now;
    return true;
}

bool job_step(Job *job, bool done, const char *format, ...) {
    static uint64_t first_digest;
    if (++job->step == 1)
        first_digest = job->digest;
    enum { STOP, GO_ON, HIGHEST_DIGEST, LOWEST_DIGEST, CHANGED, VOTES };
    const double digest = (double)(job->digest >> 11);
    double votes[VOTES] = {[STOP] = job->wish_to_stop ? job->wish_to_stop() : 0,
                           [GO_ON] = !done,
                           [HIGHEST_DIGEST] = digest,
                           [LOWEST_DIGEST] = -digest,
                           [CHANGED] = job->steps_repeat && job->digest != first_digest};
    phase_begin("agree");
    share_max(votes, VOTES);
    phase_end();
    if (votes[HIGHEST_DIGEST] != -votes[LOWEST_DIGEST] && !job->ranks_differ)
        job->ranks_differ = job->step;
    if (votes[CHANGED] > 0 && !job->steps_differ)
        job->steps_differ = job->step;
    const bool complete = job->c->steps ? job->step == job->c->steps : votes[GO_ON] == 0;
    job->stopped = complete ? 0 : (int)votes[STOP];

    if (progress_due(job, complete || job->stopped)) {
        char line[200];
        const int length = snprintf(line, sizeof line, "step %3lld %8.2f s  ", (long long)job->step,
                                    phase_clock() - job->started);
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(line + length, sizeof line - (size_t)length, format, arguments);
        va_end(arguments);
        job->progress(line);
    }
    phase_step(job->step);
    return !complete && !job->stopped;
}

void job_result(Job *job, Result result) {
    int i = 0;
    while (i < job->result_count && !streq(job->results[i].name, result.name))
        i++;
    if (i == JOB_RESULTS)
        phase_fatal("crash", "no room for the result %s", result.name);
    job->results[i] = result;
    job->result_count += i == job->result_count;
}

void job_report_diagonaliser(Job *job, const Diagonaliser *diagonaliser) {
    job_result(job, (Result){"residual", RESULT_REAL, diagonaliser->residual});
    job_result(job, (Result){"orthogonality", RESULT_REAL, diagonaliser->orthogonality});
    job_result(job, (Result){"unproven_subsets", RESULT_COUNT, (double)diagonaliser->unproven});
}

void job_end_diagonaliser(const Job *job, Diagonaliser *diagonaliser, const Layout *home) {
    diagonalise_end(diagonaliser);
    if (home->grid.context != job->layout.grid.context)
        grid_destroy(&home->grid);
}

/* Blocks shrink where ranks would otherwise be left without a column. */
int job_column_block(const Case *c) {
    const int64_t ranks = c->grid.rows * c->grid.cols, even = (c->n + ranks - 1) / ranks;
    return (int)(c->column_block ? c->column_block : c->grid.rows > 1 && even < c->block ? even : c->block);
}

Diagonaliser job_diagonaliser(Job *job, Layout *home) {
    const Case *c = job->c;
    const Matrix shape = matrix_shape(&job->layout, (int)c->n, (int)c->n);
    job->share = shape.rows * shape.cols;
    *home = c->redistribute ? matrix_column_layout(&job->layout, job_column_block(c)) : job->layout;
    return (Diagonaliser){.solver = job->solver,
                          .layout = job->layout,
                          .uplo = streq(c->triangle, "upper") ? "U" : "L",
                          .wanted = (int)c->vectors,
                          .tuning = {streq(c->workspace, "queried"), (int)c->lwork, (int)c->lrwork,
                                     (int)c->liwork, c->abstol, c->orfac},
                          .share_work = c->share_work,
                          .plain_reduction = streq(c->reduction, "gst"),
                          .keep_factor = c->keep_factor,
                          .regrid = c->regrid};
}

SolverSizes job_sizes(const Case *c, Estimate *estimate) {
    const int64_t blocks = (c->n + c->block - 1) / c->block, ranks = c->grid.rows * c->grid.cols;
    const SolverSizes sizes = {.n = (double)c->n,
                               .block = (double)c->block,
                               .wanted = (double)c->vectors,
                               .ranks = (double)ranks,
                               .rows = (double)grid_share(c->n, c->block, 0, c->grid.rows),
                               .cols = (double)grid_share(c->n, c->block, 0, c->grid.cols),
                               .width = streq(c->scalar, "complex") ? 2 : 1};
    /* The BLAS packs a panel of each operand, a few hundred entries deep, into buffers that it keeps. */
    *estimate = (Estimate){
        .bytes = 4 * 1048576.0 + 8 * sizes.width * fmin(sizes.n, 256) * (sizes.rows + sizes.cols) / 2,
        .longest = sizes.rows * sizes.cols,
        /* 30 n^3 operations at 0.1 GFLOP/s, and 0.1 s of messages for each column */
        .longest_phase = sizes.n * (3e-7 * sizes.width * sizes.width * sizes.rows * sizes.cols + 0.1),
        .idle = ranks - (blocks < c->grid.rows ? blocks : c->grid.rows) *
                            (blocks < c->grid.cols ? blocks : c->grid.cols)};
    return sizes;
}

Estimate job_estimate_solve(const Case *c, const Solver *solver, bool generalized, double held, double *home) {
    Estimate estimate;
    const SolverSizes sizes = job_sizes(c, &estimate);
    const SolverNeed need = solver->need(&sizes);
    const double local = 8 * sizes.width * sizes.rows * sizes.cols;
    *home = local;
    if (c->redistribute && (c->grid.rows > 1 || job_column_block(c) != c->block)) {
        const int64_t ranks = c->grid.rows * c->grid.cols;
        *home = 8 * sizes.width * sizes.n * (double)grid_share(c->n, job_column_block(c), 0, ranks);
        estimate.redistributed = fmax(*home, local);
    }
    /* Either A, B and Z with the workspace, or A and B while H travels through two buffers. */
    const double solving = (2 + generalized) * local + 8 * need.touched;
    const double travelling = estimate.redistributed > 0 ? (2 + generalized) * local + 2 * *home : 0;
    /* malloc keeps freed blocks of under 32 MiB, and those of the two layouts do not fit into each other's
     * places. */
    const double kept = estimate.redistributed > 0 && local < 32 * 1048576.0 ? 2 * local : 0;
    estimate.bytes += held + fmax(solving, travelling) + kept;
    estimate.longest =
        fmax(estimate.longest, need.longest + solver_margin(sizes.n, sizes.block, sizes.rows, sizes.cols));
    return estimate;
}
