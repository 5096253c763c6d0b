/* What several workloads need to complete their decks. Those that return a status refuse bad input. */
#ifndef MINISCF_COMPLETE_H
#define MINISCF_COMPLETE_H

#include "app/deck/deck.h"
#include "diag/base/text.h"

/* Sets a named value of the case. */
void complete_word(char *field, const char *word);

/* n is the order that a file gives. */
int complete_order(Deck *deck, int64_t order, const char *path);

/* The solver's keys, and the key `operation`. Both add to the title. */
int complete_eigensolver(Deck *deck, int64_t electrons, bool generalized, Text *title);
int complete_operation(Deck *deck, const char *usual, const char *choices, Text *title);

#endif
