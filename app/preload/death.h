/* Keeps the evidence of how a watched program dies or hangs, and then lets it happen as it would have. */
#ifndef MINISCF_PRELOAD_DEATH_H
#define MINISCF_PRELOAD_DEATH_H

#include "diag/probe/frame.h"

/* Call it after MPI_Init, which installs handlers of its own. */
void death_start(double hang_timeout);

/* For the clock's thread. */
void death_tick(void);

void death_by_abort(int code);

/* The program must not see that MPI_ERRORS_ARE_FATAL has been replaced. */
void death_before_error_handler(Frame *frame);
void death_after_error_handler(Frame *frame);

#endif
