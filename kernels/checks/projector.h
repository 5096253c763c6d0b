#ifndef MINISCF_PROJECTOR_H
#define MINISCF_PROJECTOR_H

#include "kernels/matrix.h"

/* Collective. How far a closed-shell density matrix is from twice a projector on an invariant subspace of H: a
 * relative error, the same on every rank. The lower triangles are read. */
double check_projector(const Matrix *h, const Matrix *s, const Matrix *density, int64_t seed);

#endif
