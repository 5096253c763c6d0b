#include "kernels/checks/projector.h"

#include "diag/probe/phase.h"
#include "kernels/checks/vector.h"
#include "kernels/share.h"

#include <math.h>

/* For y = P x, P S y must be 2 y, and S P H y must be 2 H y. */
double check_projector(const Matrix *h, const Matrix *s, const Matrix *density, int64_t seed) {
    const int n = h->n;
    double complex *x = vector_probe(n, seed), *y = vector_hermitian_product(density, 'L', x);
    double complex *sy = vector_hermitian_product(s, 'L', y), *psy = vector_hermitian_product(density, 'L', sy);
    double complex *hy = vector_hermitian_product(h, 'L', y), *phy = vector_hermitian_product(density, 'L', hy);
    double complex *sphy = vector_hermitian_product(s, 'L', phy);
    for (int i = 0; i < n; i++) {
        psy[i] = psy[i] / 2 - y[i];
        sphy[i] = sphy[i] / 2 - hy[i];
    }
    /* The length of y is an output, so it counts for no more than the probe's own. */
    double error = hypot(vector_length(psy, n), vector_length(sphy, n)) /
                   fmin(vector_length(y, n), 2 * vector_length(x, n));
    if (isnan(error))
        error = HUGE_VAL;
    share_max(&error, 1);
    void *const vectors[] = {x, y, sy, psy, hy, phy, sphy};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        own_free(vectors[i]);
    return error;
}
