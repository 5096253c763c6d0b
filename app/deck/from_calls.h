#ifndef MINISCF_FROM_CALLS_H
#define MINISCF_FROM_CALLS_H

#include "app/deck/deck.h"
#include "diag/record/record.h"

/* Replaces the keys `calls` and `solve`, if the deck has them, by those of that solve. Keys that are set stay.
 */
int deck_take_solve(Deck *deck);

/* Prints the deck of a record's dominant solve. Bad input if it has none. */
int deck_print_solve(const Record *record, FILE *out);

#endif
