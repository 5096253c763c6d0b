/* Finds the solves in a rank's log, with the calls that led up to each. */
#ifndef MINISCF_SOLVE_H
#define MINISCF_SOLVE_H

#include "diag/calls/call.h"

/* What solves of one kind have in common. */
typedef struct {
    char routine[40];
    const char *solver; /* the deck's word for it */
    bool is_eigensolve;
    char precision, triangle;
    bool takes_subset, values_only;
    int64_t n, block, rows, cols, stages;
} SolveKind;

/* The other members describe the latest of them. */
typedef struct {
    SolveKind kind;
    int64_t count, backs; /* solves, and those that p?trsm followed */
    double seconds;
    double abstol, orfac;
    int64_t vectors, lwork;
    int64_t back_columns; /* that p?trsm took back, or 0 */
    int64_t workspace[3]; /* lwork, lrwork and liwork; 0 for what the library asked for */
    int64_t column_block; /* of the 1 x P layout that the matrices came from, or 0 */
    char triangle;        /* of the problem that the program started from */
    bool shifted, not_lowest, bisects, reduces_itself;
    bool generalized, share_work, plain_reduction, keep_factor, regrid;
} Solve;

/* Eigensolve number `wanted`, from 1; or with 0 the kind of solve that took the most time, unless one had not
 * returned. False if there is none. */
bool solve_find(const Rank *rank, int64_t wanted, Solve *solve);

#endif
