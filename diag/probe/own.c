/* miniscf's own allocations, counted so that the libraries' memory can be told from ours. */
#include "diag/probe/memory.h"
#include "diag/probe/probe.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct OwnBlock {
    struct OwnBlock *next, *previous;
    char *data;
    int64_t bytes;
    bool workspace;
} OwnBlock;

/* Data starts on a cache line, so that results and speed do not depend on where malloc put it. */
enum { OWN_ALIGNMENT = 64, OWN_OVERHEAD = sizeof(OwnBlock) + sizeof(OwnBlock *) + OWN_ALIGNMENT };

static OwnBlock own_blocks = {.next = &own_blocks, .previous = &own_blocks};

static void *own_allocate(int64_t count, size_t size, bool workspace) {
    int64_t bytes = 0;
    OwnBlock *block = nullptr;
    if (count >= 0 && !ckd_mul(&bytes, count, size))
        block = malloc((size_t)bytes + OWN_OVERHEAD);
    if (!block)
        phase_fatal("memory-limit", "malloc refused %.1f MiB on top of miniscf's %.1f MiB",
                    (double)count * (double)size / 1048576, (double)probe.own_bytes / 1048576);
    char *data = (char *)block + OWN_OVERHEAD;
    data -= (uintptr_t)data % OWN_ALIGNMENT;
    ((OwnBlock **)data)[-1] = block;
    *block = (OwnBlock){own_blocks.next, &own_blocks, data, bytes, workspace};
    block->next->previous = own_blocks.next = block;
    probe.own_bytes += bytes;
    phase_note_own();
    return data;
}

void *own_array(int64_t count, size_t size) {
    return memset(own_allocate(count, size, false), 0, (size_t)count * size);
}

void *own_workspace(int64_t count, size_t size) {
    return own_allocate(count, size, true);
}

void own_free(void *memory) {
    if (!memory)
        return;
    const RankHead *head = &probe.log->head;
    if (probe.at_steady_state && head->step > 0 && probe.own_bytes == head->own_peak_bytes)
        probe.at_steady_state();
    OwnBlock *block = ((OwnBlock **)memory)[-1];
    block->previous->next = block->next;
    block->next->previous = block->previous;
    probe.own_bytes -= block->bytes;
    free(block);
}

void own_resident(int64_t *arrays, int64_t *workspace) {
    *arrays = *workspace = 0;
    for (const OwnBlock *block = own_blocks.next; block != &own_blocks; block = block->next)
        *(block->workspace ? workspace : arrays) += memory_resident_part(block->data, block->bytes);
}
