/* With Q the orthogonal cosine transform of type IV, Q diag(d) Q^T has the entries t(|i - j|) + t(i + j + 1),
 * where t(m) is a cosine sum over d. So H = D Q diag(lambda sigma) Q^T D and S = D Q diag(sigma) Q^T D, for a
 * diagonal D, cost two look-ups an entry and have the eigenvalues lambda. */
#include "kernels/spectrum.h"

#include "diag/probe/phase.h"
#include "kernels/random.h"
#include "kernels/share.h"

#include <math.h>

enum { SPECTRUM_GROUP = 8 };

double spectrum_value(const Spectrum *spectrum, int64_t k) {
    const int64_t member = strcmp(spectrum->kind, "spread") == 0 ? 0 : k % SPECTRUM_GROUP;
    const double split = strcmp(spectrum->kind, "clustered") == 0 ? 1e-10 : 0;
    return -1 + 2 * ((double)(k - member) + 0.5) / spectrum->n + split * (double)member;
}

void spectrum_prepare(Spectrum *spectrum, const Grid *grid) {
    const int64_t n = spectrum->n;
    double *cosines = own_array(6 * n, sizeof *cosines), *lambda = cosines + 4 * n, *sigma = lambda + n;
    for (int64_t i = 0; i < 4 * n; i++)
        cosines[i] = cos(M_PI * (double)i / (double)(2 * n));
    /* Shuffled, or the matrix would be nearly banded. */
    for (int64_t k = 0; k < n; k++) {
        const int64_t other = (int64_t)((random_at(spectrum->seed, k) + 0.5) * (double)(k + 1));
        lambda[k] = lambda[other];
        lambda[other] = spectrum_value(spectrum, k);
        sigma[k] =
            spectrum->condition > 0 && n > 1 ? pow(spectrum->condition, -(double)k / (double)(n - 1)) : 1;
    }
    spectrum->sums = own_array(4 * n, sizeof(double));
    for (int64_t m = grid->rank; m < 2 * n; m += grid->ranks) {
        double h = 0, s = 0;
        for (int64_t k = 0, angle = m; k < n; k++) {
            h += lambda[k] * sigma[k] * cosines[angle];
            s += sigma[k] * cosines[angle];
            angle += 2 * m - (angle + 2 * m >= 4 * n ? 4 * n : 0);
        }
        spectrum->sums[m] = h / (double)n;
        spectrum->sums[2 * n + m] = s / (double)n;
    }
    share_sum(spectrum->sums, 4 * n);
    own_free(cosines);
}

/* Without this scaling H and S would commute. */
static double spectrum_scale(const Spectrum *spectrum, int64_t i) {
    return spectrum->condition > 0 ? 1 + 0.5 * random_at(spectrum->seed + 1, i) : 1;
}

Matrix spectrum_matrix(const Spectrum *spectrum, const Layout *layout, int overlap) {
    Matrix a = matrix_new(layout, spectrum->n, spectrum->n);
    const double *t = spectrum->sums + (overlap ? 2 * (int64_t)spectrum->n : 0);
    struct {
        int64_t index;
        double scale;
    } *rows = own_array(a.rows, sizeof *rows);
    for (int64_t i = 0; i < a.rows; i++) {
        rows[i].index = matrix_row(&a, i);
        rows[i].scale = spectrum_scale(spectrum, rows[i].index);
    }
    for (int64_t j = 0; j < a.cols; j++) {
        const int64_t col = matrix_col(&a, j);
        const double scale = spectrum_scale(spectrum, col);
        for (int64_t i = 0; i < a.rows; i++) {
            const int64_t row = rows[i].index;
            matrix_set(&a, i, j,
                       (t[row > col ? row - col : col - row] + t[row + col + 1]) * (rows[i].scale * scale));
        }
    }
    own_free(rows);
    matrix_rotate_phases(&a);
    return a;
}
