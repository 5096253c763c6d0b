/* Faults inside the BLAS. */
#include "tests/faults/plant.h"

typedef void Dgemm(const char *, const char *, const int *, const int *, const int *, const double *,
                   const double *, const int *, const double *, const int *, const double *, double *,
                   const int *, size_t, size_t);
Dgemm dgemm_;

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc, size_t transa_length, size_t transb_length) {
    static Dgemm *real;
    FIND_REAL(real, "dgemm_");
    const double start = plant_clock();
    real(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, transa_length, transb_length);
    if (planted("slow-dgemm"))
        plant_compute((plant_size(2) - 1) * (plant_clock() - start));
    if (planted("wrong-dgemm") && *m > 0 && *n > 0)
        c[0] += 1e-6;
}
