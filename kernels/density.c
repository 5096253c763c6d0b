#include "kernels/density.h"

#include "diag/probe/phase.h"
#include "kernels/checks/rounding.h"
#include "kernels/checks/vector.h"
#include "kernels/failure.h"

/* Beyond 40 kT an occupation differs from 0 or 1 by less than rounding. */
static double fermi(double level, double mu, double kt) {
    const double x = (level - mu) / kt;
    return x > 40 ? 0 : x < -40 ? 1 : 1 / (1 + exp(x));
}

static double fermi_level(const double *levels, int count, int electrons, double kt) {
    double low = levels[electrons - 1] - 50 * kt, high = levels[electrons] + 50 * kt;
    for (int i = 0; i < 200; i++) {
        const double mu = (low + high) / 2;
        /* Holes and electrons are counted apart, since their difference is all that matters in a gap. */
        double excess = 0;
        for (int k = 0; k < count; k++)
            excess += k < electrons ? -fermi(-levels[k], -mu, kt) : fermi(levels[k], mu, kt);
        if (excess == 0 || mu == low || mu == high)
            return mu;
        if (excess > 0)
            high = mu;
        else
            low = mu;
    }
    return (low + high) / 2;
}

Filling density_occupy(const double *levels, int count, int electrons, double kt, double *occupations) {
    Filling filling = {0, 0, 0};
    for (int k = 0; k < count; k++)
        occupations[k] = 0;
    for (int spin = 0; spin < 2; spin++) {
        const int held = (electrons + 1 - spin) / 2;
        const int sharp = kt == 0 || held == 0 || held >= count;
        const double mu = sharp ? 0 : fermi_level(levels, count, held, kt);
        for (int k = 0; k < count; k++) {
            const double f = sharp ? k < held : fermi(levels[k], mu, kt);
            occupations[k] += f;
            filling.band_energy += f * levels[k];
            if (f > 0 && f < 1)
                filling.smearing += kt * (f * log(f) + (1 - f) * log1p(-f));
            if (f > 0 && k >= filling.occupied)
                filling.occupied = k + 1;
        }
    }
    return filling;
}

void density_build(Matrix *z, const double *occupations, int occupied, Matrix *density) {
    const Scalar *scalar = z->layout.scalar;
    for (int64_t j = 0, end = matrix_cols_before(z, occupied); j < end; j++) {
        const double weight = sqrt(occupations[matrix_col(z, j)]);
        double *column = matrix_column(z, j);
        for (int64_t k = 0; k < z->rows * scalar->width; k++)
            column[k] *= weight;
    }
    scalar->herk("L", "N", &z->n, &occupied, ONE, WHOLE(z), ZERO, WHOLE(density));
}

/* Every entry counts here, those too that the overlap's zeros hide from the charges. */
int density_check(const Matrix *z, int occupied, const Matrix *density, int64_t seed) {
    const int n = density->n;
    double complex *x = vector_probe(n, seed), *half = vector_adjoint_product(z, occupied, x);
    double complex *expected = vector_product(z, occupied, half),
                   *got = vector_hermitian_product(density, 'L', x);
    const double error =
        rounding_scale(vector_distance(got, expected, n), rounding_unit(n) * vector_length(expected, n));
    own_free(got);
    own_free(expected);
    own_free(half);
    own_free(x);
    return failure_from_check(z->layout.scalar->herk_name, "the density matrix", error);
}

double density_band_energy(const double *values, int count, int electrons) {
    double *occupations = own_array(count, sizeof *occupations);
    const double energy = density_occupy(values, count, electrons, 0, occupations).band_energy;
    own_free(occupations);
    return energy;
}
