/* Named texts, in the order in which they were first set. Start them as {}. */
#ifndef MINISCF_PAIRS_H
#define MINISCF_PAIRS_H

#include "diag/base/text.h"

typedef struct {
    char *name, *value;
} Pair;

typedef struct {
    Pair *items;
    size_t count;
} Pairs;

/* The name is `prefix` and `name` together. */
void pairs_set(Pairs *pairs, const char *prefix, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* NULL if there is none. */
const char *pairs_get(const Pairs *pairs, const char *name);

void pairs_remove(Pairs *pairs, const char *name);
Pairs pairs_copy(const Pairs *pairs);
void pairs_free(Pairs *pairs);

/* Sets the pairs of their stored form, in which each name and each value ends in a zero. */
void pairs_read(Pairs *pairs, const char *bytes, size_t length);

// NOLINTBEGIN(bugprone-macro-parentheses): `pair` is declared
#define PAIRS_EACH(pairs, pair)                                                                                \
    for (const Pair *pair = (pairs)->items; pair && pair < (pairs)->items + (pairs)->count; pair++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
