/* The phases and steps of a watched program. Repeated solves mark its steps, and before and long after them the
 * clock does. The clock runs on a second thread, so every use of the phases goes through here. */
#ifndef MINISCF_STEPS_H
#define MINISCF_STEPS_H

#include <stdint.h>

/* Opens the application's phase and starts the clock, which also calls `at_tick`. Returns 0 or an error number.
 */
int steps_start(double hang_timeout, void (*at_tick)(void));
void steps_finish(void);

/* Leaves the current phase for the named one, or with NULL for the application's. */
void steps_switch(const char *phase);

/* In rising order of their right to mark the steps. */
typedef enum { MARK_CLOCK, MARK_LINEAR, MARK_EIGEN } Marker;

/* A solve begins; it has ended, as number `count` of its kind. */
void steps_solving(void);
void steps_solved(Marker kind, int64_t count);

#endif
