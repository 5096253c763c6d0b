/* Stands in front of the program's handling of fatal signals. The program sees, and gets, what it asked for. */
#ifndef MINISCF_SIGNALS_H
#define MINISCF_SIGNALS_H

void signals_start(void);

/* Withdraws a crash that the program has outlived. */
void signals_tick(void);

#endif
