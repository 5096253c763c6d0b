#include "diag/base/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_EXACT = 30 };

static int rising(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void statistics_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, rising);
}

double statistics_median(const double *values, size_t count) {
    return count ? (values[count / 2] + values[(count - 1) / 2]) / 2 : 0;
}

double statistics_least_p(size_t m, size_t n) {
    return exp(lgamma((double)m + 1) + lgamma((double)n + 1) - lgamma((double)(m + n) + 1));
}

double statistics_p_higher(const double *before, size_t m, const double *after, size_t n) {
    size_t inversions = 0;
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++)
            inversions += after[j] <= before[i];
    const double pairs = (double)(m * n);
    if (m > MOST_EXACT || n > MOST_EXACT)
        return pairs > 0
                   ? erfc((pairs / 2 - (double)inversions - 0.5) / sqrt(pairs * (double)(m + n + 1) / 6)) / 2
                   : 1;
    /* The orderings with u inversions are counted by the coefficient of q^u in the Gaussian binomial (m + n
     * choose m). */
    double ways[MOST_EXACT * MOST_EXACT + 1] = {1}, sum = 0;
    for (size_t k = 1; k <= m; k++) {
        for (size_t u = inversions; u >= n + k; u--)
            ways[u] -= ways[u - n - k];
        for (size_t u = k; u <= inversions; u++)
            ways[u] += ways[u - k];
    }
    for (size_t u = 0; u <= inversions; u++)
        sum += ways[u];
    return fmin(sum * statistics_least_p(m, n), 1);
}
