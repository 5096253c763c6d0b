#include "diag/probe/growth.h"

#include <math.h>
#include <stdlib.h>

enum { GROWTH_WINDOWS = 6 };

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The lowest value in one of `windows` equal parts. Buffers in flight only ever add, so the floor is quiet. */
static double window_floor(const StepSample *samples, int64_t count, int kind, int window, int windows) {
    const int64_t first = count * window / windows;
    int64_t lowest = samples[first].use[kind];
    for (int64_t i = first; i < count * (window + 1) / windows; i++)
        if (samples[i].use[kind] < lowest)
            lowest = samples[i].use[kind];
    return (double)lowest;
}

/* Bytes a step if the floor rises from every window to the next without fading away, else 0. It is `even` if
 * all rises but one are alike. */
static double steady_rate(const StepSample *samples, int64_t count, int kind, bool *even) {
    double rises[GROWTH_WINDOWS - 1];
    for (int w = 0; w + 1 < GROWTH_WINDOWS; w++) {
        const int64_t steps =
            samples[count * (w + 1) / GROWTH_WINDOWS].step - samples[count * w / GROWTH_WINDOWS].step;
        rises[w] = (window_floor(samples, count, kind, w + 1, GROWTH_WINDOWS) -
                    window_floor(samples, count, kind, w, GROWTH_WINDOWS)) /
                   (double)steps;
        if (rises[w] <= 0)
            return 0;
    }
    if (fmax(rises[GROWTH_WINDOWS - 3], rises[GROWTH_WINDOWS - 2]) < 0.6 * fmin(rises[0], rises[1]))
        return 0;
    /* The median slope over half the span is blind to a single jump near either end; the median rise is blind
     * to one in the middle, but coarse where memory grows in stairs. */
    double slopes[LOG_SAMPLES];
    const int64_t half = count / 2, pairs = count - half;
    for (int64_t i = 0; i < pairs; i++)
        slopes[i] = (double)(samples[i + half].use[kind] - samples[i].use[kind]) /
                    (double)(samples[i + half].step - samples[i].step);
    const double last_rise = rises[GROWTH_WINDOWS - 2];
    qsort(slopes, (size_t)pairs, sizeof slopes[0], ascending);
    qsort(rises, GROWTH_WINDOWS - 1, sizeof rises[0], ascending);
    const double slope = slopes[pairs / 2], rise = rises[(GROWTH_WINDOWS - 1) / 2];
    const double rate = rises[GROWTH_WINDOWS - 2] > 2.5 * rise ? rise : slope;
    *even = rises[GROWTH_WINDOWS - 3] <= 1.15 * rises[0];
    return rises[0] >= 0.3 * rate && last_rise >= 0.45 * rate ? rate : 0;
}

Growth growth_estimate(const StepSample *samples, int64_t count, int64_t least_bytes) {
    /* A leak may start late, so the last half gets a look of its own. The first quarter is always warm-up. */
    for (int quarters = 1; quarters <= 2 && count >= GROWTH_LEAST_SAMPLES * quarters * quarters; quarters++) {
        const StepSample *first = samples + count * quarters / 4, *last = samples + count - 1;
        for (int kind = 0; kind < USE_KINDS; kind++) {
            bool even = false;
            const double rate = steady_rate(first, last - first + 1, kind, &even);
            /* MPI's pools of message buffers creep up unevenly for a long time, and resident pages rise while a
             * mapped pool is first used. Such growth must be far larger to count. */
            const double least = (double)least_bytes * (even && kind != USE_ANONYMOUS ? 1 : 24);
            if (rate > 0 && rate * (double)(last->step - first->step) >= least)
                return (Growth){true, kind, rate, first->step, last->step};
        }
    }
    return (Growth){.steady = false};
}

bool growth_suspected(const StepSample *samples, int64_t count, int64_t least_bytes) {
    const int64_t reach = 1 + count / 8;
    for (int kind = 0; kind < USE_KINDS && count > 4 * reach; kind++) {
        int rises = 0;
        for (const StepSample *s = samples + count - 1; rises < 3; s -= reach, rises++)
            if (s->use[kind] <= s[-reach].use[kind] + (kind == USE_ANONYMOUS ? 16384 : least_bytes))
                break;
        if (rises == 3)
            return true;
    }
    return false;
}
