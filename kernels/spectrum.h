/* Dense eigenproblems with known eigenvalues, the same to the bit on any grid. */
#ifndef MINISCF_SPECTRUM_H
#define MINISCF_SPECTRUM_H

#include "kernels/matrix.h"

typedef struct {
    const char *kind; /* "spread", "clustered" or "degenerate" */
    int n;
    double condition; /* of the overlap, within a factor of 3; 0 for a standard problem */
    int64_t seed;
    double *sums; /* from spectrum_prepare; free with own_free */
} Spectrum;

/* The k-th lowest eigenvalue, between -1 and 1. */
double spectrum_value(const Spectrum *spectrum, int64_t k);

/* Collective. O(n^2 / ranks). */
void spectrum_prepare(Spectrum *spectrum, const Grid *grid);

/* A new matrix with both triangles: H, or the overlap. */
Matrix spectrum_matrix(const Spectrum *spectrum, const Layout *layout, int overlap);

#endif
