/* Checks the program's eigensolves, if that was asked for. Both are collective on the call's grid. */
#ifndef MINISCF_VERIFY_H
#define MINISCF_VERIFY_H

#include "app/preload/call.h"

void verify_before(const Call *call);
void verify_after(const Call *call);

#endif
