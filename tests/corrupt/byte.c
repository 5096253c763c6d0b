/* Preloaded, this changes one byte of the first double that the routine named in WRONG_BYTE delivers. A
 * collective is spared until MPI_Graph_create has been called, so that miniscf's own get through.
 *
 * WRONG_IF has words ROUTINE:PLACE:TEST:NUMBER, for routines that go wrong only with some kind of argument. */
#include "tests/faults/plant.h"

#include <stdint.h>

#define WORDS(prefix)                                                                                          \
    prefix##a, prefix##b, prefix##c, prefix##d, prefix##e, prefix##f, prefix##g, prefix##h, prefix##i,         \
        prefix##j, prefix##k, prefix##l
#define PARAMETERS(prefix)                                                                                     \
    void *prefix##a, void *prefix##b, void *prefix##c, void *prefix##d, void *prefix##e, void *prefix##f,      \
        void *prefix##g, void *prefix##h, void *prefix##i, void *prefix##j, void *prefix##k, void *prefix##l
typedef int Routine(PARAMETERS(w), PARAMETERS(x), PARAMETERS(y), PARAMETERS(z));

enum { HIGH_IN_THE_FRACTION = 6 };
static int depth;
static bool has_graph;
static unsigned char *pending;

/* What a request or an epoch delivers is changed after the next call that is wrapped here. What goes into
 * a window is changed on its way: the routine gets a copy of four doubles. */
typedef enum { AT_ONCE, LATER, ON_ITS_WAY } Moment;

/* The tests in capitals are of Fortran's arguments, which come by address. */
static bool passes(void *argument, char test, long number) {
    switch (test) {
    case '>':
        return (int)(intptr_t)argument > number;
    case '%':
        return (int)(intptr_t)argument % 7 == number;
    case 'i':
        return argument == MPI_IN_PLACE;
    case 'c':
        return (MPI_Comm)(intptr_t)argument != MPI_COMM_WORLD; // NOLINT(performance-no-int-to-ptr)
    case 'f':
        return (MPI_Datatype)(intptr_t)argument == MPI_FLOAT; // NOLINT(performance-no-int-to-ptr)
    case 'G':
        return *(const int *)argument > number;
    case 'M':
        return *(const int *)argument % 7 == number;
    default:
        return *(const char *)argument == number;
    }
}

static bool is_picked(const char *name, void **w) {
    const char *word = getenv("WRONG_IF");
    const size_t length = strlen(name);
    while (word && (word = strstr(word, name)) && word[length] != ':')
        word++;
    char *rest = nullptr;
    const long place = word ? strtol(word + length + 1, &rest, 10) : 0;
    return word && passes(w[place], rest[1], strtol(rest + 3, nullptr, 10));
}

static int call_and_change(const char *name, Routine *real, void **w, int output, Moment moment,
                           bool is_collective) {
    const char *wanted = getenv("WRONG_BYTE");
    static unsigned char copy[4 * sizeof(double)];
    if (moment == ON_ITS_WAY && wanted && strcmp(wanted, name) == 0) {
        w[output] = memcpy(copy, w[output], sizeof copy);
        copy[HIGH_IN_THE_FRACTION] ^= 4;
        wanted = nullptr;
    }
    depth++;
    const int code = real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                          w[13], w[14], w[15], w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23], w[24],
                          w[25], w[26], w[27], w[28], w[29], w[30], w[31], w[32], w[33], w[34], w[35], w[36],
                          w[37], w[38], w[39], w[40], w[41], w[42], w[43], w[44], w[45], w[46], w[47]);
    has_graph |= strcmp(name, "MPI_Graph_create") == 0;
    if (--depth == 0 && (((has_graph || !is_collective) && wanted && strcmp(wanted, name) == 0) ||
                         (is_picked(name, w) && w[output] != MPI_IN_PLACE)))
        pending = w[output];
    if (depth == 0 && pending && moment == AT_ONCE) {
        pending[HIGH_IN_THE_FRACTION] ^= 4;
        pending = nullptr;
    }
    return code;
}

/* `output` is the place among the arguments, from 0. */
#define WRAP(name, symbol, output, ...)                                                                        \
    Routine changed_##name __asm__(symbol);                                                                    \
    int changed_##name(PARAMETERS(w), PARAMETERS(x), PARAMETERS(y), PARAMETERS(z)) {                           \
        static Routine *real;                                                                                  \
        FIND_REAL(real, symbol);                                                                               \
        return call_and_change(#name, real, (void *[]){WORDS(w), WORDS(x), WORDS(y), WORDS(z)}, output,        \
                               __VA_ARGS__);                                                                   \
    }
