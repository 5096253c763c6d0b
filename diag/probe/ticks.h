/* A clock for single calls. clock_gettime takes as long as the rest of the probe does, so on x86-64 the time
 * stamp counter is read directly. */
#ifndef MINISCF_TICKS_H
#define MINISCF_TICKS_H

#include "diag/probe/phase.h"

extern double seconds_per_tick;

/* Takes 0.2 ms. Until then no time passes. */
void ticks_calibrate(void);

static inline uint64_t ticks_now(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return (uint64_t)(1e9 * phase_clock());
#endif
}

static inline double ticks_since(uint64_t began) {
    const int64_t ticks = (int64_t)(ticks_now() - began);
    return ticks > 0 ? (double)ticks * seconds_per_tick : 0;
}

#endif
