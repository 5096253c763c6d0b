/* Preloaded, this spoils one number of one library call's output. CORRUPT is ROUTINE,CALL,PLACE,SIZE: that call
 * of the routine gets SIZE added at a place that PLACE picks, on one rank. For p?syevr, p?syevx and p?sygvx, a
 * SIZE of "skip" leaves eigenpair PLACE out of the subset instead. Calls count anew whenever CORRUPT changes.
 */
#include "kernels/grid.h"
#include "kernels/random.h"
#include "tests/faults/plant.h"

#include <stdio.h>

typedef void *Word;
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
typedef void Copy(const int *n, void *x, const int *ix, const int *jx, const int *descx, const int *incx,
                  void *y, const int *iy, const int *jy, const int *descy, const int *incy);
Copy pdcopy_, pzcopy_;

static int depth; /* only the outermost call is the workload's own */
static struct {
    long place;
    double size;
    bool skip;
} fault;

static bool is_due(const char *routine) {
    static char last[128];
    static long calls;
    const char *wish = getenv("CORRUPT");
    const size_t length = strcspn(wish ? wish : "", ",");
    if (depth > 0 || !wish || strncmp(wish, routine, length) != 0 ||
        (routine[length] && strcmp(routine + length, "_") != 0))
        return false;
    if (strcmp(wish, last) != 0)
        calls = 0;
    snprintf(last, sizeof last, "%s", wish);
    char *rest;
    const long call = strtol(wish + length + 1, &rest, 10);
    fault.place = strtol(rest + 1, &rest, 10);
    fault.size = strtod(rest + 1, nullptr);
    fault.skip = strncmp(rest + 1, "skip", strlen("skip")) == 0;
    return ++calls == call;
}

static int64_t choose(int64_t count, int purpose) {
    return (int64_t)(random_mix((uint64_t)(fault.place * 8 + purpose)) % (uint64_t)count);
}

static void spoil(void *numbers, int64_t index, bool single) {
    if (single)
        ((float *)numbers)[index] += (float)fault.size;
    else
        ((double *)numbers)[index] += fault.size;
    dprintf(STDERR_FILENO, "spoilt %s\n", getenv("CORRUPT"));
}

static void spoil_on_one_rank(void *numbers, int64_t count, bool single) {
    int rank = 0, ranks = 1;
    if (PMPI_Comm_rank(MPI_COMM_WORLD, &rank) != MPI_SUCCESS ||
        PMPI_Comm_size(MPI_COMM_WORLD, &ranks) != MPI_SUCCESS)
        abort();
    if (count > 0 && rank == choose(ranks, 0))
        spoil(numbers, choose(count, 1), single);
}

/* A quarter of the places lie on the diagonal. */
static void spoil_matrix(const Word *matrix, int width, bool single) {
    const int *desc = matrix[3];
    int rows, cols, row, col;
    Cblacs_gridinfo(desc[1], &rows, &cols, &row, &col);
    const int64_t j = choose(desc[3], 2), i = j < desc[2] && choose(4, 3) == 0 ? j : choose(desc[2], 4);
    if (i / desc[4] % rows == row && j / desc[5] % cols == col)
        spoil(matrix[0],
              (grid_share(i, desc[4], row, rows) + grid_share(j, desc[5], col, cols) * desc[8]) * width +
                  choose(width, 5),
              single);
}

/* Places among a routine's arguments, from 0; 0 where it has none. */
typedef struct {
    int matrix, other_matrix, values, lwork, iu, found;
} Outputs;

static void skip_pair(const Word *words, Outputs at, int width) {
    const Word *z = words + at.matrix;
    const int one = 1, *desc = z[3];
    double *values = words[at.values];
    const int count = --*(int *)words[at.found];
    *(int *)words[at.found + 1] = count;
    for (int j = (int)fault.place; j <= count; j++) {
        values[j - 1] = values[j];
        (width == 1 ? pdcopy_ : pzcopy_)(&desc[2], z[0], &one, &(int){j + 1}, desc, &one, z[0], &one, &j, desc,
                                         &one);
    }
}

typedef void Wide(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                  Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                  Word, Word, Word, Word, Word, Word, Word, Word, Word);

