/* Faults inside ScaLAPACK. */
#include "kernels/scalapack.h"
#include "tests/faults/plant.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

typedef void Syevd(const char *, const char *, const int *, DISTRIBUTED, double *, DISTRIBUTED, double *,
                   const int *, int *, const int *, int *, size_t, size_t);
Syevd pdsyevd_;

static void *touched_mapping(size_t bytes) {
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memset(memory, 1, bytes);
}

static void after_solve(int solve, double seconds, double *w, double *z, int *info) {
    if (planted("transient"))
        munmap(touched_mapping(64 << 20), 64 << 20);
    if (planted("ballast") && solve == 1)
        touched_mapping((size_t)plant_size(0));
    if (planted("solver-leak"))
        touched_mapping(65536);
    if (planted("wrong-entry"))
        z[3] += 1e-6;
    if (planted("not-a-number"))
        z[3] = NAN;
    if (planted("last-bit") && solve > 1)
        w[0] = nextafter(w[0], -INFINITY);
    if (planted("info"))
        *info = (int)plant_size(7);
    if (planted("slow-solver"))
        plant_compute(seconds * plant_size(0.1));
    if (planted("long-solve"))
        plant_compute(plant_size(3));
    if (planted("crash") && solve == 3)
        raise(SIGSEGV);
    if (planted("kill") && solve == 3)
        raise(SIGKILL);
    if (planted("exit") && solve == 3)
        exit(0);
    while (planted("hang") && solve == 3)
        pause();
    while (planted("spin") && solve == 3)
        plant_compute(1);
    while (planted("livelock"))
        MPI_Barrier(MPI_COMM_WORLD);
    if (planted("fill-disk") || planted("fill-disk-wrongly")) {
        FILE *ballast = fopen("disk/ballast", "a");
        while (ballast && fputc(0, ballast) != EOF)
            continue;
        if (ballast)
            fclose(ballast);
        z[3] += planted("fill-disk-wrongly");
    }
}

void pdsyevd_(const char *jobz, const char *uplo, const int *n, void *a, const int *ia, const int *ja,
              const int *desca, double *w, void *z, const int *iz, const int *jz, const int *descz,
              double *work, const int *lwork, int *iwork, const int *liwork, int *info, size_t jobz_length,
              size_t uplo_length) {
    static Syevd *real;
    static int solves;
    FIND_REAL(real, "pdsyevd_");
    int *armed = dlsym(RTLD_DEFAULT, "plant_armed");
    if (armed && *lwork != -1)
        *armed = 1;
    const double start = plant_clock();
    real(jobz, uplo, n, a, ia, ja, desca, w, z, iz, jz, descz, work, lwork, iwork, liwork, info, jobz_length,
         uplo_length);
    if (*lwork != -1)
        after_solve(++solves, plant_clock() - start, w, z, info);
}

static bool holds_last_entry(int n, const int *desc) {
    int rows, cols, row, col;
    Cblacs_gridinfo(desc[1], &rows, &cols, &row, &col);
    return row == 0 && col == 0 && (rows * cols == 1 || n <= desc[4]);
}

void pdpotrf_(const char *uplo, const int *n, void *a, const int *ia, const int *ja, const int *desca,
              int *info, size_t uplo_length) {
    static Potrf *real;
    FIND_REAL(real, "pdpotrf_");
    real(uplo, n, a, ia, ja, desca, info, uplo_length);
    if (planted("false-indefinite"))
        *info = 2;
    if (planted("huge-pivot") && holds_last_entry(*n, desca))
        ((double *)a)[(*n - 1) * (desca[8] + 1)] = 1e6;
}

void pdsyrk_(const char *uplo, const char *trans, const int *n, const int *k, const void *alpha, void *a,
             const int *ia, const int *ja, const int *desca, const void *beta, void *c, const int *ic,
             const int *jc, const int *descc) {
    static Herk *real;
    FIND_REAL(real, "pdsyrk_");
    real(uplo, trans, n, k, alpha, a, ia, ja, desca, beta, c, ic, jc, descc);
    if (planted("wrong-density") && *trans == 'N' && *(const double *)beta == 0)
        *(double *)c += 1e-6;
    if (planted("far-density") && *trans == 'N' && *(const double *)beta == 0)
        ((double *)c)[*n - 8] += 1e-3; /* between two atoms at opposite corners */
}

typedef void Syevr(const char *, const char *, const char *, const int *, DISTRIBUTED, const double *,
                   const double *, const int *, const int *, int *, int *, double *, DISTRIBUTED, double *,
                   const int *, int *, const int *, int *, size_t, size_t, size_t);
Syevr pdsyevr_;

void pdsyevr_(const char *jobz, const char *range, const char *uplo, const int *n, void *a, const int *ia,
              const int *ja, const int *desca, const double *vl, const double *vu, const int *il, const int *iu,
              int *m, int *nz, double *w, void *z, const int *iz, const int *jz, const int *descz, double *work,
              const int *lwork, int *iwork, const int *liwork, int *info, size_t jobz_length,
              size_t range_length, size_t uplo_length) {
    static Syevr *real;
    FIND_REAL(real, "pdsyevr_");
    real(jobz, range, uplo, n, a, ia, ja, desca, vl, vu, il, iu, m, nz, w, z, iz, jz, descz, work, lwork, iwork,
         liwork, info, jobz_length, range_length, uplo_length);
    if (planted("wiped-input") && *lwork != -1) /* which the manual allows; for one rank */
        memset(a, 0, (size_t)*n * (size_t)*n * sizeof(double));
}

Gemm psgemm_;

void psgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
             const void *alpha, void *a, const int *ia, const int *ja, const int *desca, void *b, const int *ib,
             const int *jb, const int *descb, const void *beta, void *c, const int *ic, const int *jc,
             const int *descc) {
    static Gemm *real;
    FIND_REAL(real, "psgemm_");
    real(transa, transb, m, n, k, alpha, a, ia, ja, desca, b, ib, jb, descb, beta, c, ic, jc, descc);
    if (planted("wrong-psgemm") && *n > 1)
        *(float *)c += 1e-3F;
}
