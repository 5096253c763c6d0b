/* What the steps that shrink a list share. Each step looks at the best case's list, or at the one it is given.
 */
#ifndef MINISCF_SHORTEN_H
#define MINISCF_SHORTEN_H

#include "app/deck/tied_list.h"
#include "app/search/trial.h"

/* Tries the list with these changes, which `change` names unless it is NULL. */
bool shorten_try(Search *search, const TiedList *tied, const Rewrite *rewrite, const char *change);

/* The call at fault with only what it needs; and deletion by halves. Both return whether the list is shorter.
 */
bool shorten_to_call(Search *search, const TiedList *tied);
bool shorten_by_halves(Search *search, const TiedList *tied);

#endif
