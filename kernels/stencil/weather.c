#include "kernels/stencil/weather.h"

#include "diag/probe/phase.h"

#include <math.h>

/* Courant numbers, and the fifth-order upwind weights for the face between cells i - 1 and i, from cell i - 3.
 */
static const double WIND[2] = {0.4, 0.3}, SOUND = 0.35;
static const double UPWIND[5] = {2.0 / 60, -13.0 / 60, 47.0 / 60, 27.0 / 60, -3.0 / 60};

/* Each plane has a phase of its own, so that planes mixed up in a buffer show. */
static double complex row_wave(const Weather *w, double complex mode, int64_t plane, int64_t j) {
    return mode * cexp((double)plane * I) * w->waves[w->patch.nx + j];
}

static double wave_at(const Weather *w, double complex row, int64_t i) {
    return creal(row) * creal(w->waves[i]) - cimag(row) * cimag(w->waves[i]);
}

static void fill_wave(const Weather *w, double *field, int64_t planes, double complex mode) {
    for (int64_t plane = 0; plane < planes; plane++)
        for (int64_t j = 0; j < w->patch.ny; j++) {
            const double complex row = row_wave(w, mode, plane, j);
            for (int64_t i = 0; i < w->patch.nx; i++)
                patch_row(&w->patch, field, plane, j)[i] = 1 + wave_at(w, row, i);
        }
}

Weather weather_create(const Grid *grid, const int64_t *cuts, int64_t levels, int64_t tracers) {
    Weather w = {.patch = patch_of(grid, grid->rank, cuts),
                 .levels = levels,
                 .planes = levels * tracers,
                 .tracer_mode = 0.5,
                 .pressure_mode = 0.25};
    const Patch *p = &w.patch;
    patch_prepare(&w.patch, w.planes > 2 * levels ? w.planes : 2 * levels);
    w.tracers = own_array(3 * (w.planes + levels) * p->plane, sizeof(double));
    w.stages = w.tracers + w.planes * p->plane;
    w.pressure = w.stages + 2 * w.planes * p->plane;
    w.wind = w.pressure + levels * p->plane;
    w.waves = own_array(p->nx + p->ny, sizeof(double complex));
    for (int64_t k = 0; k < p->nx + p->ny; k++)
        w.waves[k] = cexp(2 * M_PI * (double)(k < p->nx ? p->x0 + k : p->y0 + k - p->nx) / (double)p->n * I);
    fill_wave(&w, w.tracers, w.planes, w.tracer_mode);
    fill_wave(&w, w.pressure, levels, w.pressure_mode);
    return w;
}

void weather_free(Weather *w) {
    own_free(w->waves);
    own_free(w->tracers);
    own_free(w->patch.buffers);
}

static inline double face_value(const double *q, int64_t stride) {
    return UPWIND[0] * q[-3 * stride] + UPWIND[1] * q[-2 * stride] + UPWIND[2] * q[-stride] + UPWIND[3] * q[0] +
           UPWIND[4] * q[stride];
}

/* to = tracers + fraction x the tendency of `from`. */
static void advect(const Weather *w, const double *restrict from, double fraction, double *to) {
    const Patch *p = &w->patch;
    const int64_t pitch = p->pitch, nx = p->nx;
    for (int64_t plane = 0; plane < w->planes; plane++)
        for (int64_t j = 0; j < p->ny; j++) {
            const double *restrict q = patch_row(p, from, plane, j);
            const double *start = patch_row(p, w->tracers, plane, j);
            double *next = patch_row(p, to, plane, j);
            for (int64_t i = 0; i < nx; i++)
                next[i] = start[i] -
                          fraction * (WIND[0] * (face_value(q + i + 1, 1) - face_value(q + i, 1)) +
                                      WIND[1] * (face_value(q + i + pitch, pitch) - face_value(q + i, pitch)));
        }
}

