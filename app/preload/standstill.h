/* Takes the backtrace of a rank that stands still, and leaves it standing. */
#ifndef MINISCF_STANDSTILL_H
#define MINISCF_STANDSTILL_H

/* On the thread whose backtrace is wanted. */
void standstill_start(void);

/* On another. A timeout of 0 is none. */
void standstill_tick(double timeout);

#endif
