/* The short files that a reproducer gets whole, where it needs them. */
#ifndef MINISCF_PASTE_H
#define MINISCF_PASTE_H

#include "diag/base/text.h"

/* In the order in which they are pasted. */
typedef enum {
    HELP_START,
    HELP_DEATH,
    HELP_ERROR,
    HELP_MEMORY,
    HELP_TIMING,
    HELP_PEAK,
    HELP_PLACE,
    HELP_MESSAGE,
    HELP_OPERATOR,
    HELP_IDLE_OPERATOR,
    HELP_ATTACH,
    HELP_BLACS,
    HELP_RANDOM,
    HELP_DOMINANT,
    HELP_SPECTRUM,
    HELP_SAVED,
    HELP_MATRIX,
    HELP_ENTRY,
    HELP_EIGENPAIRS,
    HELP_VECTORS,
    HELP_PIVOTS,
    HELP_SINGULAR,
    HELP_ELPA,
    HELPERS
} Helper;

/* Adds the wanted helpers, after the headers that they need. `precisions` are the letters of the matrices'. For
 * all but the first, Matrix and create get the letter after their names, and can not be checked. */
void paste_helpers(const bool wanted[HELPERS], const char *precisions, Text *source);

/* C's type for a precision's numbers, or for their real parts. */
const char *paste_number_type(char precision, bool real);

#endif
