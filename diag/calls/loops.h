/* Rolls a sequence into nested loops. Start it as {}, and push the sequence. */
#ifndef MINISCF_LOOPS_H
#define MINISCF_LOOPS_H

#include "diag/base/index.h"

/* One item of the sequence if `repeats` is 0, else a loop whose body has that number. */
typedef struct {
    uint64_t item, repeats;
} Rolled;

typedef struct {
    Rolled *rolled;
    size_t count;
    Index bodies; /* each an array of Rolled */

    struct Link *links;
    size_t *due, *latest;
    uint64_t *powers;
    size_t room, link_room, due_room, power_room;
} Loops;

void loops_push(Loops *loops, uint64_t item);
void loops_free(Loops *loops);

static inline const Rolled *loops_body(const Loops *loops, const Rolled *loop, size_t *length) {
    *length = loops->bodies.keys[loop->item].length / sizeof(Rolled);
    return index_key(&loops->bodies, (uint32_t)loop->item);
}

#endif
