/* Tells growth from warm-up, a plateau and noise. Arithmetic only. */
#ifndef MINISCF_GROWTH_H
#define MINISCF_GROWTH_H

#include "diag/probe/log.h"

enum { GROWTH_LEAST_SAMPLES = 10, GROWTH_UNEVEN_FACTOR = 24 };

/* Amounts, and how far the run had come at each: in steps, calls or seconds. */
typedef struct {
    double progress[LOG_SAMPLES], amount[LOG_SAMPLES];
    int count;
} Series;

typedef enum {
    GROWTH_NONE,
    GROWTH_UNDECIDED, /* it may be warm-up */
    GROWTH_BURSTS,
    GROWTH_STEADY
} GrowthShape;

typedef struct {
    GrowthShape shape;
    double rate;     /* for each unit of progress */
    int first, last; /* the samples between which it was measured */
} Growth;

/* A floor that keeps rising to the end: evenly by `least` in all, or unevenly by `least_uneven`. */
Growth growth_steady(const Series *series, double least, double least_uneven);

/* A lasting rise of at least `least`, in any shape. It is GROWTH_BURSTS if it comes in `bursts` parts or more,
 * and is still going on; else GROWTH_UNDECIDED if it came late. */
Growth growth_large(const Series *series, double least, int bursts);

/* How much comes and goes on top of what is kept, in four samples of five. */
double growth_noise(const Series *series);

/* The count of samples before a drop at the very end, as when a program frees its memory. */
int growth_before_release(const Series *series);

#endif
