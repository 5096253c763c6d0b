/* Saves the matrices of the eigensolve that the user chose, and a deck that solves them. */
#ifndef MINISCF_SAVE_H
#define MINISCF_SAVE_H

#include "app/preload/solves.h"

/* Collective on the call's grid. `solve` is what solves_before returned. */
void save_before(const Call *call, const Solve *solve);

/* Rank 0 alone. Removes an overlap that was written for a solve that never came. */
void save_tidy(void);

#endif
