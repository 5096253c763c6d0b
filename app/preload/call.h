/* The arguments of one library call, in miniscf's terms. */
#ifndef MINISCF_CALL_H
#define MINISCF_CALL_H

#include "app/preload/routine.h"
#include "kernels/matrix.h"

typedef struct {
    Routine *routine;
    void *const *words;

    /* From call_read. Ranks of one grid agree on all but the local parts. */
    bool square;    /* it works on an n x n matrix, and this rank is in its grid; else the rest is not set */
    bool readable;  /* the matrices hold doubles, start at their first entry and share a layout */
    Matrix a, b, z; /* views of the program's arrays; `n` is 0 where the routine takes none */
    bool shifted;   /* a matrix starts at another entry or process than the first */
    char triangle;  /* 'L' or 'U' */
    int wanted;     /* eigenpairs */
    int stages;     /* of ELPA's solver */
} Call;

/* The argument with this role (routine.h), or NULL; its value, or `otherwise`. Letters come in upper case. */
void *call_argument(const Call *call, char role);
int call_integer(const Call *call, char role, int otherwise);
double call_real(const Call *call, char role, double otherwise);
char call_letter(const Call *call, char role, char otherwise);

bool call_is_query(const Call *call);

/* After a query: keeps the sizes in the routine's `asked`. */
void call_keep_answer(const Call *call);

/* The views' grid can sum until the next call of this. */
void call_read(Call *call);

/* Collective on the call's grid. Whether `flag` is set on any of its ranks. */
bool call_any(const Call *call, bool flag);

#endif
