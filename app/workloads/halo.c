/* WRF's pattern: many small halo exchanges a step with no overlap, and output gathered on rank 0. */
#include "app/workloads/workload.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/share.h"
#include "kernels/stencil/patch.h"
#include "kernels/stencil/weather.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>

/* What arrives must cancel what was sent. */
static void halo_output(const Job *job, const Weather *w) {
    phase_begin("output");
    for (int64_t first = 0; first < w->planes; first += w->levels) {
        const double *field = w->tracers + first * w->patch.plane;
        if (share_digest(patch_gather(&w->patch, &job->layout.grid, field, w->levels) -
                         patch_digest(&w->patch, field, w->levels)))
            failure_set(WRONG_RESULT, "MPI_Gatherv",
                        "the field that MPI_Gatherv brought to rank 0 is not the one sent");
    }
    phase_end();
}

static int halo_step(const Job *job, Weather *w, WeatherError *error) {
    weather_step(w);
    phase_begin("check");
    *error = weather_error(w);
    const double allowed = 1e-11 + 1e-14 * (double)w->step;
    if (!(error->largest <= allowed))
        failure_set(WRONG_RESULT, nullptr,
                    "a cell is %.3g from the exact solution, where rounding explains %.2g", error->largest,
                    allowed);
    share_sum(&error->mass, 1);
    share_max(&error->largest, 1);
    error->mass = error->mass / (double)(w->planes * w->patch.n * w->patch.n) - 1;
    if (error->largest <= allowed && !(fabs(error->mass) <= allowed))
        failure_set(WRONG_RESULT, nullptr, "the total mass has changed by %.3g of itself", error->mass);
    phase_end();
    if (job->c->output_every && w->step % job->c->output_every == 0)
        halo_output(job, w);
    return failure_agree();
}

/* All ranks measure at once, since those of a node share its memory's bandwidth. */
static int64_t *balanced_cuts(const Job *job, int64_t *even) {
    const Grid *grid = &job->layout.grid;
    phase_begin("balance");
    Weather trial = weather_create(grid, even, job->c->levels, job->c->fields);
    double *speeds = own_array(grid->ranks, sizeof *speeds);
    MUST(MPI_Barrier(MPI_COMM_WORLD));
    speeds[grid->rank] = weather_speed(&trial);
    share_sum(speeds, grid->ranks);
    int64_t *cuts = patch_cuts(grid, job->c->n, speeds);
    own_free(speeds);
    weather_free(&trial);
    own_free(even);
    phase_end();
    return cuts;
}

static int halo_run(Job *job) {
    int64_t *cuts = patch_cuts(&job->layout.grid, job->c->n, nullptr);
    if (job->c->balance)
        cuts = balanced_cuts(job, cuts);
    phase_begin("generate");
    Weather w = weather_create(&job->layout.grid, cuts, job->c->levels, job->c->fields);
    phase_end();
    job->share = w.patch.nx * w.patch.ny;
    WeatherError error;
    int status;
    do {
        status = halo_step(job, &w, &error);
    } while (!status && job_step(job, false, "mass change %.1e  error %.1e", error.mass, error.largest));
    if (!status) {
        job->digest = share_digest(patch_digest(&w.patch, w.tracers, w.planes) +
                                   patch_digest(&w.patch, w.pressure, 3 * w.levels));
        job_result(job, (Result){"mass_change", RESULT_REAL, error.mass});
        job_result(job, (Result){"error", RESULT_REAL, error.largest});
        job_result(job, (Result){"truncation_error", RESULT_REAL, error.truncation});
        snprintf(job->summary, sizeof job->summary,
                 "within %.1e of the exact solution, mass change %.1e, digest %016llx", error.largest,
                 error.mass, (unsigned long long)job->digest);
    }
    weather_free(&w);
    own_free(cuts);
    return status;
}

static Estimate halo_estimate(const Job *job) {
    const Case *c = job->c;
    const double n = (double)c->n, levels = (double)c->levels, planes = levels * (double)c->fields;
    const double nx = ceil(n / (double)c->grid.cols) + 2 * HALO, ny = ceil(n / (double)c->grid.rows) + 2 * HALO;
    const double buffers = 4 * HALO * fmax(planes, 2 * levels) * fmax(nx, ny);
    const double output = c->output_every && c->steps >= c->output_every ? levels * n * n : 0;
    const double bytes = 8 * (3 * (planes + levels) * nx * ny + buffers + (output > 0 ? levels * nx * ny : 0));
    return (Estimate){.bytes = bytes + 8 * output,
                      .root_only = 8 * output,
                      .longest = fmax(output, buffers / 4),
                      .longest_phase = 1 + 1e-5 * (bytes + output)};
}

static int halo_complete(Deck *deck, Geometry *, Text *title) {
    const Case *c = &deck->c;
    const int64_t parts = c->grid.rows > c->grid.cols ? c->grid.rows : c->grid.cols;
    if (c->n / parts < PATCH_LEAST_SIDE)
        return deck_fail(
            deck, "n",
            "n = %lld gives patches under %d cells a side, which WRF refuses too: this grid needs n = %lld",
            (long long)c->n, PATCH_LEAST_SIDE, (long long)parts * PATCH_LEAST_SIDE);
    text_add(title, " of %lld x %lld x %lld cells, %s%s", (long long)c->n, (long long)c->n,
             (long long)c->levels, text_count((double)c->fields, "field").s, c->balance ? ", balanced" : "");
    return 0;
}

const Workload workload_halo = {halo_complete, halo_run, halo_estimate, .steps = 20};
