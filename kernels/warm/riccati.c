/* Sweeps for K: the residual divided by the differences of F's diagonal, with Anderson's acceleration of depth
 * one. */
#include "kernels/warm/riccati.h"

#include "diag/probe/phase.h"
#include "kernels/share.h"

#include <math.h>

/* About what a new diagonalisation costs. */
enum { MOST_SWEEPS = 24 };

/* The SCF's next step removes what is left, so a step needs no more than this. */
static const double REDUCTION = 0.01;

static double root_mean_square(const Warm *w, const Matrix *a) {
    return dense_norm(a) / sqrt(w->occupied);
}

static double residual_into_step(Warm *w, double k_size) {
    Matrix t = dense_view(&w->square, w->occupied, w->occupied);
    dense_copy(&w->fvo_now, &w->step);
    if (k_size > 0) {
        /* Once anchored, K and Fvo are both so small that their product with K is below rounding. */
        dense_copy(&w->foo_now, &t);
        if (!w->anchored)
            dense_multiply("HN", 1, &w->fvo, &w->k, 1, &t);
        dense_multiply("NN", 1, &w->fvv, &w->k, 1, &w->step);
        dense_multiply("NN", -1, &w->k, &t, 1, &w->step);
        w->sweeps++;
    }
    return root_mean_square(w, &w->step);
}

/* Turns the residual into a step and takes it, less the part that the last two steps show to overshoot. */
static void advance(Warm *w, bool first) {
    const int64_t width = w->k.layout.scalar->width, count = w->k.rows * width;
    float *k = w->k.data, *step = w->step.data, *last_k = w->last_k.data, *last_step = w->last_step.data;
    float *empty_levels = own_array(count, sizeof(float));
    for (int64_t i = 0; i < count; i++)
        empty_levels[i] = (float)w->levels[w->occupied + matrix_row(&w->k, i / width)];
    for (int64_t j = 0; j < w->k.cols; j++) {
        const float level = (float)w->levels[matrix_col(&w->k, j)];
        for (int64_t i = 0; i < count; i++)
            step[j * count + i] /= level - empty_levels[i];
    }
    own_free(empty_levels);
    double sums[2] = {0, 0};
    const int64_t all = dense_count(&w->k);
    for (int64_t i = 0; !first && i < all; i++) {
        const double change = step[i] - last_step[i];
        sums[0] += change * step[i];
        sums[1] += change * change;
    }
    share_sum(sums, 2);
    const float weight = sums[1] > 0 ? (float)(sums[0] / sums[1]) : 0;
    for (int64_t i = 0; i < all; i++) {
        const float plain = k[i] + step[i];
        k[i] = plain - weight * (plain - last_k[i]);
        last_k[i] = plain;
        last_step[i] = step[i];
    }
}

double riccati_solve(Warm *w, double goal) {
    double k_size = root_mean_square(w, &w->k), first = 0, last = 0;
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        const double residual = residual_into_step(w, k_size);
        if (sweep == 0)
            first = last = residual;
        if (!(residual <= 4 * first))
            break;
        advance(w, sweep == 0);
        if (sweep == 0)
            w->moved = root_mean_square(w, &w->step);
        k_size = root_mean_square(w, &w->k);
        /* The step just taken is expected to gain as much as the one before it. */
        const double expected = last > 0 ? residual * fmin(residual / last, 1) : 0;
        if (residual <= 1e-6 * k_size + 1e-15 ||
            (goal > 0 ? residual <= fmax(goal, RICCATI_FLOOR * k_size) / 4 : expected <= REDUCTION * first))
            return k_size < 0.5 ? residual : -1;
        last = residual;
    }
    return -1;
}
