#include "kernels/mixer.h"

#include "diag/probe/phase.h"

#include <math.h>

enum { MIXER_HISTORY = 8 };
static const double MIXER_WEIGHT = 0.4;

Mixer mixer_create(int64_t length) {
    double *history = own_array(length * 4 * MIXER_HISTORY, sizeof(double));
    return (Mixer){length, 0, history, history + MIXER_HISTORY * length, history + length * 2 * MIXER_HISTORY};
}

void mixer_free(Mixer *mixer) {
    own_free(mixer->inputs);
}

static double inner_product(int64_t count, const double *a, const double *b) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void subtract(int64_t count, double factor, const double *from, double *to) {
    for (int64_t i = 0; i < count; i++)
        to[i] -= factor * from[i];
}

/* Least squares by Gram-Schmidt, newest difference first. Each basis vector is a residual difference followed
 * by the matching step. One that adds no new direction is dropped, as most are for a small symmetric molecule.
 */
void mixer_next(Mixer *mixer, double *input, const double *output) {
    const int64_t n = mixer->length, newest = mixer->seen++ % MIXER_HISTORY * n;
    double *x = mixer->inputs + newest, *r = mixer->residuals + newest;
    for (int64_t i = 0; i < n; i++) {
        x[i] = input[i];
        r[i] = output[i] - input[i];
        input[i] += MIXER_WEIGHT * r[i];
    }
    int64_t kept = 0;
    for (int64_t age = 1; age < mixer->seen && age < MIXER_HISTORY; age++) {
        const int64_t old = (mixer->seen - 1 - age) % MIXER_HISTORY * n;
        double *v = mixer->basis + 2 * kept * n;
        for (int64_t i = 0; i < n; i++) {
            v[i] = r[i] - mixer->residuals[old + i];
            v[n + i] = x[i] - mixer->inputs[old + i] + MIXER_WEIGHT * v[i];
        }
        const double before = sqrt(inner_product(n, v, v));
        for (int64_t k = 0; k < kept; k++)
            subtract(2 * n, inner_product(n, mixer->basis + 2 * k * n, v), mixer->basis + 2 * k * n, v);
        const double after = sqrt(inner_product(n, v, v));
        if (after <= 1e-4 * before || after < 1e-14)
            continue;
        for (int64_t i = 0; i < 2 * n; i++)
            v[i] /= after;
        subtract(n, inner_product(n, v, r), v + n, input);
        kept++;
    }
}
