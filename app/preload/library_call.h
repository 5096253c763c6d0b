/* A call of BLACS, PBLAS, ScaLAPACK or ELPA by the program: its phase, its steps, and what --verify and --save
 * do with it. */
#ifndef MINISCF_LIBRARY_CALL_H
#define MINISCF_LIBRARY_CALL_H

#include "diag/probe/frame.h"

/* Sets frame->hooked if the second must follow. */
void library_call_before(Frame *frame);
void library_call_after(Frame *frame);

#endif
