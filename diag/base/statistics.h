#ifndef MINISCF_STATISTICS_H
#define MINISCF_STATISTICS_H

#include <stddef.h>

void statistics_sort(double *values, size_t count);

/* Of ascending values; 0 for none. */
double statistics_median(const double *values, size_t count);

/* The one-sided Mann-Whitney test: the chance that `after` would lie at least this far above `before` if both
 * came from one distribution. Exact up to 30 values a side. Ties count against the finding. */
double statistics_p_higher(const double *before, size_t before_count, const double *after, size_t after_count);

/* The least p that samples of these sizes can give. */
double statistics_least_p(size_t before_count, size_t after_count);

#endif
