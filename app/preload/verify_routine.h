/* --verify: the checks of a replay's products, factorisations and solves, on the program's. Both are collective
 * on the call's grid. */
#ifndef MINISCF_VERIFY_ROUTINE_H
#define MINISCF_VERIFY_ROUTINE_H

#include "diag/probe/frame.h"

bool verify_routine_applies(const Frame *frame);
void verify_routine_before(const Frame *frame);

/* Does nothing unless the one before has found something to check. */
void verify_routine_after(const Frame *frame);

#endif
