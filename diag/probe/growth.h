/* Tells steady growth from warm-up, a plateau and allocator noise. Arithmetic only. */
#ifndef MINISCF_GROWTH_H
#define MINISCF_GROWTH_H

#include "diag/probe/log.h"

#include <stdbool.h>

enum { GROWTH_LEAST_SAMPLES = 10 };

typedef struct {
    bool steady;
    int kind; /* USE_HEAP, USE_MAPPED or USE_ANONYMOUS */
    double bytes_per_step;
    int64_t first_step, last_step; /* the span that was judged */
} Growth;

/* Steady growth of at least `least_bytes` over the judged span, in the first view of memory that shows it. */
Growth growth_estimate(const StepSample *samples, int64_t count, int64_t least_bytes);

/* A cheap early sign, which may be wrong: the newest samples keep rising, by more than `least_bytes` each time.
 */
bool growth_suspected(const StepSample *samples, int64_t count, int64_t least_bytes);

#endif
