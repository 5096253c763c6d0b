/* The search for the smallest case with the same fault. */
#ifndef MINISCF_SHRINK_H
#define MINISCF_SHRINK_H

#include "app/deck/tied_list.h"
#include "app/search/trial.h"

/* The search must have its launcher, folder and deadline, and the rest zero. `finding` is of the record's
 * `report`. If the fault shows again, `folder` becomes the record of the smallest case, and the result is true.
 * `error` says if that could not be written. */
bool shrink_record(Search *search, const Record *record, const json_t *report, const json_t *finding,
                   const char *folder, Text *error);

/* shrink_deck.c: makes the best case smaller, which is of one of miniscf's own workloads. */
void shrink_deck(Search *search);

/* shrink_list.c. The first looks for the fault in a replay of this list, or of a part, and returns whether that
 * is the best case now. The second makes it smaller. */
bool shrink_enter_list(Search *search, const TiedList *tied);
void shrink_list(Search *search);

/* Launches enough of a fault that shows only in some. */
enum { SHRINK_FLAKY_TRIES = 5 };

#endif
