/* A program for watch --verify that multiplies, factors and solves. Its argument is the last kind of matrix to
 * try: kind 0 is plain, and the others are awkward, and lie inside larger ones. */
#include "kernels/random.h"
#include "kernels/scalapack.h"

#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

enum { ORDER = 48, BLOCK = 4, STRIDE = ORDER + 2 * BLOCK, WORK = 10000, WORDS = 24 };
enum { PLAIN, GRADED, HUGE_ENTRIES, TINY_ENTRIES, HILBERT, POSITIVE, SINGULAR, NOT_NUMBERS };

static double a[STRIDE * STRIDE], b[STRIDE * STRIDE], c[STRIDE * STRIDE], tau[STRIDE], work[WORK];
static int desc[9], pivots[STRIDE + BLOCK], n = ORDER, few = 5, first, one = 1, lwork = WORK, info;
static double alpha = -0.7, beta = 0.3, zero;

typedef void *Word;
typedef void Routine(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                     Word, Word, Word, Word, Word, Word, Word, Word, Word);

static void call(const char *name, const Word *w) {
    Routine *routine;
    *(void **)&routine = dlsym(RTLD_DEFAULT, name);
    routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14],
            w[15], w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23]);
}
#define CALL(name, ...) call(#name "_", (Word[WORDS]){__VA_ARGS__})
#define PART(matrix) matrix, &first, &first, desc

static double entry(int kind, int seed, int i, int j) {
    const double plain = random_at(seed, i * STRIDE + j);
    switch (kind) {
    case GRADED:
        return plain * pow(1.6, (seed % 2 ? i : -i) - j);
    case HUGE_ENTRIES:
        return plain * 1e60;
    case TINY_ENTRIES:
        return plain * (seed % 2 ? 1e-170 : 1e100);
    case HILBERT:
        return 1.0 / (i + j + seed);
    case POSITIVE:
        return 1 + 1e-9 * plain;
    case SINGULAR:
        return j % 7 ? plain : 0;
    case NOT_NUMBERS:
        return i == 20 && j == 20 && seed == 2 ? NAN : plain;
    default:
        return plain;
    }
}

/* A definite A has rubbish above its diagonal. */
static void fill(int kind, int definite) {
    for (int j = 1; j <= STRIDE; j++)
        for (int i = 1; i <= STRIDE; i++) {
            const double lower =
                i == j ? ORDER * fabs(entry(kind, 1, 1, 1)) + ORDER * (kind == PLAIN) : entry(kind, 1, i, j);
            CALL(pdelset, a, &i, &j, desc, &(double){!definite ? entry(kind, 1, i, j) : i < j ? NAN : lower});
            CALL(pdelset, b, &i, &j, desc, &(double){entry(kind, 2, i, j)});
            CALL(pdelset, c, &i, &j, desc, &(double){entry(kind, 3, i, j)});
        }
}

static void multiply(int kind) {
    fill(kind, 0);
    CALL(pdgemv, "T", &n, &n, &alpha, PART(a), PART(b), &one, &beta, PART(c), &one);
    CALL(pdgemm, "n", "Transpose", &n, &few, &n, &alpha, PART(a), PART(b), &beta, PART(c));
    CALL(pdsymm, "R", "U", &few, &n, &alpha, PART(a), PART(b), &zero, PART(c));
    CALL(pdsyrk, "L", "T", &n, &few, &alpha, PART(b), &beta, PART(c));
    CALL(pdsyr2k, "U", "N", &n, &few, &alpha, PART(a), PART(b), &beta, PART(c));
    CALL(pdtran, &n, &few, &alpha, PART(b), &beta, PART(c));
    CALL(pdgeadd, "N", &n, &few, &alpha, PART(a), &zero, PART(c));
    CALL(pdtrmm, "L", "U", "T", "U", &n, &few, &alpha, PART(a), PART(b));
    CALL(pdtrsm, "R", "L", "N", "N", &few, &n, &alpha, PART(a), PART(b));
    CALL(pdtrtrs, "U", "N", "N", &n, &few, PART(a), PART(c), &info);
}

static void solve(int kind) {
    fill(kind, 0);
    CALL(pdgetrf, &n, &n, PART(a), pivots, &info);
    CALL(pdgetrs, "N", &n, &few, PART(a), pivots, PART(b), &info);
    CALL(pdgetrs, "T", &n, &few, PART(a), pivots, PART(c), &info);
    fill(kind, 0);
    CALL(pdgesv, &n, &few, PART(a), pivots, PART(b), &info);
    CALL(pdgeqrf, &n, &few, PART(c), tau, work, &lwork, &info);
    fill(kind, 1);
    CALL(pdpotrf, "L", &n, PART(a), &info);
    CALL(pdpotrs, "L", &n, &few, PART(a), PART(b), &info);
    fill(kind, 1);
    CALL(pdposv, "L", &n, &few, PART(a), PART(b), &info);
}

int main(int argc, char **argv) {
    int ranks, context;
    if (MPI_Init(&argc, &argv) != MPI_SUCCESS || MPI_Comm_size(MPI_COMM_WORLD, &ranks) != MPI_SUCCESS)
        return 1;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "R", ranks % 4 ? 1 : 2, ranks % 4 ? ranks : ranks / 2);
    memcpy(desc, (int[]){1, context, STRIDE, STRIDE, BLOCK, BLOCK, 0, 0, STRIDE}, sizeof desc);
    for (int kind = PLAIN; kind <= (argc > 1 ? strtol(argv[1], nullptr, 10) : PLAIN); kind++) {
        first = kind == PLAIN ? 1 : 1 + BLOCK;
        multiply(kind);
        solve(kind);
    }
    Cblacs_gridexit(context);
    return MPI_Finalize() != MPI_SUCCESS;
}
