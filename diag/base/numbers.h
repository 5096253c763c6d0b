/* A growing list of whole numbers, such as ranks. Start it as {}. */
#ifndef MINISCF_NUMBERS_H
#define MINISCF_NUMBERS_H

#include "diag/base/text.h"

typedef struct {
    int64_t *items;
    size_t count, room;
} Numbers;

void numbers_add(Numbers *numbers, int64_t value);
Numbers numbers_of(int64_t value);
void numbers_sort(Numbers *numbers);
void numbers_free(Numbers *numbers);

/* "rank 2", or "ranks 0-3,8", from ascending numbers; long lists are cut short. */
Phrase numbers_as_ranks(const Numbers *ranks);

#endif
