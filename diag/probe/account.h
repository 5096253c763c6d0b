/* Calls, time and bytes of each routine, and of each MPI function in each phase. */
#ifndef MINISCF_ACCOUNT_H
#define MINISCF_ACCOUNT_H

#include "diag/probe/frame.h"

/* The routine's state, made at its first call. */
Tracked *account_track(Function *function);

/* Sets frame->weight: 0 if the call is not to be timed, or else for how many calls its time stands. */
void account_begin(Frame *frame);
void account_end(const Frame *frame);

#endif
