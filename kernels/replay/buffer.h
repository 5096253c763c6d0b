/* The memory that a replayed MPI call reads or writes, with what it must hold before and after. */
#ifndef MINISCF_BUFFER_H
#define MINISCF_BUFFER_H

#include "kernels/replay/typemap.h"

/* `count` items of a type, at an offset. Contents are packed, come from own_workspace, and belong to the block.
 * They may be one and the same. */
typedef struct {
    TypeMap *type;
    int64_t count, offset;
    int64_t peer;      /* whose data it is to hold, or -1 */
    uint8_t *given;    /* or NULL */
    uint8_t *expected; /* or NULL where the answer is not defined */
    int64_t expected_bytes;
} Block;

/* Start it as {}. */
typedef struct {
    Block *blocks;
    size_t count, room;
    uint8_t *memory, *origin; /* the origin is what MPI gets */
    int64_t bytes;
    bool guarded; /* bytes outside the blocks must stay as they are */
} Buffer;

/* New contents that depend on the key and the position. */
uint8_t *contents_of(uint64_t key, int64_t bytes);

static inline int64_t block_bytes(const Block *block) {
    return block->count * block->type->size;
}

/* The pointer is valid until the next block is added. */
Block *buffer_add(Buffer *buffer, TypeMap *type, int64_t count, int64_t offset);
void block_expect(Block *block, uint8_t *contents, int64_t bytes);

/* Allocates the memory if there is none, and fills it. False if given blocks overlap, and so spoil each other.
 */
bool buffer_prepare(Buffer *buffer);

/* Whether all is as expected; if not, `fault` says what, to follow "but". It spoils the contents. */
bool buffer_verify(Buffer *buffer, Text *fault);

void block_forget(Block *block);
void buffer_free(Buffer *buffer);

#endif
