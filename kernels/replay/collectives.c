/* The buffers of a collective. Each block holds bytes that depend on the collective's turn, its sender and,
 * where each gets its own, its receiver. */
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/random.h"
#include "kernels/replay/pattern.h"
#include "kernels/replay/player.h"

enum { EVERYONE = -7 };

typedef struct {
    const Player *player;
    Action *action;
    uint64_t key;
    int rank;
    bool is_root, is_member; /* a member gives to the root, or gets from it */
    bool in_place;
} Collective;

/* The ranks that a side's blocks belong to: all peers in order, unless there is a list. */
typedef struct {
    int count;
    int *list;
} Partners;

static TypeMap *type_of(const Collective *c, const Side *side, int64_t peer) {
    return player_slot(c->player, HANDLE_TYPE, side_type(side, peer))->type;
}

/* The block of the `index`th partner. Only a call with a type for each counts displacements in bytes. */
static Block *add_block(const Collective *c, Buffer *buffer, const Side *side, int64_t index) {
    TypeMap *type = type_of(c, side, index);
    const int64_t count = side_count(side, index);
    const int64_t displacement = side->displacements_at < 0          ? index * count
                                 : index < side->displacements.count ? side->displacements.items[index]
                                                                     : 0;
    return buffer_add(buffer, type, count, displacement * (side->type_each ? 1 : type->extent));
}

static uint8_t *contents_between(const Collective *c, const Block *block, int64_t from, int64_t to) {
    return contents_of(random_mix(c->key + (uint64_t)from) + (uint64_t)to, block_bytes(block));
}

static void give(const Collective *c, Block *block, int64_t to) {
    block->given = contents_between(c, block, c->rank, to);
    block_expect(block, block->given, block_bytes(block));
}

/* Nothing comes from MPI_PROC_NULL. */
static void expect(const Collective *c, Block *block, int64_t from, int64_t to) {
    block->peer = from;
    block_expect(block, contents_between(c, block, from, to), from < 0 ? 0 : block_bytes(block));
}

static Partners neighbours(MPI_Comm comm, int rank, bool sends) {
    int topology, in = 0, out = 0, weighted;
    MUST(MPI_Topo_test(comm, &topology));
    if (topology == MPI_CART)
        MUST(MPI_Cartdim_get(comm, &in));
    else if (topology == MPI_GRAPH)
        MUST(MPI_Graph_neighbors_count(comm, rank, &in));
    else if (topology == MPI_DIST_GRAPH)
        MUST(MPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted));
    int *list = text_calloc(2 * ((size_t)in + (size_t)out) + 1, sizeof *list), *weights = list + in + out;
    for (int *pair = list, dimension = 0; topology == MPI_CART && dimension < in; dimension++, pair += 2)
        MUST(MPI_Cart_shift(comm, dimension, 1, pair, pair + 1));
    if (topology == MPI_GRAPH)
        MUST(MPI_Graph_neighbors(comm, rank, in, list));
    if (topology != MPI_DIST_GRAPH)
        return (Partners){topology == MPI_CART ? 2 * in : in, list};
    MUST(MPI_Dist_graph_neighbors(comm, in, sends ? list + out : list, weights, out, sends ? list : list + in,
                                  weights));
    return (Partners){sends ? out : in, list};
}

static Partners partners_of(const Collective *c, bool sends) {
    const Call *call = c->action->call;
    if (!pattern_has_neighbours(call))
        return (Partners){c->action->peers->remote_size};
    return neighbours(player_slot(c->player, HANDLE_COMM, call_integer(call, "comm", 0))->handle, c->rank,
                      sends);
}

/* A program may send one array to several ranks. Here each needs bytes of its own, so the blocks are moved
 * apart. */
static void separate(const Collective *c, const Side *side) {
    Buffer *buffer = &c->action->sent;
    if (side->displacements_at < 0 || buffer_prepare(buffer))
        return;
    void *displacements = c->action->arrays[side->displacements_at];
    const bool wide = c->action->call->signature->arguments[side->displacements_at].kind == ARG_ADDRESSES;
    int64_t next = 0;
    for (size_t i = 0; i < buffer->count; i++) {
        Block *block = &buffer->blocks[i];
        const int64_t unit = side->type_each ? 1 : block->type->extent;
        if (unit <= 0)
            return;
        if (wide)
            ((MPI_Aint *)displacements)[i] = next / unit;
        else
            ((int *)displacements)[i] = (int)(next / unit);
        block->offset = next;
        next += (block->count * block->type->extent + block->type->high + 8 * unit) / (8 * unit) * 8 * unit;
    }
    own_free(buffer->memory);
    buffer->memory = nullptr;
}

static void give_to_each(const Collective *c) {
    const Side side = pattern_side(c->action->call, true);
    const Partners partners = partners_of(c, true);
    for (int i = 0; i < partners.count; i++)
        give(c, add_block(c, &c->action->sent, &side, i), partners.list ? partners.list[i] : i);
    free(partners.list);
    separate(c, &side);
}

/* In place, a rank's own block is there already; in an all-to-all, what it sends lies where the answers go. */
static void expect_from_each(const Collective *c, int64_t to) {
    const Side side = pattern_side(c->action->call, false);
    const Partners partners = partners_of(c, false);
    for (int i = 0; i < partners.count; i++) {
        Block *block = add_block(c, &c->action->received, &side, i);
        expect(c, block, partners.list ? partners.list[i] : i, to);
        if (c->in_place && (to != EVERYONE || i == c->rank))
            block->given = contents_between(c, block, c->rank, to == EVERYONE ? EVERYONE : i);
    }
    free(partners.list);
}

static Block *own_block(const Collective *c, bool sends) {
    const Side side = pattern_side(c->action->call, sends);
    return add_block(c, sends ? &c->action->sent : &c->action->received, &side, 0);
}

