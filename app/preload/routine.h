/* A library routine that watch stands in front of. */
#ifndef MINISCF_ROUTINE_H
#define MINISCF_ROUTINE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ROUTINE_PLAIN, /* only a phase */
    ROUTINE_GRID,
    ROUTINE_MOVE,   /* p?gemr2d */
    ROUTINE_FACTOR, /* p?potrf: of an overlap if an eigensolve follows, else a linear solve */
    ROUTINE_REDUCE,
    ROUTINE_BACK, /* p?trsm */
    ROUTINE_LINEAR,
    ROUTINE_EIGEN,
} RoutineKind;

/* `roles` has a letter for each leading argument, and '.' for one that is not looked at:
 *   A B Z   a distributed matrix, which is four arguments: array, first row, first column, descriptor
 *   j r u s jobz, range, uplo, side        y   the problem's type         m n   rows, and columns or order
 *   l h f   il, iu, vectors found          t o abstol, orfac              w     eigenvalues     e   info
 *   g p     vl and vu
 *   k q i   lwork, lrwork and liwork, each behind its array
 *   c x     ELPA's handle in C, and its object in Fortran                 a b z ELPA's local arrays
 *   d       whether ELPA's b is already factored */
typedef struct {
    const char *symbol;
    RoutineKind kind;
    const char *roles;
    const char *solver; /* the deck's word for it */
    char name[24];      /* by default the symbol, without Fortran's underscore */
    char precision;     /* s, d, c or z; by default the symbol's second letter */
    void *target;
    const char *phase;
    int asked[3]; /* the program's latest workspace query, in the order k q i */
} Routine;

/* More than any of the routines takes, with the hidden lengths of its character arguments. */
enum { ROUTINE_WORDS = 38 };

/* Makes the call, and measures it if it is the program's own and no query. Returns the routine's result. */
intptr_t routine_call(Routine *routine, void *const *words);

#endif
