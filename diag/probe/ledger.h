#ifndef MINISCF_LEDGER_H
#define MINISCF_LEDGER_H

/* Splits this process's proportional set size into the log's ledger at `point`, and at the steady point by
 * owner too. Costs about 5 ms a GiB. */
void ledger_take(int point);

#endif
