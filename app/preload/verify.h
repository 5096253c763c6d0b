/* --verify: the checks of miniscf's own eigensolves, on the program's. Both are collective on the call's grid.
 */
#ifndef MINISCF_VERIFY_H
#define MINISCF_VERIFY_H

#include "app/preload/operands.h"

void verify_before(const Operands *call);

/* Does nothing unless the first has found something to check. */
void verify_after(const Operands *call);

/* The first wrong result is kept. */
void verify_report(const Frame *frame, const char *fault);

#endif
