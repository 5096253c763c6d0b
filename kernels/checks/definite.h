#ifndef MINISCF_DEFINITE_H
#define MINISCF_DEFINITE_H

#include "kernels/matrix.h"

/* Collective. The order of the first leading minor of `s` that is not positive to working precision, or 0. It
 * costs O(n^3) in plain loops, and decides after a failure whether the input or the library is to blame. */
int check_definite(const Matrix *s);

#endif
