#include "kernels/replay/buffer.h"

#include "diag/base/index.h"
#include "diag/probe/phase.h"
#include "kernels/random.h"

/* What a buffer holds wherever nothing was given, and how much of that lies on either side. */
enum { UNTOUCHED = 0xa5, MARGIN = 64 };

uint8_t *contents_of(uint64_t key, int64_t bytes) {
    uint64_t *words = own_workspace(bytes / 8 + 1, sizeof *words);
    key = random_mix(key);
    for (int64_t i = 0; i <= bytes / 8; i++) {
        const uint64_t mixed = (key + (uint64_t)i) * 0x9e3779b97f4a7c15U;
        words[i] = mixed ^ mixed >> 29;
    }
    return (uint8_t *)words;
}

Block *buffer_add(Buffer *buffer, TypeMap *type, int64_t count, int64_t offset) {
    RESERVE(buffer->blocks, buffer->room, buffer->count + 1);
    buffer->blocks[buffer->count] = (Block){typemap_hold(type), count, offset, -1};
    return &buffer->blocks[buffer->count++];
}

void block_expect(Block *block, uint8_t *contents, int64_t bytes) {
    block->expected = contents;
    block->expected_bytes = bytes;
}

/* The pieces of a block that lie together in memory, up to so many bytes. */
typedef struct {
    const Block *block;
    int64_t limit, done, item;
    size_t segment;
    int64_t offset, bytes; /* of the current piece; `done` bytes come before it */
} Walk;

static bool next_piece(Walk *walk) {
    const TypeMap *type = walk->block->type;
    walk->done += walk->bytes;
    if (walk->done >= walk->limit)
        return false;
    const Segment *segment = &type->segments[walk->segment];
    const int64_t left = walk->limit - walk->done;
    walk->offset = walk->block->offset + walk->item * type->extent + segment->offset;
    walk->bytes = segment->bytes == type->extent && type->count == 1 ? left : segment->bytes;
    walk->bytes = walk->bytes < left ? walk->bytes : left;
    if (++walk->segment == type->count) {
        walk->segment = 0;
        walk->item++;
    }
    return true;
}

static void wipe(const Buffer *buffer, const Block *block, int64_t bytes) {
    for (Walk walk = {block, bytes}; next_piece(&walk);)
        memset(buffer->origin + walk.offset, UNTOUCHED, (size_t)walk.bytes);
}

/* The first byte of the block that differs, or -1. */
static int64_t first_difference(const Buffer *buffer, const Block *block, const uint8_t *contents,
                                int64_t bytes, uint8_t *found) {
    for (Walk walk = {block, bytes}; next_piece(&walk);) {
        const uint8_t *there = buffer->origin + walk.offset;
        if (memcmp(there, contents + walk.done, (size_t)walk.bytes) == 0)
            continue;
        int64_t at = 0;
        while (there[at] == contents[walk.done + at])
            at++;
        *found = there[at];
        return walk.done + at;
    }
    return -1;
}

/* A face of a large array has far more gaps than data. Filling them would take longer than all else. Returns
 * whether the blocks follow each other in memory. */
static bool allocate(Buffer *buffer) {
    int64_t low = 0, high = 0, data = 0;
    bool ordered = true;
    for (const Block *block = buffer->blocks; block < buffer->blocks + buffer->count; block++) {
        const TypeMap *type = block->type;
        if (block_bytes(block) == 0)
            continue;
        const int64_t reach = (block->count - 1) * type->extent;
        const int64_t first = block->offset + type->low + (reach < 0 ? reach : 0),
                      end = block->offset + type->high + (reach > 0 ? reach : 0);
        ordered &= !type->unordered && (data == 0 || first >= high) &&
                   (block->count == 1 || type->extent >= type->high - type->low);
        low = data == 0 || first < low ? first : low;
        high = data == 0 || end > high ? end : high;
        data += block_bytes(block);
    }
    low -= (low % MARGIN + MARGIN) % MARGIN; /* so that the origin is aligned */
    buffer->bytes = high - low + 2 * (int64_t)MARGIN;
    buffer->memory = own_workspace(buffer->bytes, 1);
    buffer->origin = buffer->memory + MARGIN - low;
    buffer->guarded = buffer->bytes <= 16 * data + (64 << 10);
    return ordered;
}

bool buffer_prepare(Buffer *buffer) {
    const bool ordered = buffer->memory || allocate(buffer);
    const Block *const end = buffer->blocks + buffer->count;
    if (buffer->guarded)
        memset(buffer->memory, UNTOUCHED, (size_t)buffer->bytes);
    for (const Block *block = buffer->blocks; block < end && !buffer->guarded; block++)
        wipe(buffer, block, block_bytes(block));
    for (const Block *block = buffer->blocks; block < end; block++)
        for (Walk walk = {block, block->given ? block_bytes(block) : 0}; next_piece(&walk);)
            memcpy(buffer->origin + walk.offset, block->given + walk.done, (size_t)walk.bytes);
    uint8_t found;
    for (const Block *block = buffer->blocks; block < end && !ordered; block++)
        if (block->given && first_difference(buffer, block, block->given, block_bytes(block), &found) >= 0)
            return false;
    return true;
}

static void describe_difference(const Block *block, int64_t at, uint8_t found, Text *fault) {
    if (block->expected == block->given)
        text_add(fault, "it changed the data that it was to send");
    else if (block->peer >= 0)
        text_add(fault, "the data from rank %lld is wrong", (long long)block->peer);
    else
        text_add(fault, "its result is wrong");
    text_add(fault, ": byte %lld of %lld is 0x%02x, and must be 0x%02x", (long long)at,
             (long long)block->expected_bytes, found, block->expected[at]);
}

bool buffer_verify(Buffer *buffer, Text *fault) {
    const Block *const end = buffer->blocks + buffer->count;
    uint8_t found = 0;
    for (const Block *block = buffer->blocks; block < end; block++) {
        const int64_t at = block->expected
                               ? first_difference(buffer, block, block->expected, block->expected_bytes, &found)
                               : -1;
        if (at >= 0) {
            describe_difference(block, at, found, fault);
            return false;
        }
    }
    if (!buffer->guarded)
        return true;
    for (const Block *block = buffer->blocks; block < end; block++)
        wipe(buffer, block, block->expected ? block->expected_bytes : block_bytes(block));
    if (buffer->memory[0] == UNTOUCHED &&
        memcmp(buffer->memory, buffer->memory + 1, (size_t)buffer->bytes - 1) == 0)
        return true;
    const uint8_t *changed = buffer->memory;
    while (*changed == UNTOUCHED)
        changed++;
    text_add(fault, "it wrote outside its data, at byte %td of the buffer", changed - buffer->origin);
    return false;
}

void block_forget(Block *block) {
    if (block->expected != block->given)
        own_free(block->expected);
    own_free(block->given);
    block->given = block->expected = nullptr;
}

void buffer_free(Buffer *buffer) {
    for (Block *block = buffer->blocks; block < buffer->blocks + buffer->count; block++) {
        block_forget(block);
        typemap_release(block->type);
    }
    free(buffer->blocks);
    own_free(buffer->memory);
    *buffer = (Buffer){};
}
