/* Preloaded with TRACE set, each rank lists its outermost solver calls and their arguments in the file
 * TRACE.RANK. With TRACE_ALL it lists PBLAS, ELPA and MPI too, and with TRACE_ALL=mpi all of MPI and nothing
 * else. It shares no code with watch, and so can judge a replay. */
#include "tests/faults/plant.h"

#include <ctype.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>

typedef void *Word;
static thread_local int depth;

#define VALUE(word) ((int)(intptr_t)(word))
#define HANDLE(Type, word) ((Type)(intptr_t)(word)) // NOLINT(performance-no-int-to-ptr)

void elpa_get_integer(void *handle, const char *name, int *value, int *error) __attribute__((weak));

static void print_elpa(void *object, FILE *file) {
    static const char *const names[] = {"na", "nev", "nblk", "local_nrows", "local_ncols", "solver"};
    for (int i = 0, value, error; i < 6; i++) {
        elpa_get_integer(object, names[i], &value, &error);
        fprintf(file, " %d", value);
    }
}

/* By value: v an integer, T a datatype's size, C a communicator's size and this rank's place in it, O an
 * operator, A a count for each rank, B whether a buffer is MPI_IN_PLACE. */
static void print_mpi(char kind, Word word, Word comm, FILE *file) {
    const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_MIN, MPI_LAND, MPI_LOR, MPI_MAXLOC, MPI_MINLOC};
    int size = VALUE(word), rank = 0;
    if (kind == 'T')
        PMPI_Type_size(HANDLE(MPI_Datatype, word), &size);
    if (kind == 'C' || kind == 'A')
        PMPI_Comm_size(HANDLE(MPI_Comm, comm), &size);
    if (kind == 'C')
        PMPI_Comm_rank(HANDLE(MPI_Comm, comm), &rank);
    if (kind == 'O')
        for (size = 0; size < 7 && ops[size] != HANDLE(MPI_Op, word);)
            size++;
    fprintf(file, " %d/%d", kind == 'B' ? word == MPI_IN_PLACE : size, rank);
    for (int i = 0; kind == 'A' && i < size; i++)
        fprintf(file, ",%d", ((const int *)word)[i]);
}

/* By reference: c a character, i an integer, k a workspace size, f a real, D a descriptor. E is ELPA's object
 * from C, and F from Fortran. */
static void print_argument(char kind, Word word, FILE *file) {
    const int *value = word;
    if (kind == 'c')
        fprintf(file, " %c", toupper(*(const unsigned char *)word));
    else if (kind == 'f')
        fprintf(file, " %g", *(const double *)word);
    else if (kind == 'D')
        fprintf(file, " [%d %d %d %d %d %d %d]", value[2], value[3], value[4], value[5], value[6], value[7],
                value[8]);
    else if (kind == 'E' || kind == 'F')
        print_elpa(kind == 'E' ? word : *(void **)word, file);
    else
        fprintf(file, " %d", *value);
}

/* A letter for each argument, or a dot for one that is left out. */
static void trace(const char *name, const char *kinds, Word const *words) {
    static FILE *file;
    int rank = 0;
    char path[4096];
    for (int i = 0; kinds[i]; i++)
        if (kinds[i] == 'k' && *(const int *)words[i] == -1)
            return;
    if (!file && PMPI_Comm_rank(MPI_COMM_WORLD, &rank) == MPI_SUCCESS &&
        snprintf(path, sizeof path, "%s.%d", getenv("TRACE"), rank) > 0)
        file = fopen(path, "we");
    if (!file)
        abort();
    fputs(name, file);
    for (int i = 0; kinds[i]; i++)
        if (kinds[i] != '.' && name[0] == 'M')
            print_mpi(kinds[i], words[i], strchr(kinds, 'C') ? words[strchr(kinds, 'C') - kinds] : nullptr,
                      file);
        else if (kinds[i] != '.')
            print_argument(kinds[i], words[i], file);
    fputc('\n', file);
    if (!getenv("TRACE_ALL"))
        fflush(file);
}

static bool is_traced(const char *name, bool is_solver) {
    const char *all = getenv("TRACE_ALL");
    if (!getenv("TRACE") || !all)
        return getenv("TRACE") && is_solver;
    return strcmp(all, "mpi") != 0 || name[0] == 'M';
}

__attribute__((constructor)) static void announce(void) {
    if (getenv("TRACE_START"))
        dprintf(STDOUT_FILENO, "the tracer is loaded\n");
}

/* Python loads its ScaLAPACK where RTLD_NEXT does not look. */
static void *find_real(const char *symbol) {
    void *real = dlsym(RTLD_NEXT, symbol);
    for (const struct link_map *file = _r_debug.r_map; file && !real; file = file->l_next)
        if (strstr(file->l_name, "scalapack"))
            real = dlsym(dlopen(file->l_name, RTLD_LAZY | RTLD_NOLOAD), symbol);
    return real;
}

#define WRAP(wrapper, symbol, name, kinds, is_solver)                                                          \
    long wrapper(WORDS) __asm__(symbol);                                                                       \
    long wrapper(WORDS) {                                                                                      \
        static long (*real)(WORDS);                                                                            \
        if (!real)                                                                                             \
            *(void **)&real = find_real(symbol);                                                               \
        const bool traced = is_traced(name, is_solver);                                                        \
        if (traced && depth++ == 0)                                                                            \
            trace(name, kinds, (Word[]){ARGUMENTS});                                                           \
        const long result = real(ARGUMENTS);                                                                   \
        depth -= traced;                                                                                       \
        return result;                                                                                         \
    }
