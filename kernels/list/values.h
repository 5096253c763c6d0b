/* The values of a call's arguments, from their text. */
#ifndef MINISCF_LIST_VALUES_H
#define MINISCF_LIST_VALUES_H

#include "kernels/list/list.h"

/* An argument as it was written. The functions may change its value. */
typedef struct {
    List *list;
    const Lines *place;
    const char *name;
    char *value;
} Written;

/* `item_count` is at least as large as the value's count. */
Value value_of(int64_t first, int64_t item_count);

int value_parse(const Written *written, const Argument *argument, Value *value);

/* A name that no line has had yet is refused, unless this line makes it. */
int value_parse_handle(const Written *written, HandleKind kind, bool makes, int64_t *number);

/* 64, 64x32 or 3,5. A single number stands for both. */
int value_parse_pair(const Written *written, int64_t least, int64_t *pair);

#endif
