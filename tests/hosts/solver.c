/* A program for watch that solves H z = w S z in ways that miniscf does not: on a grid that leaves a rank out,
 * with padded columns and rubbish in the unread triangle. Its arguments are the
 * number of solves, the bytes that it leaks after each, and perhaps a habit: "thread", "second-factor" or
 * "tail". */
#include "kernels/scalapack.h"

#include <fenv.h>
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void pdelset_(void *a, const int *row, const int *col, const int *desc, const double *value);
void pdsyevd_(const char *jobz, const char *uplo, const int *n, DISTRIBUTED, double *w, DISTRIBUTED, void *work,
              const int *lwork, int *iwork, const int *liwork, int *info, size_t, size_t);

enum { ORDER = 60, STRIDE = ORDER + 3, WORK = 30000 };
static const int n = ORDER, block = 7, one = 1, lwork = WORK;
static double h[STRIDE * ORDER], s[STRIDE * ORDER], z[STRIDE * ORDER], w[ORDER], work[WORK];
static int iwork[WORK];
static void *volatile lost;
static const char *habit = "";
static int info;

static void fill(const int *desc, int step) {
    for (int col = 1; col <= n; col++)
        for (int row = 1; row <= n; row++) {
            pdelset_(h, &row, &col, desc, &(double){row > col ? 1e9 : sin(row * col) + (row == col) * step});
            pdelset_(s, &row, &col, desc, &(double){row > col ? -1e9 : pow(0.4, col - row)});
        }
}

static void *solve(void *desc) {
    pdpotrf_("U", &n, s, &one, &one, desc, &info, 1);
    if (strcmp(habit, "second-factor") == 0) {
        for (int i = 0; i < STRIDE * ORDER; i++)
            z[i] = 0;
        for (int i = 1; i <= n; i++)
            pdelset_(z, &i, &i, desc, &(double){10});
        pdpotrf_("U", &n, z, &one, &one, desc, &info, 1);
    }
    pdsygst_(&one, "U", &n, h, &one, &one, desc, s, &one, &one, desc, &(double){1}, &info, 1);
    pdsyevd_("V", "Upper", &n, h, &one, &one, desc, w, z, &one, &one, desc, work, &lwork, iwork, &lwork, &info,
             1, 5);
    pdtrsm_("L", "U", "N", "N", &n, &(int){20}, &(double){1}, s, &one, &one, desc, z, &one, &one, desc);
    return nullptr;
}

static void lose(size_t bytes) {
    if (bytes && (lost = malloc(bytes)))
        memset(lost, 1, bytes);
}

int main(int argc, char **argv) {
    int rank, ranks, context, rows, cols, row, col, level;
    const long steps = argc > 1 ? strtol(argv[1], nullptr, 10) : 3;
    const size_t leak = argc > 2 ? strtoul(argv[2], nullptr, 10) : 0;
    habit = argc > 3 ? argv[3] : "";
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    const double start = MPI_Wtime();
    Cblacs_pinfo(&rank, &ranks);
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "Col", 1, ranks > 2 ? ranks - 1 : ranks);
    Cblacs_gridinfo(context, &rows, &cols, &row, &col);
    int desc[9] = {1, context, n, n, block, block, 0, 0, STRIDE};
    for (int step = 1; row >= 0 && step <= steps && !info; step++) {
        fill(desc, step);
        pthread_t thread;
        if (strcmp(habit, "thread") == 0 && rank == step % 2 &&
            pthread_create(&thread, nullptr, solve, desc) == 0)
            pthread_join(thread, nullptr);
        else
            solve(desc);
        lose(leak);
    }
    /* Long after its solves it computes on, and leaks. */
    const double end = strcmp(habit, "tail") == 0 ? 4 * (MPI_Wtime() - start) + 2.5 : 0;
    for (int round = 1; MPI_Wtime() - start < end; round++) {
        while (MPI_Wtime() - start < 0.01 * round)
            continue;
        lose(leak);
    }
    if (rank == 0)
        printf("lowest %.12f highest %.12f flags %d\n", w[0], w[n - 1], fetestexcept(FE_ALL_EXCEPT));
    MPI_Finalize();
    return info;
}
