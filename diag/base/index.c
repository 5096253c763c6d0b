#include "diag/base/index.h"

#include "diag/base/text.h"

void *array_reserve(void *items, size_t *room, size_t count, size_t size) {
    if (count <= *room)
        return items;
    const size_t more = count > 2 * *room ? count : 2 * *room;
    items = text_realloc(items, more * size);
    memset((char *)items + *room * size, 0, (more - *room) * size);
    *room = more;
    return items;
}

static uint32_t *slot_of(const Index *index, const void *key, size_t length) {
    uint64_t hash = length, word;
    size_t i = 0;
    for (; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, (const char *)key + i, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U;
    }
    for (; i < length; i++)
        hash = (hash ^ ((const uint8_t *)key)[i]) * 0x100000001b3U;
    for (size_t at = hash ^ hash >> 32;; at++) {
        uint32_t *slot = &index->slots[at & (index->slot_count - 1)];
        if (*slot == 0 ||
            (index->keys[*slot - 1].length == length && memcmp(index_key(index, *slot - 1), key, length) == 0))
            return slot;
    }
}

static void double_slots(Index *index) {
    free(index->slots);
    index->slot_count = index->slot_count ? 2 * index->slot_count : 16;
    index->slots = text_calloc(index->slot_count, sizeof *index->slots);
    for (uint32_t number = 0; number < index->count; number++)
        *slot_of(index, index_key(index, number), index->keys[number].length) = number + 1;
}

uint32_t index_add(Index *index, const void *key, size_t length) {
    if (2 * index->count >= index->slot_count)
        double_slots(index);
    uint32_t *slot = slot_of(index, key, length);
    if (*slot)
        return *slot - 1;
    const size_t padded = length / 8 * 8 + 8;
    RESERVE(index->bytes, index->bytes_room, index->used + padded);
    RESERVE(index->keys, index->keys_room, index->count + 1);
    memcpy(index->bytes + index->used, key, length);
    index->keys[index->count] = (struct IndexKey){index->used, length};
    index->used += padded;
    *slot = (uint32_t)++index->count;
    return *slot - 1;
}

int64_t index_find(const Index *index, const void *key, size_t length) {
    return index->count ? (int64_t)*slot_of(index, key, length) - 1 : -1;
}

void index_free(Index *index) {
    free(index->bytes);
    free(index->keys);
    free(index->slots);
    *index = (Index){};
}
