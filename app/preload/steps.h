/* The phases and steps of a watched program. Repeated solves mark its steps, and before and long after them the
 * clock does. The clock runs on a second thread, so every use of the phases goes through here. */
#ifndef MINISCF_STEPS_H
#define MINISCF_STEPS_H

#include "diag/record/record.h"

#define STEPS_TICK 0.1 /* seconds */

/* Opens the application's phase and starts the clock. Returns 0 or an error number. */
int steps_start(const json_t *deck);
void steps_finish(void);

/* Leaves the current phase for the named one, or with NULL for the application's. */
void steps_switch(const char *phase);
bool steps_in_library(void);

/* In rising order of their right to mark the steps. */
typedef enum { MARK_CLOCK, MARK_LINEAR, MARK_EIGEN } Marker;

/* A solve begins; it has ended, as number `count` of its kind. */
void steps_solving(void);
void steps_solved(Marker kind, int64_t count);

#endif
