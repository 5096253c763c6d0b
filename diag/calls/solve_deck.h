/* The deck keys that repeat a solve on generated matrices. */
#ifndef MINISCF_SOLVE_DECK_H
#define MINISCF_SOLVE_DECK_H

#include "diag/base/pairs.h"
#include "diag/calls/solve.h"

void solve_keys(const Solve *solve, Pairs *keys);

/* Where the deck's calls are not the program's; the list ends with NULL. */
enum { MOST_DIFFERENCES = 9 };
void solve_differences(const Solve *solve, int64_t blas_threads, const char *differences[MOST_DIFFERENCES]);

#endif
