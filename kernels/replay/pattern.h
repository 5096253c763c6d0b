/* Who sends what to whom in a collective, from one member's arguments. Needs no MPI. */
#ifndef MINISCF_PATTERN_H
#define MINISCF_PATTERN_H

#include "diag/calls/call.h"

typedef enum {
    PATTERN_NONE, /* it moves no data */
    PATTERN_BCAST,
    PATTERN_GATHER,
    PATTERN_SCATTER,
    PATTERN_ALLGATHER,
    PATTERN_ALLTOALL,
    PATTERN_REDUCE, /* and all that follow reduce too */
    PATTERN_ALLREDUCE,
    PATTERN_SCAN,
    PATTERN_EXSCAN,
    PATTERN_REDUCE_SCATTER
} Pattern;

Pattern pattern_of(const Call *call);
bool pattern_has_neighbours(const Call *call);
bool pattern_is_in_place(const Call *call);

/* One side of a call, with the arguments that say what each peer has. */
typedef struct {
    Value counts, displacements, types;
    bool count_each, type_each;
    int displacements_at; /* among the call's arguments, or -1 */
} Side;

/* With MPI_IN_PLACE, the side that has no buffer is empty. */
Side pattern_side(const Call *call, bool sends);

/* What is missing counts as nothing. */
static inline int64_t side_count(const Side *side, int64_t peer) {
    const int64_t at = side->count_each ? peer : 0;
    return at < side->counts.count ? side->counts.items[at] : 0;
}

static inline int64_t side_type(const Side *side, int64_t peer) {
    const int64_t at = side->type_each ? peer : 0;
    return at < side->types.count ? side->types.items[at] : LOGGED_NULL;
}

#endif
