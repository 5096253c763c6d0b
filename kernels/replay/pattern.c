#include "kernels/replay/pattern.h"

/* The first that fits decides. */
Pattern pattern_of(const Call *call) {
    static const struct {
        const char *word;
        Pattern pattern;
    } words[] = {{"bcast", PATTERN_BCAST},
                 {"allgather", PATTERN_ALLGATHER},
                 {"reduce_scatter", PATTERN_REDUCE_SCATTER},
                 {"gather", PATTERN_GATHER},
                 {"scatter", PATTERN_SCATTER},
                 {"alltoall", PATTERN_ALLTOALL},
                 {"allreduce", PATTERN_ALLREDUCE},
                 {"reduce", PATTERN_REDUCE},
                 {"exscan", PATTERN_EXSCAN},
                 {"scan", PATTERN_SCAN}};
    if (call->signature->role != ROLE_COLLECTIVE || call->signature->arguments[0].kind != ARG_BUFFER)
        return PATTERN_NONE;
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        if (strcasestr(call->name, words[i].word))
            return words[i].pattern;
    return PATTERN_NONE;
}

bool pattern_has_neighbours(const Call *call) {
    return strstr(call->name, "eighbor") != nullptr;
}

bool pattern_is_in_place(const Call *call) {
    return call_integer(call, "sendbuf", 0) == BUFFER_IN_PLACE ||
           call_integer(call, "recvbuf", 0) == BUFFER_IN_PLACE;
}

/* A side's arguments follow its buffer. A call with one set of them has it for both. */
Side pattern_side(const Call *call, bool sends) {
    const Signature *signature = call->signature;
    const int second = signature_find(signature, "recvbuf");
    Side side = {.displacements_at = -1};
    for (int i = sends || second < 0 ? 1 : second + 1; i < signature->count && !side.types.items; i++) {
        const Argument *argument = &signature->arguments[i];
        if (strstr(argument->name, "displs")) {
            side.displacements = call->values[i];
            side.displacements_at = i;
        } else if (strstr(argument->name, "count")) {
            side.counts = call->values[i];
            side.count_each = argument->kind == ARG_COUNTS;
        } else if (strstr(argument->name, "type")) {
            side.types = call->values[i];
            side.type_each = argument->kind == ARG_DATATYPES;
            break;
        }
    }
    return side;
}
