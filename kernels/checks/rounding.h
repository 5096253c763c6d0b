/* How an error is set against rounding. Each routine is held to the backward error that it promises, for the
 * input that it got. A tolerance comes from that input, or from output that has passed its own check, so a
 * wrong answer cannot excuse itself (docs/checks.md). */
#ifndef MINISCF_ROUNDING_H
#define MINISCF_ROUNDING_H

#include <float.h>
#include <math.h>

/* A scaled error is near or below 1 for a right answer. Above this it is a wrong result. */
#define CHECK_LIMIT 100.0

/* The relative error that rounding explains in work of order n. */
static inline double rounding_unit(int n) {
    return (n + 8.0) * DBL_EPSILON;
}

/* `error` as a multiple of what is `explained`; infinite, and never NaN, if either is no finite number. */
static inline double rounding_scale(double error, double explained) {
    return isfinite(error) && isfinite(explained) ? error / fmax(explained, DBL_MIN) : HUGE_VAL;
}

#endif
