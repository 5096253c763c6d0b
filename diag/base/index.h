/* Numbers distinct strings of bytes, from 0, in the order in which they come. Start it as {}. */
#ifndef MINISCF_INDEX_H
#define MINISCF_INDEX_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *bytes; /* each key, padded with at least one zero to a multiple of eight */
    struct IndexKey {
        size_t start, length;
    } *keys;
    uint32_t *slots;
    size_t count, slot_count, used, bytes_room, keys_room;
} Index;

uint32_t index_add(Index *index, const void *key, size_t length);

/* The key's number, or -1. */
int64_t index_find(const Index *index, const void *key, size_t length);

/* Valid until the next index_add. */
static inline const void *index_key(const Index *index, uint32_t number) {
    return index->bytes + index->keys[number].start;
}

void index_free(Index *index);

/* Makes room for at least `count` items in an array that grows by doubling, and clears the new ones. */
void *array_reserve(void *items, size_t *room, size_t count, size_t size);
#define RESERVE(items, room, count) ((items) = array_reserve(items, &(room), count, sizeof *(items)))

#endif
