#include "diag/base/pairs.h"

static Pair *find_pair(const Pairs *pairs, const char *name) {
    for (size_t i = 0; i < pairs->count; i++)
        if (streq(pairs->items[i].name, name))
            return &pairs->items[i];
    return nullptr;
}

void pairs_set(Pairs *pairs, const char *prefix, const char *name, const char *format, ...) {
    Text value = {};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&value, format, arguments);
    va_end(arguments);
    char *full = text_format("%s%s", prefix, name);
    Pair *pair = find_pair(pairs, full);
    if (pair) {
        free(pair->name);
        free(pair->value);
    } else {
        pairs->items = text_realloc(pairs->items, (pairs->count + 1) * sizeof *pairs->items);
        pair = &pairs->items[pairs->count++];
    }
    *pair = (Pair){full, value.data};
}

const char *pairs_get(const Pairs *pairs, const char *name) {
    const Pair *pair = find_pair(pairs, name);
    return pair ? pair->value : nullptr;
}

void pairs_remove(Pairs *pairs, const char *name) {
    Pair *pair = find_pair(pairs, name);
    if (!pair)
        return;
    free(pair->name);
    free(pair->value);
    memmove(pair, pair + 1, (size_t)(pairs->items + --pairs->count - pair) * sizeof *pair);
}

Pairs pairs_copy(const Pairs *pairs) {
    Pairs copy = {};
    PAIRS_EACH (pairs, pair)
        pairs_set(&copy, "", pair->name, "%s", pair->value);
    return copy;
}

void pairs_free(Pairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->items[i].name);
        free(pairs->items[i].value);
    }
    free(pairs->items);
    *pairs = (Pairs){};
}

void pairs_read(Pairs *pairs, const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end;) {
        const char *name_end = memchr(bytes, 0, (size_t)(end - bytes));
        const char *value_end = name_end ? memchr(name_end + 1, 0, (size_t)(end - name_end - 1)) : nullptr;
        if (!value_end || name_end == bytes)
            return;
        pairs_set(pairs, "", bytes, "%s", name_end + 1);
        bytes = value_end + 1;
    }
}
