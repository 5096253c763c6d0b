/* Checks of the steps that involve the overlap S = L L^H: its factorisation, the reduction C = L^-1 H L^-H, and
 * the back-transform Z = L^-H Y. Each is collective, costs O(n^2), and returns a scaled error (rounding.h). The
 * routines destroy their input, so its products with a probe vector are taken first. */
#ifndef MINISCF_FACTOR_H
#define MINISCF_FACTOR_H

#include "kernels/matrix.h"

/* Where a routine left L. */
typedef struct {
    const Matrix *matrix;
    char triangle; /* 'L' holds L, and 'U' holds L^H */
    bool inverted; /* the triangle holds the inverse of that, as ELPA leaves it */
} Factor;

/* These routines do not feel a scaling of S's rows and columns, so all is measured as if its diagonal were 1.
 */
typedef struct {
    int n;
    double complex *scale;  /* the square roots of the diagonal */
    double complex *x, *sx; /* a probe, over that scale, and S x */
    double complex *lx;     /* L^H x, once a factor has passed */
    double condition;       /* the norm of the scaled inverse of S, from the first factor that passed */
} OverlapProbe;

OverlapProbe overlap_probe(const Matrix *s, char triangle);
void overlap_probe_free(OverlapProbe *overlap);

/* Completes `overlap` if the factor passes. */
double check_factor(OverlapProbe *overlap, const Factor *factor);

/* L v, or L^H v. Free it with own_free. */
double complex *factor_product(const Factor *factor, bool adjoint, const double complex *v);

/* The size of H in the scale of S, from `hx`, its product with the overlap's probe. Does not communicate. */
double overlap_size_of(const OverlapProbe *overlap, const double complex *hx);

/* `c_size` is the size that C has. It can tighten the tolerance that H and S give, but never loosen it. */
double check_reduction(const OverlapProbe *overlap, const Factor *factor, const double complex *hx,
                       const Matrix *c, double c_size);

/* `before` is Y^H (L^H x) for the first `count` vectors. */
double check_back_transform(const OverlapProbe *overlap, const double complex *before, const Matrix *z,
                            int count);

#endif
