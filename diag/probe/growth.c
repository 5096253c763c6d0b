#include "diag/probe/growth.h"

#include <math.h>
#include <stdlib.h>

enum { GROWTH_WINDOWS = 6 };

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The lowest value from `first` to before `end`. Buffers in flight only ever add, so the floor is quiet. */
static double floor_of(const double *amount, int first, int end) {
    double lowest = amount[first];
    for (int i = first; i < end; i++)
        lowest = fmin(lowest, amount[i]);
    return lowest;
}

/* The rate if the floor rises from every window to the next without fading away, else 0. It is `even` if all
 * rises but one are alike. */
static double steady_rate(const double *progress, const double *amount, int count, bool *even) {
    double rises[GROWTH_WINDOWS - 1];
    for (int w = 0; w + 1 < GROWTH_WINDOWS; w++) {
        const int first = count * w / GROWTH_WINDOWS, next = count * (w + 1) / GROWTH_WINDOWS;
        const double rise =
            floor_of(amount, next, count * (w + 2) / GROWTH_WINDOWS) - floor_of(amount, first, next);
        if (rise <= 0 || progress[next] <= progress[first])
            return 0;
        rises[w] = rise / (progress[next] - progress[first]);
    }
    if (fmax(rises[GROWTH_WINDOWS - 3], rises[GROWTH_WINDOWS - 2]) < 0.6 * fmin(rises[0], rises[1]))
        return 0;
    /* The median slope over half the span is blind to a single jump near either end; the median rise is blind
     * to one in the middle, but coarse where memory grows in stairs. */
    double slopes[LOG_SAMPLES];
    const int half = count / 2, pairs = count - half;
    for (int i = 0; i < pairs; i++)
        slopes[i] = (amount[i + half] - amount[i]) / fmax(progress[i + half] - progress[i], 1e-9);
    const double last_rise = rises[GROWTH_WINDOWS - 2];
    qsort(slopes, (size_t)pairs, sizeof slopes[0], ascending);
    qsort(rises, GROWTH_WINDOWS - 1, sizeof rises[0], ascending);
    const double slope = slopes[pairs / 2], rise = rises[(GROWTH_WINDOWS - 1) / 2];
    const double rate = rises[GROWTH_WINDOWS - 2] > 2.5 * rise ? rise : slope;
    *even = rises[GROWTH_WINDOWS - 3] <= 1.15 * rises[0];
    return rises[0] >= 0.3 * rate && last_rise >= 0.45 * rate ? rate : 0;
}

/* The first quarter is always warm-up. A leak may start late, so the last half and the last third get looks of
 * their own, where there are samples enough. */
Growth growth_steady(const Series *series, double least, double least_uneven) {
    static const struct {
        int twelfths, least_samples;
    } spans[] = {{3, GROWTH_LEAST_SAMPLES}, {6, 40}, {8, 54}};
    const int last = series->count - 1;
    for (size_t i = 0; i < sizeof spans / sizeof spans[0] && series->count >= spans[i].least_samples; i++) {
        const int first = series->count * spans[i].twelfths / 12;
        bool even = false;
        const double rate =
            steady_rate(series->progress + first, series->amount + first, last - first + 1, &even);
        if (rate > 0 &&
            rate * (series->progress[last] - series->progress[first]) >= (even ? least : least_uneven))
            return (Growth){GROWTH_STEADY, rate, first, last};
    }
    return (Growth){GROWTH_NONE};
}

/* The samples at which a rise has gained another twentieth of its whole, and more than the noise. */
typedef struct {
    int count, first, last, longest_gap;
} Bursts;

static Bursts find_bursts(const double *kept, int first, int end, double noise) {
    const double part = fmax((kept[end] - kept[first]) / 20, noise);
    Bursts bursts = {};
    for (int i = first + 1, level = first; i <= end; i++) {
        if (kept[i] - kept[level] < part)
            continue;
        if (bursts.count++ == 0)
            bursts.first = i;
        else if (i - bursts.last > bursts.longest_gap)
            bursts.longest_gap = i - bursts.last;
        bursts.last = level = i;
    }
    return bursts;
}

/* The least of each sample and all later ones. */
static void find_kept(const Series *series, double *kept) {
    for (int i = series->count - 1; i >= 0; i--)
        kept[i] = i + 1 < series->count ? fmin(series->amount[i], kept[i + 1]) : series->amount[i];
}

double growth_noise(const Series *series) {
    const int warm = series->count / 4, count = series->count - warm;
    double passing[LOG_SAMPLES];
    find_kept(series, passing);
    for (int i = warm; i < series->count; i++)
        passing[i] = series->amount[i] - passing[i];
    qsort(passing + warm, (size_t)count, sizeof *passing, ascending);
    return count > 0 ? passing[warm + 4 * (count - 1) / 5] : 0;
}

Growth growth_large(const Series *series, double least, int bursts) {
    const int count = series->count, warm = count / 4, end = count - 1;
    double kept[LOG_SAMPLES];
    if (count < 3)
        return (Growth){GROWTH_NONE};
    find_kept(series, kept);
    const double noise = growth_noise(series);
    if (kept[end] - kept[warm] < least + noise)
        return (Growth){GROWTH_NONE};
    const Bursts found = find_bursts(kept, warm, end, noise);
    const double *progress = series->progress;
    const int quiet = end - found.last, middle = (found.first + end) / 2;
    const bool goes_on = 2 * quiet <= 3 * found.longest_gap || 8 * quiet <= count;
    const bool fades = 4 * (kept[end] - kept[middle]) < kept[end] - kept[found.first];
    if (found.count >= bursts && 5 * (found.last - found.first) >= count && goes_on && !fades &&
        progress[found.last] > progress[found.first])
        return (Growth){GROWTH_BURSTS,
                        (kept[found.last] - kept[found.first]) / (progress[found.last] - progress[found.first]),
                        found.first, found.last};
    /* Warm-up is over once memory has been flat for as long as it took. What only the last sample shows may be
     * a passing need. */
    if (kept[end - 1] - kept[(count - 1) / 2] < least / 2 + noise ||
        progress[found.last] <= progress[found.first - 1])
        return (Growth){GROWTH_NONE};
    return (Growth){GROWTH_UNDECIDED,
                    (kept[found.last] - kept[found.first - 1]) /
                        (progress[found.last] - progress[found.first - 1]),
                    found.first - 1, found.last};
}

int growth_before_release(const Series *series) {
    int highest = series->count - 1;
    for (int i = highest - 1; i >= 0 && 6 * i >= 5 * series->count; i--)
        if (series->amount[i] > series->amount[highest])
            highest = i;
    return highest + 1;
}
