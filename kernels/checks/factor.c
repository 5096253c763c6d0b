#include "kernels/checks/factor.h"

#include "diag/probe/phase.h"
#include "kernels/checks/rounding.h"
#include "kernels/checks/triangular.h"
#include "kernels/checks/vector.h"

enum { OVERLAP_SEED = -7 };

OverlapProbe overlap_probe(const Matrix *s, char triangle) {
    OverlapProbe overlap = {s->n, vector_diagonal(s, 0), vector_probe(s->n, OVERLAP_SEED)};
    for (int i = 0; i < s->n; i++) {
        overlap.scale[i] = sqrt(creal(overlap.scale[i]));
        overlap.x[i] /= creal(overlap.scale[i]);
    }
    overlap.sx = vector_hermitian_product(s, triangle, overlap.x);
    return overlap;
}

void overlap_probe_free(OverlapProbe *overlap) {
    own_free(overlap->scale);
    own_free(overlap->x);
    own_free(overlap->sx);
    own_free(overlap->lx);
    *overlap = (OverlapProbe){.n = 0};
}

static double complex *apply_factor(const Factor *factor, bool inverse, bool adjoint, const double complex *v) {
    const bool stored_adjoint = adjoint != (factor->triangle == 'U');
    if (inverse == factor->inverted)
        return vector_triangular_product(factor->matrix, factor->triangle, stored_adjoint, v);
    return triangular_solve(factor->matrix, factor->triangle, stored_adjoint, v);
}

double complex *factor_product(const Factor *factor, bool adjoint, const double complex *v) {
    return apply_factor(factor, false, adjoint, v);
}

/* The largest entry of L v - expected, in the scale of S. */
static double factor_residual(const OverlapProbe *overlap, const Factor *factor, const double complex *v,
                              const double complex *expected) {
    double complex *got = factor_product(factor, false, v);
    for (int i = 0; i < overlap->n; i++)
        got[i] = (got[i] - expected[i]) / creal(overlap->scale[i]);
    const double residual = vector_distance(got, nullptr, overlap->n);
    own_free(got);
    return residual;
}

/* Two steps of the power method. It approaches the norm from below, hence the factor. */
static double estimate_condition(const OverlapProbe *overlap, const Factor *factor) {
    const int n = overlap->n;
    double complex *v = vector_probe(n, OVERLAP_SEED - 1);
    double length = vector_length(v, n);
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < n; i++)
            v[i] *= creal(overlap->scale[i]) / length;
        double complex *half = apply_factor(factor, true, false, v);
        own_free(v);
        v = apply_factor(factor, true, true, half);
        own_free(half);
        for (int i = 0; i < n; i++)
            v[i] *= creal(overlap->scale[i]);
        length = vector_length(v, n);
    }
    own_free(v);
    return 2 * length;
}

double check_factor(OverlapProbe *overlap, const Factor *factor) {
    own_free(overlap->lx);
    overlap->lx = factor_product(factor, true, overlap->x);
    /* Inverting loses the square root of the condition, which is not known yet; any up to 1e12 is allowed for.
     */
    const double explained = rounding_unit(overlap->n) * (factor->inverted ? 1e6 : 1);
    const double error = rounding_scale(factor_residual(overlap, factor, overlap->lx, overlap->sx), explained);
    double failures = error > CHECK_LIMIT;
    factor->matrix->layout.grid.sum(&failures, 1); /* the ranks must take the next branch together */
    if (failures == 0 && overlap->condition == 0)
        overlap->condition = estimate_condition(overlap, factor);
    return failures > 0 && error <= CHECK_LIMIT ? HUGE_VAL : error;
}

double overlap_size_of(const OverlapProbe *overlap, const double complex *hx) {
    double complex *scaled = own_array(overlap->n, sizeof *scaled);
    for (int i = 0; i < overlap->n; i++)
        scaled[i] = hx[i] / creal(overlap->scale[i]);
    const double size = vector_length(scaled, overlap->n);
    own_free(scaled);
    return size;
}

/* L C (L^H x) must be H x. */
double check_reduction(const OverlapProbe *overlap, const Factor *factor, const double complex *hx,
                       const Matrix *c, double c_size) {
    const double h_size = overlap_size_of(overlap, hx);
    double complex *clx = vector_hermitian_product(c, factor->triangle, overlap->lx);
    const double residual = factor_residual(overlap, factor, clx, hx);
    own_free(clx);
    return rounding_scale(residual, rounding_unit(c->n) * (h_size + fmin(c_size, h_size * overlap->condition)));
}

/* Z^H (S x) must be Y^H (L^H x). */
double check_back_transform(const OverlapProbe *overlap, const double complex *before, const Matrix *z,
                            int count) {
    double complex *after = vector_adjoint_product(z, count, overlap->sx);
    const double error = vector_distance(after, before, count);
    own_free(after);
    return rounding_scale(error, rounding_unit(overlap->n) * sqrt(overlap->n * overlap->condition));
}
