#include "diag/probe/ticks.h"

double seconds_per_tick;

/* Both clocks at one moment: the closest of some tries, as the thread may lose the CPU between them. */
static double read_both(uint64_t *ticks) {
    double seconds = 0, least_gap = 1e9;
    for (int attempt = 0; attempt < 8; attempt++) {
        const double before = phase_clock();
        const uint64_t now = ticks_now();
        const double gap = phase_clock() - before;
        if (gap < least_gap) {
            least_gap = gap;
            seconds = before + gap / 2;
            *ticks = now;
        }
    }
    return seconds;
}

void ticks_calibrate(void) {
    uint64_t first = 0, last = 0;
    const double start = read_both(&first);
    while (phase_clock() < start + 2e-4)
        continue;
    const double end = read_both(&last);
    seconds_per_tick = (end - start) / (double)(last - first);
}
