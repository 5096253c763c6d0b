/* A sample of the live blocks of the heap. A caller's first allocations are all taken. Then it is sampled ever
 * more sparsely, down to once in 16 KiB, and a sample stands for all the bytes of its interval. */
#ifndef MINISCF_HEAP_H
#define MINISCF_HEAP_H

#include "diag/probe/sites.h"

enum { HEAP_BUCKET_BITS = 13, HEAP_CALLER_BITS = 12, HEAP_WAYS = 4, HEAP_LEAST_SHIFT = 5 };

/* What malloc and free look at. A bucket has 16 bits of each of its addresses, or 0 for a free way. */
extern INTERNAL uint64_t heap_tags[1 << HEAP_BUCKET_BITS];
extern INTERNAL uint8_t heap_sparseness[1 << HEAP_CALLER_BITS];
extern INTERNAL FAST_THREAD_LOCAL uint64_t heap_random;

static inline uint64_t heap_hash(const void *address) {
    return (uint64_t)(uintptr_t)address * 0x9e3779b97f4a7c15U;
}

static inline uint64_t heap_tag(uint64_t hash) {
    return (hash >> 32 & 0xffff) | 1;
}

/* The bytes between the samples of this caller. */
static inline uint64_t heap_interval(const void *caller) {
    return 1U << (HEAP_LEAST_SHIFT + heap_sparseness[heap_hash(caller) >> (64 - HEAP_CALLER_BITS)]);
}

void heap_add(void *block, size_t asked, size_t weight, void *caller);
void heap_remove(const void *block);

/* With malloc's own word, as glibc rounds it. For small blocks that is much of a leak. */
static inline size_t heap_block_size(size_t asked) {
    return asked < 24 ? 32 : (asked + 23) & ~(size_t)15;
}

/* After an allocation, which may have failed. */
static inline void *heap_allocated(void *block, size_t asked, void *caller) {
    if (!sites_on || !block || sites_busy)
        return block;
    const uint64_t interval = heap_interval(caller), bytes = heap_block_size(asked);
    heap_random = heap_random * 6364136223846793005U + 1442695040888963407U;
    if ((heap_random >> 40 & (interval - 1)) < bytes)
        heap_add(block, asked, bytes > interval ? bytes : interval, caller);
    return block;
}

/* Before a block is freed. It looks for the tag in all four ways at once. */
static inline void heap_freeing(const void *block) {
    const uint64_t hash = heap_hash(block), ones = 0x0001000100010001U;
    const uint64_t differences =
        __atomic_load_n(&heap_tags[hash >> (64 - HEAP_BUCKET_BITS)], __ATOMIC_RELAXED) ^ heap_tag(hash) * ones;
    if ((differences - ones) & ~differences & ones << 15)
        heap_remove(block);
}

/* With the sites' lock. Adds each owner's resident bytes. */
void heap_count_resident(int64_t by_owner[MOST_OWNERS]);

#endif
