/* Preloaded with TRACE set, each rank lists its outermost solver calls and their arguments in the file
 * TRACE.RANK. It shares no code with watch, and so can judge a replay. */
#include "tests/faults/plant.h"

#include <stdio.h>

/* A letter for each argument: c a character, i an integer, k a workspace size, f a real, D a descriptor. */
static void trace(const char *name, const char *kinds, void *const *words) {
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
    for (int i = 0; kinds[i]; i++) {
        const int *value = words[i];
        if (kinds[i] == 'c')
            fprintf(file, " %c", *(const char *)value);
        else if (kinds[i] == 'f')
            fprintf(file, " %g", *(const double *)words[i]);
        else if (kinds[i] == 'D')
            fprintf(file, " [%d %d %d %d %d %d %d]", value[2], value[3], value[4], value[5], value[6], value[7],
                    value[8]);
        else if (kinds[i] != '.')
            fprintf(file, " %d", *value);
    }
    fputc('\n', file);
    fflush(file);
}

__attribute__((constructor)) static void announce(void) {
    if (getenv("TRACE_START"))
        dprintf(STDOUT_FILENO, "the tracer is loaded\n");
}

static int depth;

typedef void *Word;
#define TRACED(name, kinds)                                                                                    \
    void name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l,  \
              Word m, Word n, Word o, Word p, Word q, Word r, Word s, Word t, Word u, Word v, Word w, Word x,  \
              Word y, Word z, Word aa, Word ab, Word ac, Word ad, Word ae, Word af, Word ag) {                 \
        static void (*real)(Word, ...);                                                                        \
        FIND_REAL(real, #name);                                                                                \
        if (depth++ == 0 && getenv("TRACE"))                                                                   \
            trace(#name, kinds,                                                                                \
                  (Word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa}); \
        real(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa, ab, ac, ad, ae, \
             af, ag);                                                                                          \
        depth--;                                                                                               \
    }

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
// clang-format on
