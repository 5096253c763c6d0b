/* --save: the matrices of one eigensolve, as Matrix Market files. */
#ifndef MINISCF_SAVE_H
#define MINISCF_SAVE_H

#include "app/preload/operands.h"

/* Collective on the call's grid, before each factorisation, reduction and eigensolve. */
void save_before(const Operands *call);

/* Removes the drafts that no solve came to use. */
void save_tidy(void);

#endif
