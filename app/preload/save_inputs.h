/* --save ROUTINE and --save wrong: the matrices that a call was given, as Matrix Market files. */
#ifndef MINISCF_SAVE_INPUTS_H
#define MINISCF_SAVE_INPUTS_H

#include "diag/probe/frame.h"

/* Collective on the call's grid: before the call, and after it has been checked. */
void save_inputs_before(const Frame *frame, bool is_checked);
void save_inputs_after(void);

#endif
