/* Writes a call's entry for the log: the routine's place, the bits of the arguments that mean nothing, the
 * arguments by value, and last what only the call's return can tell. No address or content of an array of data
 * goes in. diag/calls/call.c reads it. */
#ifndef MINISCF_DESCRIBE_H
#define MINISCF_DESCRIBE_H

#include "diag/probe/frame.h"

/* Leaves the entry between frame->bytes and frame->end. It may give the call a status in place of
 * MPI_STATUS_IGNORE. */
void describe_before(Frame *frame);

/* Returns false if the call is not to be listed: it failed, or it polled in vain. */
bool describe_after(Frame *frame);

/* For an MPI call inside a library's routine: the first communicator of a BLACS grid tells its members. */
void describe_inner(const Frame *frame);

#endif