static void describe_move(const Collective *c, Pattern pattern, int64_t root) {
    const bool has_own = c->is_member && !c->in_place;
    if (pattern == PATTERN_BCAST && c->is_root)
        give(c, own_block(c, true), EVERYONE);
    else if (pattern == PATTERN_BCAST && c->is_member)
        expect(c, own_block(c, false), root, EVERYONE);
    if ((pattern == PATTERN_GATHER || pattern == PATTERN_ALLGATHER) && has_own)
        give(c, own_block(c, true), EVERYONE);
    if ((pattern == PATTERN_GATHER && c->is_root) || pattern == PATTERN_ALLGATHER)
        expect_from_each(c, EVERYONE);
    if ((pattern == PATTERN_SCATTER && c->is_root) || (pattern == PATTERN_ALLTOALL && !c->in_place))
        give_to_each(c);
    if (pattern == PATTERN_SCATTER && has_own)
        expect(c, own_block(c, false), root, c->rank);
    if (pattern == PATTERN_ALLTOALL)
        expect_from_each(c, c->rank);
}

/* Across an intercommunicator each group gets what the other gives. */
static void describe_reduction(const Collective *c, Pattern pattern) {
    Action *action = c->action;
    const Peers *peers = action->peers;
    const Side side = pattern_side(action->call, false);
    TypeMap *type = type_of(c, &side, 0);
    Reduction reduction = {player_slot(c->player, HANDLE_OP, call_integer(action->call, "op", 0))->op,
                           element_of(type->element), c->key, peers->size};
    int64_t all = 0, before = 0, mine = side_count(&side, pattern == PATTERN_REDUCE_SCATTER ? c->rank : 0);
    for (int i = 0; i < (pattern == PATTERN_REDUCE_SCATTER ? peers->size : 1); i++) {
        before += pattern == PATTERN_REDUCE_SCATTER && i < c->rank ? side_count(&side, i) : 0;
        all += side_count(&side, i);
    }
    action->checked = reduction_is_checked(&reduction);
    if (c->is_member) {
        Block *block = buffer_add(c->in_place ? &action->received : &action->sent, type, all, 0);
        block->given = reduction_contents(&reduction, c->rank, c->rank + 1, 0, block_bytes(block));
        if (!c->in_place)
            block_expect(block, block->given, block_bytes(block));
    }
    if (pattern == PATTERN_REDUCE && !c->is_root)
        return;
    reduction.ranks = peers->remote_size;
    const int64_t end = pattern == PATTERN_SCAN     ? c->rank + 1
                        : pattern == PATTERN_EXSCAN ? c->rank
                                                    : reduction.ranks;
    Block *block = buffer_add(&action->received, type, mine, 0);
    if (end > 0 && action->checked)
        block_expect(block, reduction_contents(&reduction, 0, end, before * type->size, block_bytes(block)),
                     block_bytes(block));
}

void collective_describe(const Player *player, Action *action) {
    const Call *call = action->call;
    const Pattern pattern = pattern_of(call);
    Peers *peers = action->peers;
    const int64_t root = call_integer(call, "root", -1);
    const Collective c = {player,
                          action,
                          random_mix(++peers->collectives),
                          peers->rank,
                          .is_root = peers->inter ? root == LOGGED_ROOT : root == peers->rank,
                          .is_member = root != LOGGED_ROOT && root != LOGGED_PROC_NULL,
                          .in_place = pattern_is_in_place(call)};
    action->checked = true;
    if (pattern >= PATTERN_REDUCE)
        describe_reduction(&c, pattern);
    else
        describe_move(&c, pattern, root);
}

/* MPI gives an operator only the datatype's handle, and that may have been freed meanwhile. So the datatype is
 * looked for among the requests too. */
static const Player *operating;

static const TypeMap *find_type(AnyHandle handle) {
    for (int64_t number = LOGGED_UNKNOWN + 1; number <= (int64_t)operating->list->handles[HANDLE_TYPE].count;
         number++) {
        const Slot *slot = player_slot(operating, HANDLE_TYPE, number);
        if (slot->present && slot->handle == handle)
            return slot->type;
    }
    for (size_t number = 1; number <= operating->list->handles[HANDLE_REQUEST].count; number++) {
        const Action *action = player_slot(operating, HANDLE_REQUEST, (int64_t)number)->pending;
        const int at = action ? signature_find(action->call->signature, "datatype") : -1;
        if (at >= 0 && (AnyHandle)(intptr_t)action->words[at] == handle) // NOLINT(performance-no-int-to-ptr)
            return (action->sent.count ? action->sent : action->received).blocks->type;
    }
    phase_fatal(LIBRARY_ERROR, "MPI called an operator with a datatype that it had not been given");
}

static void operate(Operator op, const uint8_t *in, uint8_t *in_out, int count, MPI_Datatype handle) {
    const TypeMap *type = find_type((AnyHandle)handle);
    for (int64_t item = 0; item < count; item++)
        for (const Segment *segment = type->segments; segment < type->segments + type->count; segment++)
            for (int64_t at = item * type->extent + segment->offset, end = at + segment->bytes; at < end; at++)
                in_out[at] = reduction_own(op, in[at], in_out[at]);
}

static void operate_commuting(void *in, void *in_out, int *count, MPI_Datatype *type) {
    operate(OP_OWN_COMMUTING, in, in_out, *count, *type);
}

static void operate_in_order(void *in, void *in_out, int *count, MPI_Datatype *type) {
    operate(OP_OWN_ORDERED, in, in_out, *count, *type);
}

MPI_User_function *collective_own_operator(const Player *player, bool commutes) {
    operating = player;
    return commutes ? operate_commuting : operate_in_order;
}
