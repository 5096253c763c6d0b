/* A solve of rank 0's, with the keys that repeat it. */
#ifndef MINISCF_RECORD_SOLVES_H
#define MINISCF_RECORD_SOLVES_H

#include "diag/calls/solve_deck.h"
#include "diag/record/record.h"

typedef struct {
    Solve solve;
    Pairs keys; /* the caller frees them; files are named from the record's folder */
    const char *differences[MOST_DIFFERENCES];
} RecordedSolve;

/* The dominant solve, or the one whose matrices were saved. False, with no keys, if there is none. */
bool record_solve(const Record *record, bool saved, RecordedSolve *found);

#endif
