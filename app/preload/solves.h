/* The solves that this rank has made, with the calls that led up to each. */
#ifndef MINISCF_SOLVES_H
#define MINISCF_SOLVES_H

#include "app/preload/call.h"

/* Solves with one routine, order, block size, grid and variant (triangle, subset or not, vectors or not); the
 * other members describe the latest of them. */
typedef struct {
    const Routine *routine;
    int n, block, rows, cols, stages, variant;

    int64_t count, backs; /* solves, and those that p?trsm followed */
    double seconds;

    double abstol, orfac;
    int vectors, lwork;
    int back_columns; /* that p?trsm took back, or 0 */
    int workspace[3]; /* lwork, lrwork and liwork; 0 for what the library asked for */
    int column_block; /* of the 1 x P layout that the matrices came from, or 0 */
    char triangle;
    bool shifted, values_only, not_lowest;
    bool generalized, share_work, plain_reduction, keep_factor, regrid;
} Solve;

/* What has happened since the last eigensolve. */
typedef struct {
    int64_t eigensolves, all_factors; /* of the whole run */
    int factors, grids;
    int factor_order, reduced_order, moved_order, moved_block, moved_ranks;
    char triangle;                  /* of the reduction */
    int reduce_lwork, reduce_asked; /* 0 for p?sygst */
} Route;

extern Route route;

/* Around every call that is not ROUTINE_PLAIN. The first returns the solve that is about to run, or NULL. */
const Solve *solves_before(const Call *call);
void solves_after(const Call *call, double seconds);

/* The solve that has taken the most time, or NULL. One that runs for the first time goes before all others, as
 * it may never return. */
const Solve *solves_dominant(void);

#endif
