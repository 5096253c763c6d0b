/* Drives the warm solver through a planted level crossing. H keeps its eigenvectors while the highest level
 * falls through the gap, so no residual ever points at it. Exits 0 if every density that the solver gives has
 * the right band energy, and if it gave the basis up at the crossing and nowhere else. With an argument, the
 * level stays above the gap. */
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/share.h"
#include "kernels/warm/warm.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { ORDER = 60, OCCUPIED = 20 };

static double level(int k, double falling) {
    return k == ORDER - 1 ? falling : k == OCCUPIED - 1 ? -0.5 : k < OCCUPIED ? -1 + 0.01 * k : 0.01 * k;
}

/* Q diag(levels) Q^T for a cosine transform Q, or the identity. */
static void fill(Matrix *a, double falling, bool identity) {
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            double sum = 0;
            for (int k = 0; k < ORDER; k++)
                sum += (identity ? 1 : level(k, falling)) *
                       cos(M_PI * ((double)matrix_row(a, i) + 0.5) * (k + 0.5) / ORDER) *
                       cos(M_PI * ((double)matrix_col(a, j) + 0.5) * (k + 0.5) / ORDER);
            matrix_set(a, i, j, 2 * sum / ORDER);
        }
}

static double band_error(const Matrix *h, const Matrix *density, double falling) {
    double band = 0, exact = 2 * fmin(falling - level(OCCUPIED - 1, 0), 0);
    for (int64_t j = 0; j < h->cols; j++)
        for (int64_t i = matrix_rows_before(h, matrix_col(h, j)); i < h->rows; i++)
            band += (matrix_row(h, i) == matrix_col(h, j) ? 1 : 2) *
                    creal(matrix_get(h, i, j) * matrix_get(density, i, j));
    share_sum(&band, 1);
    for (int k = 0; k < OCCUPIED; k++)
        exact += 2 * level(k, 0);
    return fabs(band - exact);
}

int main(int argc, char **argv) {
    int ranks, starts = 0;
    MUST(MPI_Init(&argc, &argv));
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    const Layout layout = {grid_create(grid_default_rows(ranks), ranks / grid_default_rows(ranks)), 8,
                           &scalar_real};
    Matrix h = matrix_new(&layout, ORDER, ORDER), s = matrix_new(&layout, ORDER, ORDER),
           density = {.data = nullptr};
    fill(&s, 0, true);
    Warm warm = {.occupied = OCCUPIED, .least_gap = 0.03};
    const double path[] = {1, 0.5, 0.1, argc > 1 ? -0.2 : -1.5, argc > 1 ? -0.21 : -1.51};
    double worst = 0;
    for (int step = 0; step < 5; step++) {
        fill(&h, path[step], false);
        if (!warm.ready || !warm_density(&warm, &h, &s, 1e-10, &density)) {
            warm_drop(&warm);
            starts++;
            if (!warm_start(&warm, &h, &s) || !warm_density(&warm, &h, &s, 1e-10, &density))
                return 1;
        }
        worst = fmax(worst, band_error(&h, &density, path[step]));
    }
    printf("%d diagonalisations, band energy within %.1e\n", starts, worst);
    MUST(MPI_Finalize());
    return !(worst < 1e-9 && starts == (argc > 1 ? 1 : 2));
}