#define LIBRARY(name, output) WRAP(name, #name "_", output, AT_ONCE, false)
#define BLOCKING(name, output) WRAP(name, #name, output, AT_ONCE, false)
#define STARTED(name, output) WRAP(name, #name, output, LATER, false)
#define SPOILT(name) WRAP(name, #name, 0, ON_ITS_WAY, false)
#define COLLECTIVE(blocking, started, output)                                                                  \
    WRAP(blocking, #blocking, output, AT_ONCE, true) STARTED(started, output)

// clang-format off
BLOCKING(MPI_Wait, 0) BLOCKING(MPI_Win_fence, 0) BLOCKING(MPI_Graph_create, 0) /* only to be noticed */
BLOCKING(MPI_Recv, 0) BLOCKING(MPI_Mrecv, 0) BLOCKING(MPI_Sendrecv, 5) BLOCKING(MPI_Sendrecv_replace, 0)
STARTED(MPI_Irecv, 0) STARTED(MPI_Imrecv, 0) STARTED(MPI_Recv_init, 0) STARTED(MPI_Get, 0)
STARTED(MPI_Rget, 0) STARTED(MPI_Get_accumulate, 3) STARTED(MPI_Rget_accumulate, 3) STARTED(MPI_Fetch_and_op, 1)
STARTED(MPI_Compare_and_swap, 2) BLOCKING(elpa_eigenvectors_a_h_a_d, 3)
SPOILT(MPI_Put) SPOILT(MPI_Rput) SPOILT(MPI_Accumulate) SPOILT(MPI_Raccumulate)
COLLECTIVE(MPI_Bcast, MPI_Ibcast, 0) COLLECTIVE(MPI_Reduce, MPI_Ireduce, 1)
COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, 1) COLLECTIVE(MPI_Scan, MPI_Iscan, 1)
COLLECTIVE(MPI_Exscan, MPI_Iexscan, 1) COLLECTIVE(MPI_Reduce_scatter, MPI_Ireduce_scatter, 1)
COLLECTIVE(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, 1)
COLLECTIVE(MPI_Gather, MPI_Igather, 3) COLLECTIVE(MPI_Gatherv, MPI_Igatherv, 3)
COLLECTIVE(MPI_Scatter, MPI_Iscatter, 3) COLLECTIVE(MPI_Scatterv, MPI_Iscatterv, 4)
COLLECTIVE(MPI_Allgather, MPI_Iallgather, 3) COLLECTIVE(MPI_Allgatherv, MPI_Iallgatherv, 3)
COLLECTIVE(MPI_Alltoall, MPI_Ialltoall, 3) COLLECTIVE(MPI_Alltoallv, MPI_Ialltoallv, 4)
COLLECTIVE(MPI_Alltoallw, MPI_Ialltoallw, 4)
COLLECTIVE(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, 3)
COLLECTIVE(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, 3)
COLLECTIVE(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, 3)
COLLECTIVE(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, 4)
COLLECTIVE(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, 4)

LIBRARY(pdcopy, 6) LIBRARY(pdswap, 6) LIBRARY(pdaxpy, 7) LIBRARY(pdscal, 2) LIBRARY(pdgemv, 14)
LIBRARY(pdgemm, 15) LIBRARY(pdsymm, 14) LIBRARY(pdsyrk, 10) LIBRARY(pdsyr2k, 14) LIBRARY(pdtrmm, 11)
LIBRARY(pdtrsm, 11) LIBRARY(pdtran, 8) LIBRARY(pdgeadd, 9) LIBRARY(pdtradd, 10) LIBRARY(pdlaset, 5)
LIBRARY(pdlacpy, 7) LIBRARY(pdgemr2d, 6) LIBRARY(pdtrmr2d, 8) LIBRARY(pdpotrf, 2) LIBRARY(pdpotri, 2)
LIBRARY(pdpotrs, 7) LIBRARY(pdposv, 7) LIBRARY(pdposvx, 19) LIBRARY(pdgetrf, 2) LIBRARY(pdgetri, 1)
LIBRARY(pdgetrs, 8) LIBRARY(pdgesv, 7) LIBRARY(pdgesvx, 20) LIBRARY(pdtrtri, 3) LIBRARY(pdtrtrs, 9)
LIBRARY(pdgeqrf, 2) LIBRARY(pdorgqr, 3) LIBRARY(pdormqr, 10) LIBRARY(pdgels, 8) LIBRARY(pdsygst, 3)
LIBRARY(pdsyngst, 3) LIBRARY(pdsyevd, 8) LIBRARY(pdsyev, 7) LIBRARY(pdsyevr, 15) LIBRARY(pdsyevx, 17)
LIBRARY(pdsygvx, 22) LIBRARY(pdormtr, 10) LIBRARY(pdgesvd, 8)
    // clang-format on