#define WORDS                                                                                                  \
    Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, Word m,    \
        Word n, Word o, Word p, Word q, Word r, Word s, Word t, Word u, Word v, Word w, Word x, Word y,        \
        Word z, Word aa, Word ab, Word ac, Word ad, Word ae, Word af, Word ag, Word ah, Word ai, Word aj,      \
        Word ak, Word al
#define ARGUMENTS                                                                                              \
    a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa, ab, ac, ad, ae, af, ag,  \
        ah, ai, aj, ak, al
#define TRACED(name, kinds) WRAP(traced_##name, #name, #name, kinds, true)
#define OTHER(name, kinds) WRAP(traced_##name, #name, #name, kinds, false)
#define BOTH(stem, kinds) OTHER(pd##stem##_, kinds) OTHER(pz##stem##_, kinds)
#define ELPA(stem)                                                                                             \
    WRAP(c_##stem, #stem, #stem, "E", false) WRAP(f_##stem, "__elpa_impl_MOD_" #stem, #stem, "F", false)
/* Open MPI's Fortran bindings call the second name. */
#define MPI(name, kinds)                                                                                       \
    OTHER(MPI_##name, kinds) WRAP(traced_P##name, "PMPI_" #name, "MPI_" #name, kinds, false)

// clang-format off
TRACED(pdgemr2d_, "ii.iiD.iiD")
TRACED(pzgemr2d_, "ii.iiD.iiD")
TRACED(pdpotrf_, "ci.iiD")
TRACED(pzpotrf_, "ci.iiD")
TRACED(pdsygst_, "ici.iiD.iiD")
TRACED(pzhegst_, "ici.iiD.iiD")
TRACED(pdsyngst_, "ici.iiD.iiD..k")
TRACED(pzhengst_, "ici.iiD.iiD..k")
TRACED(pdsyev_, "cci.iiD..iiD.k")
TRACED(pzheev_, "cci.iiD..iiD.k.k")
TRACED(pdsyevd_, "cci.iiD..iiD.k.k")
TRACED(pzheevd_, "cci.iiD..iiD.k.k.k")
TRACED(pdsyevr_, "ccci.iiD..ii....iiD.k.k")
TRACED(pzheevr_, "ccci.iiD..ii....iiD.k.k.k")
TRACED(pdsyevx_, "ccci.iiD..iif...f.iiD.k.k")
TRACED(pzheevx_, "ccci.iiD..iif...f.iiD.k.k.k")
TRACED(pdtrsm_, "cccciif.iiD.iiD")
TRACED(pztrsm_, "cccciif.iiD.iiD")

BOTH(gemm, "cciiif.iiD.iiDf.iiD") BOTH(symm, "cciif.iiD.iiDf.iiD") BOTH(trmm, "cccciif.iiD.iiD") BOTH(trtri, "cci.iiD")
BOTH(copy, "i.iiDi.iiDi") BOTH(scal, "if.iiDi") BOTH(potri, "ci.iiD") BOTH(geadd, "ciif.iiDf.iiD")
OTHER(pdtran_, "iif.iiDf.iiD") OTHER(pztranc_, "iif.iiDf.iiD") OTHER(pdsyrk_, "cciif.iiDf.iiD")
OTHER(pdsygvx_, "iccci.iiD.iiD") OTHER(pzhegvx_, "iccci.iiD.iiD")
ELPA(elpa_eigenvectors_a_h_a_d) ELPA(elpa_eigenvectors_a_h_a_dc)

/* The source and tag of a receive may be wildcards, and a side of a collective may mean nothing on this rank. */
MPI(Send, ".vTvvC") MPI(Isend, ".vTvvC") MPI(Ssend, ".vTvvC") MPI(Issend, ".vTvvC") MPI(Rsend, ".vTvvC")
MPI(Recv, ".vT..C") MPI(Irecv, ".vT..C") MPI(Sendrecv, ".vTvv.vT..C") MPI(Sendrecv_replace, ".vTvv..C")
MPI(Wait, "") MPI(Waitall, "v") MPI(Waitany, "v") MPI(Barrier, "C") MPI(Bcast, ".vTvC") MPI(Ibcast, ".vTvC")
MPI(Reduce, "B.vTOvC") MPI(Allreduce, "B.vTOC") MPI(Iallreduce, "B.vTOC") MPI(Scan, "B.vTOC")
MPI(Gather, "B.....vC") MPI(Gatherv, "B......vC") MPI(Scatter, "......vC") MPI(Scatterv, ".......vC")
MPI(Allgather, "B...vTC") MPI(Allgatherv, "B...AATC") MPI(Alltoall, "B...vTC") MPI(Alltoallv, "B....AATC")
MPI(Put, ".vTv.vT") MPI(Get, ".vTv.vT") MPI(Accumulate, ".vTv.vT") MPI(Rput, ".vTv.vT") MPI(Rget, ".vTv.vT")
MPI(Raccumulate, ".vTv.vT") MPI(Get_accumulate, "....vTv.vT") MPI(Fetch_and_op, "..Tv") MPI(Win_flush, "v")
MPI(Win_flush_local, "v") MPI(Win_lock, "vv") MPI(Win_unlock, "v") MPI(Win_sync, "")
MPI(Win_flush_all, "") MPI(Win_flush_local_all, "") MPI(Comm_split, "Cvv") MPI(Comm_dup, "C")
    // clang-format on