static void call_and_spoil(const char *name, Wide *real, Word *w, Outputs at) {
    const bool due = !(at.lwork && *(const int *)w[at.lwork] == -1) && is_due(name);
    const bool single = name[1] == 's' || name[1] == 'c';
    const int width = name[1] == 'c' || name[1] == 'z' ? 2 : 1;
    static int one_more;
    if (due && fault.skip) {
        one_more = *(const int *)w[at.iu] + 1;
        w[at.iu] = &one_more;
    }
    depth++;
    real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], w[15],
         w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23], w[24], w[25], w[26], w[27], w[28], w[29],
         w[30], w[31], w[32], w[33], w[34], w[35], w[36], w[37], w[38]);
    if (due && fault.skip)
        skip_pair(w, at, width);
    else if (due && at.values && choose(3, 6) == 0)
        spoil_on_one_rank(w[at.values], ((const int *)w[at.matrix + 3])[2], single);
    else if (due)
        spoil_matrix(w + (at.other_matrix && choose(3, 6) == 1 ? at.other_matrix : at.matrix), width, single);
    depth--;
}

#define SPOILT(name, ...)                                                                                      \
    void name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l,  \
              Word m, Word n, Word o, Word p, Word q, Word r, Word s, Word t, Word u, Word v, Word w, Word x,  \
              Word y, Word z, Word aa, Word ab, Word ac, Word ad, Word ae, Word af, Word ag, Word ah, Word ai, \
              Word aj, Word ak, Word al, Word am) {                                                            \
        static Wide *real;                                                                                     \
        FIND_REAL(real, #name);                                                                                \
        Word words[] = {a, b, c, d, e, f, g,  h,  i,  j,  k,  l,  m,  n,  o,  p,  q,  r,  s, t,                \
                        u, v, w, x, y, z, aa, ab, ac, ad, ae, af, ag, ah, ai, aj, ak, al, am};                 \
        call_and_spoil(#name, real, words, (Outputs){__VA_ARGS__});                                            \
    }
#define SPOILT2(first, second, ...) SPOILT(first, __VA_ARGS__) SPOILT(second, __VA_ARGS__)

// clang-format off
SPOILT2(pdgemr2d_, pzgemr2d_, .matrix = 6)
SPOILT2(pdpotrf_, pzpotrf_, .matrix = 2)
SPOILT2(pspotrf_, pcpotrf_, .matrix = 2)
SPOILT2(pdsygst_, pzhegst_, .matrix = 3)
SPOILT2(pdsyngst_, pzhengst_, .matrix = 3, .lwork = 13)
SPOILT2(pssyngst_, pchengst_, .matrix = 3, .lwork = 13)
SPOILT2(pdsyev_, pzheev_, .values = 7, .matrix = 8, .lwork = 13)
SPOILT2(pdsyevd_, pzheevd_, .values = 7, .matrix = 8, .lwork = 13)
SPOILT2(pssyevd_, pcheevd_, .values = 7, .matrix = 8, .lwork = 13)
SPOILT2(pdsyevr_, pzheevr_, .iu = 11, .found = 12, .values = 14, .matrix = 15, .lwork = 20)
SPOILT2(pdsyevx_, pzheevx_, .iu = 11, .found = 13, .values = 15, .matrix = 17, .lwork = 22)
SPOILT2(pdsygvx_, pzhegvx_, .other_matrix = 9, .iu = 16, .found = 18, .values = 20, .matrix = 22, .lwork = 27)
SPOILT2(pdtrsm_, pztrsm_, .matrix = 11)
SPOILT2(pstrsm_, pctrsm_, .matrix = 11)
SPOILT2(pdsyrk_, pzherk_, .matrix = 10)
SPOILT2(pssyrk_, pcherk_, .matrix = 10)
SPOILT2(pssyr2k_, pcher2k_, .matrix = 14)
SPOILT2(pdgemm_, pzgemm_, .matrix = 15)
SPOILT2(psgemm_, pcgemm_, .matrix = 15)
SPOILT2(psgeadd_, pcgeadd_, .matrix = 9)
SPOILT2(pdtran_, pztranc_, .matrix = 8)
SPOILT2(pdgetrf_, pzgetrf_, .matrix = 2)
SPOILT2(pdgetrs_, pzgetrs_, .matrix = 8)
SPOILT2(pdpotrs_, pzpotrs_, .matrix = 7)
SPOILT2(pdgeqrf_, pzgeqrf_, .matrix = 2)
SPOILT2(pdormqr_, pzunmqr_, .matrix = 10)
// clang-format on

void elpa_get_integer(void *handle, const char *name, int *value, int *error) __attribute__((weak));

static void call_elpa(const char *symbol, int width, void *handle, void *a, void *values, void *z, int *error) {
    void (*real)(void *, void *, void *, void *, int *) = nullptr;
    FIND_REAL(real, symbol);
    const bool due = is_due("elpa_eigenvectors");
    depth++;
    real(handle, a, values, z, error);
    depth--;
    int n, rows, cols, ignored;
    elpa_get_integer(handle, "na", &n, &ignored);
    elpa_get_integer(handle, "local_nrows", &rows, &ignored);
    elpa_get_integer(handle, "local_ncols", &cols, &ignored);
    if (due && choose(3, 6) == 0)
        spoil_on_one_rank(values, n, false);
    else if (due)
        spoil_on_one_rank(z, rows * cols * width, false);
}

void elpa_eigenvectors_a_h_a_d(void *handle, void *a, void *values, void *z, int *error) {
    call_elpa(__func__, 1, handle, a, values, z, error);
}

void elpa_eigenvectors_a_h_a_dc(void *handle, void *a, void *values, void *z, int *error) {
    call_elpa(__func__, 2, handle, a, values, z, error);
}

/* What MPI delivers is taken as doubles, whatever its type. Calls that deliver less than one are not counted.
 */
static int after_mpi(const char *name, int code, void *received, int count, MPI_Datatype type) {
    int size = 0;
    if (PMPI_Type_size(type, &size) == MPI_SUCCESS && count * size >= 8 && type != MPI_INT && is_due(name))
        spoil_on_one_rank(received, count * size / 8, false);
    return code;
}

static int rank_in(MPI_Comm comm) {
    int rank = 0;
    return PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS ? rank : 0;
}

int MPI_Allreduce(const void *sent, void *got, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    return after_mpi(__func__, PMPI_Allreduce(sent, got, count, type, op, comm), got, count, type);
}

int MPI_Reduce(const void *sent, void *got, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
    return after_mpi(__func__, PMPI_Reduce(sent, got, count, type, op, root, comm), got,
                     rank_in(comm) == root ? count : 0, type);
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    return after_mpi(__func__, PMPI_Bcast(data, count, type, root, comm), data,
                     rank_in(comm) == root ? 0 : count, type);
}

int MPI_Gather(const void *sent, int count, MPI_Datatype type, void *got, int got_count, MPI_Datatype got_type,
               int root, MPI_Comm comm) {
    return after_mpi(__func__, PMPI_Gather(sent, count, type, got, got_count, got_type, root, comm), got,
                     rank_in(comm) == root ? got_count : 0, got_type);
}

int MPI_Gatherv(const void *sent, int count, MPI_Datatype type, void *got, const int counts[],
                const int starts[], MPI_Datatype got_type, int root, MPI_Comm comm) {
    return after_mpi(__func__, PMPI_Gatherv(sent, count, type, got, counts, starts, got_type, root, comm), got,
                     rank_in(comm) == root ? counts[0] : 0, got_type);
}

int MPI_Allgatherv(const void *sent, int count, MPI_Datatype type, void *got, const int counts[],
                   const int starts[], MPI_Datatype got_type, MPI_Comm comm) {
    return after_mpi(__func__, PMPI_Allgatherv(sent, count, type, got, counts, starts, got_type, comm), got,
                     counts[0], got_type);
}

int MPI_Scatterv(const void *sent, const int counts[], const int starts[], MPI_Datatype type, void *got,
                 int got_count, MPI_Datatype got_type, int root, MPI_Comm comm) {
    return after_mpi(__func__, PMPI_Scatterv(sent, counts, starts, type, got, got_count, got_type, root, comm),
                     got, got_count, got_type);
}

int MPI_Alltoall(const void *sent, int count, MPI_Datatype type, void *got, int got_count,
                 MPI_Datatype got_type, MPI_Comm comm) {
    return after_mpi(__func__, PMPI_Alltoall(sent, count, type, got, got_count, got_type, comm), got, got_count,
                     got_type);
}

int MPI_Sendrecv(const void *sent, int count, MPI_Datatype type, int to, int tag, void *got, int got_count,
                 MPI_Datatype got_type, int from, int got_tag, MPI_Comm comm, MPI_Status *status) {
    return after_mpi(
        __func__,
        PMPI_Sendrecv(sent, count, type, to, tag, got, got_count, got_type, from, got_tag, comm, status), got,
        got_count, got_type);
}

/* Spoiling the message as it leaves spoils what MPI_Irecv delivers. */
int MPI_Isend(const void *sent, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
    after_mpi(__func__, MPI_SUCCESS, (void *)sent, count, type);
    return PMPI_Isend(sent, count, type, to, tag, comm, request);
}
