#ifndef MINISCF_RICCATI_H
#define MINISCF_RICCATI_H

#include "kernels/warm/warm.h"

/* No goal is pursued below this multiple of K's size. */
#define RICCATI_FLOOR 1e-4

/* Collective. Improves warm->k until its residual has fallen well below what it was, or below `goal` if that is
 * above 0. Returns the last residual that it measured, as a root mean square over columns, or -1 if K does not
 * converge. */
double riccati_solve(Warm *warm, double goal);

#endif
