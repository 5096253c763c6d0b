/* The arguments of one call, for fewer ranks or smaller sizes. */
#include "kernels/list/rewrite.h"
#include "kernels/replay/pattern.h"

#include <math.h>

static int64_t *integer_named(const Call *call, const char *name) {
    return call_value(call, name).items;
}

/* Its place among those that stay, or -1. */
static int64_t new_rank(const Numbers *ranks, int64_t old) {
    for (size_t i = 0; i < ranks->count; i++)
        if (ranks->items[i] == old)
            return (int64_t)i;
    return -1;
}

static void fit_grid(const Rewrite *rewrite, Call *call) {
    const int64_t ranks = (int64_t)rewrite->ranks.count;
    int64_t *rows = integer_named(call, "nprow"), *cols = integer_named(call, "npcol");
    if (*rows * *cols <= ranks)
        return;
    *rows = rewrite->grid_rows ? rewrite->grid_rows : 1;
    *cols = ranks / *rows;
    const int map = signature_find_kind(call->signature, ARG_GRID_MAP);
    if (map < 0)
        return;
    *integer_named(call, "ldumap") = *rows;
    call->values[map].count = ranks;
    for (int64_t i = 0; i < ranks; i++)
        call->values[map].items[i] = i;
}

static void drop_ranks(const Rewrite *rewrite, int64_t old_ranks, Call *call) {
    const Numbers *ranks = &rewrite->ranks;
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        Value *value = &call->values[i];
        if (argument->kind == ARG_CONSTANT && argument->detail == FAMILY_RANK && value->count &&
            value->items[0] >= 0) {
            const int64_t rank = new_rank(ranks, value->items[0]);
            value->items[0] = rank >= 0                                  ? rank
                              : call->signature->role == ROLE_COLLECTIVE ? 0
                                                                         : LOGGED_PROC_NULL;
        }
        if (argument_is_array(argument) && value->count == old_ranks &&
            (argument->detail == LENGTH_PEERS || argument->detail == LENGTH_GROUP)) {
            for (size_t k = 0; k < ranks->count; k++)
                value->items[k] = value->items[ranks->items[k]];
            value->count = (int64_t)ranks->count;
        }
    }
    if (call->signature->role == ROLE_GRID)
        fit_grid(rewrite, call);
}

static void close_gaps(const Call *call, bool sends) {
    const Side side = pattern_side(call, sends);
    for (int64_t i = 0, next = 0; !side.type_each && i < side.displacements.count; i++) {
        side.displacements.items[i] = next;
        next += side_count(&side, i);
    }
}

bool rewrite_is_size(const Call *call, const Argument *argument) {
    if (!call->signature->is_mpi)
        return argument->kind == ARG_INTEGER && in_word_list("m n k nrhs il iu ilo ihi na nev", argument->name);
    return (argument->kind == ARG_COUNT || argument->kind == ARG_COUNTS) && strstr(argument->name, "count") &&
           !starts_with(call->name, "MPI_Type_");
}

static void limit_sizes(int64_t most, const Call *call) {
    for (int i = 0; i < call->signature->count; i++)
        for (int64_t k = 0; rewrite_is_size(call, &call->signature->arguments[i]) && k < call->values[i].count;
             k++)
            if (call->values[i].items[k] > most)
                call->values[i].items[k] = most;
    if (pattern_of(call) != PATTERN_NONE) {
        close_gaps(call, true);
        close_gaps(call, false);
    }
}

/* A vector that is a row is told by its matrix's height, which must then stay. */
static void change_matrix(const Rewrite *rewrite, const Call *call, int64_t *matrix) {
    if (rewrite->plain_matrices) {
        matrix[MATRIX_I] = matrix[MATRIX_J] = 1;
        matrix[MATRIX_RSRC] = matrix[MATRIX_CSRC] = matrix[MATRIX_PADDING] = 0;
    }
    if ((rewrite->plain_matrices || rewrite->most_size) && call_integer(call, "incx", 1) == 1 &&
        call_integer(call, "incy", 1) == 1)
        matrix[MATRIX_M] = matrix[MATRIX_N] = -1;
    for (int i = MATRIX_MB; i <= MATRIX_NB && rewrite->block_factor > 0; i++)
        matrix[i] = (int64_t)ceil((double)matrix[i] * rewrite->block_factor);
}

void rewrite_call(const Rewrite *rewrite, int64_t old_ranks, Call *call) {
    if (rewrite->ranks.count)
        drop_ranks(rewrite, old_ranks, call);
    if (rewrite->most_size)
        limit_sizes(rewrite->most_size, call);
    if (rewrite->generated)
        call->files = nullptr;
    if (rewrite->on_world && call->signature->role == ROLE_GRID)
        call->values[0].items[MADE_PARENT] = LOGGED_WORLD;
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        int64_t *items = call->values[i].items;
        if (!items)
            continue;
        if (argument->kind == ARG_MATRIX)
            change_matrix(rewrite, call, items);
        if (argument->kind == ARG_WORKSPACE_SIZE && (items[0] == SIZE_QUERIED || rewrite->queried))
            items[0] = SIZE_UNSTATED;
        if (argument->kind == ARG_RESULT && items[0] > 0)
            items[0] = 0;
        if (argument->kind == ARG_HANDLE && argument->detail == HANDLE_COMM && rewrite->on_world)
            items[0] = LOGGED_WORLD;
        if (streq(argument->name, "nblk") && rewrite->block_factor > 0)
            items[0] = (int64_t)ceil((double)items[0] * rewrite->block_factor);
    }
}
