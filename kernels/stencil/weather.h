/* WRF's time step on linear equations: tracers carried by a steady wind, and sound waves. Each field starts as
 * one Fourier mode, so the scheme's exact solution is known at every step. */
#ifndef MINISCF_WEATHER_H
#define MINISCF_WEATHER_H

#include "kernels/stencil/patch.h"

#include <complex.h>

typedef struct {
    Patch patch;
    int64_t levels, planes;   /* planes: of all tracers together */
    double *tracers, *stages; /* one and two stacks of `planes` */
    double *pressure, *wind;  /* one and two stacks of `levels` */
    double complex *waves;    /* exp(i k x) along this patch's x, then y */
    double complex tracer_mode, pressure_mode, wind_mode;
    int64_t step;
} Weather;

/* The cuts are from patch_cuts. */
Weather weather_create(const Grid *grid, const int64_t *cuts, int64_t levels, int64_t tracers);
void weather_free(Weather *weather);

/* Cells a second on this rank, from a step's arithmetic without its messages. It spoils the fields. */
double weather_speed(const Weather *weather);

/* Collective. Three Runge-Kutta stages of advection, and seven acoustic sub-steps among them. */
void weather_step(Weather *weather);

typedef struct {
    double largest;    /* distance of a cell on this rank from the scheme's exact solution */
    double mass;       /* of this rank's tracer cells; the mean over the domain must stay 1 */
    double truncation; /* distance of the scheme's solution from that of the differential equation */
} WeatherError;

/* Does not communicate. */
WeatherError weather_error(const Weather *weather);

#endif