/* Forward and backward on a staggered grid: the wind from the pressure, or the pressure from the new wind. */
static void sound(const Weather *w, int update_pressure) {
    const Patch *patch = &w->patch;
    for (int64_t level = 0; level < w->levels; level++)
        for (int64_t j = 0; j < patch->ny; j++) {
            double *p = patch_row(patch, w->pressure, level, j), *u = patch_row(patch, w->wind, level, j);
            double *v = patch_row(patch, w->wind, w->levels + level, j);
            for (int64_t i = 0; update_pressure && i < patch->nx; i++)
                p[i] -= SOUND * (u[i + 1] - u[i] + v[i + patch->pitch] - v[i]);
            for (int64_t i = 0; !update_pressure && i < patch->nx; i++) {
                u[i] -= SOUND * (p[i] - p[i - 1]);
                v[i] -= SOUND * (p[i] - p[i - patch->pitch]);
            }
        }
}

/* A step's mix of work. The first pass only touches the pages. */
double weather_speed(const Weather *w) {
    static const double LEAST_SECONDS = 0.1;
    double start = phase_clock();
    int passes = -1;
    for (; passes < 1 || phase_clock() - start < LEAST_SECONDS; passes++) {
        start = passes == 0 ? phase_clock() : start;
        advect(w, w->tracers, 1, w->stages);
        for (int i = 0; i < 4; i++)
            sound(w, i % 2);
    }
    return passes * (double)(w->patch.nx * w->patch.ny) / (phase_clock() - start);
}

static void acoustic_step(Weather *w, double complex turn) {
    for (int half = 0; half < 2; half++) {
        patch_exchange(&w->patch, half ? w->wind : w->pressure, w->levels * (1 + half), 1);
        phase_begin("compute");
        sound(w, half);
        phase_end();
    }
    w->wind_mode -= SOUND * (1 - conj(turn)) * w->pressure_mode;
    w->pressure_mode -= 2 * SOUND * (turn - 1) * w->wind_mode;
}

void weather_step(Weather *w) {
    const double complex turn = cexp(2 * M_PI / (double)w->patch.n * I);
    double *const stages[4] = {w->tracers, w->stages, w->stages + w->planes * w->patch.plane, w->tracers};
    for (int stage = 0; stage < 3; stage++) {
        patch_exchange(&w->patch, stages[stage], w->planes, HALO);
        phase_begin("compute");
        advect(w, stages[stage], 1.0 / (3 - stage), stages[stage + 1]);
        phase_end();
        for (int sub_step = 0; sub_step < 1 << stage; sub_step++)
            acoustic_step(w, turn);
    }
    double complex z = 0;
    for (int k = 0; k < 5; k++)
        z -= (WIND[0] + WIND[1]) * (turn - 1) * UPWIND[k] * cpow(turn, k - 3);
    w->tracer_mode *= 1 + z * (1 + z / 2 * (1 + z / 3));
    w->step++;
}

static WeatherError wave_error(const Weather *w, const double *field, int64_t planes, double complex mode) {
    WeatherError error = {0, 0, 0};
    for (int64_t plane = 0; plane < planes; plane++)
        for (int64_t j = 0; j < w->patch.ny; j++) {
            const double complex row = row_wave(w, mode, plane, j);
            const double *cells = patch_row(&w->patch, field, plane, j);
            double mass = 0;
            for (int64_t i = 0; i < w->patch.nx; i++) {
                const double distance = fabs(cells[i] - 1 - wave_at(w, row, i));
                if (!(distance <= error.largest))
                    error.largest = isnan(distance) ? HUGE_VAL : distance;
                mass += cells[i];
            }
            error.mass += mass;
        }
    return error;
}

WeatherError weather_error(const Weather *w) {
    WeatherError error = wave_error(w, w->tracers, w->planes, w->tracer_mode);
    error.largest = fmax(error.largest, wave_error(w, w->pressure, w->levels, w->pressure_mode).largest);
    const double travelled = (WIND[0] + WIND[1]) * (double)w->step / (double)w->patch.n;
    error.truncation = cabs(w->tracer_mode - 0.5 * cexp(-2 * M_PI * travelled * I));
    return error;
}
