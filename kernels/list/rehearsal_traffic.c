/* The rehearsal's messages and collectives. */
#include "kernels/failure.h"
#include "kernels/list/rehearsal.h"
#include "kernels/replay/pattern.h"
#include "kernels/replay/reduction.h"

/* MPI libraries take a message of this size without waiting for its receive, though none promises to. */
enum { BUFFERED_BYTES = 64 << 10 };
enum { SENDS, RECEIVES };
static const double MOST_BYTES = 0x1p42;

/* The first communicator or window. A redistribution's own grid comes after its matrices'. */
Name *traffic_scope(const Actor *actor, const Call *call) {
    Name *scope =
        call->signature->role == ROLE_GRID ? actor_name(actor, HANDLE_COMM, call_grid_parent(call)) : nullptr;
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const Value value = call->values[i];
        const bool is_handle =
            (argument->kind == ARG_HANDLE || argument->kind == ARG_FREED_HANDLE) && value.count;
        if (argument->kind == ARG_MATRIX && value.count && !scope)
            scope = actor_name(actor, HANDLE_GRID, value.items[MATRIX_GRID]);
        else if (is_handle &&
                 (argument->detail == HANDLE_GRID ||
                  (!scope && (argument->detail == HANDLE_COMM || argument->detail == HANDLE_WINDOW))))
            scope = actor_name(actor, argument->detail, value.items[0]);
    }
    return scope && scope->group != GROUP_UNKNOWN ? scope : nullptr;
}

static int64_t bytes_of(const Actor *actor, int64_t count, int64_t type) {
    const double bytes = (double)count * (double)actor_name(actor, HANDLE_TYPE, type)->size;
    return (int64_t)(bytes < MOST_BYTES ? bytes : MOST_BYTES);
}

static int check_ranks(const Stage *stage, const ListLine *line, int64_t size) {
    const Call *call = list_call(stage->list, line);
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const Value value = call->values[i];
        const bool is_rank = argument->kind == ARG_CONSTANT && argument->detail == FAMILY_RANK && value.count &&
                             !streq(argument->name, "remote_leader");
        if (is_rank && (value.items[0] >= size || (value.items[0] < 0 && (value.items[0] != LOGGED_PROC_NULL ||
                                                                          streq(argument->name, "root")))))
            return STAGE_FAIL(stage, line, "%s is not among the %s of its communicator", argument->name,
                              text_count((double)size, "rank").s);
        const bool is_array = argument->kind == ARG_COUNTS || argument->kind == ARG_DATATYPES;
        if (is_array && value.items && (argument->detail == LENGTH_PEERS || argument->detail == LENGTH_GROUP) &&
            value.count != size)
            return STAGE_FAIL(stage, line, "%s has %lld entries, for %s", argument->name,
                              (long long)value.count, text_count((double)size, "rank").s);
    }
    return 0;
}

static int offer_message(Stage *stage, const Name *scope, Offer offer, int64_t peer, int64_t tag, int side,
                         Await *await) {
    if (peer < 0)
        return 0;
    const int64_t name[] = {scope->context, side == SENDS ? scope->rank : peer,
                            side == SENDS ? peer : scope->rank, tag};
    const uint32_t number = index_add(&stage->channel_names, name, sizeof name);
    RESERVE(stage->channels, stage->channel_room, (size_t)number + 1);
    Channel *channel = &stage->channels[number];
    const char *routine = list_call(stage->list, offer.line)->name;
    *await = (Await){side == SENDS ? AWAITS_RECEIVE : AWAITS_SEND, number, ++channel->offered[side],
                     side == SENDS && (strcasestr(routine, "bsend") ||
                                       (offer.bytes <= BUFFERED_BYTES && !strcasestr(routine, "ssend")))};
    if (await->turn > channel->offered[!side]) {
        RESERVE(channel->waiting, channel->room, channel->count + 1);
        channel->waiting[channel->count++] = offer;
        return 0;
    }
    const Offer other = channel->waiting[channel->head++], *sent = side == SENDS ? &offer : &other,
                *taken = side == SENDS ? &other : &offer;
    if (channel->head == channel->count)
        channel->head = channel->count = 0;
    tie_message(stage, sent, taken);
    if (sent->bytes > taken->bytes)
        return STAGE_FAIL(stage, taken->line,
                          "rank %lld has room for %lld bytes, and the send on line %lld brings %lld",
                          (long long)taken->rank, (long long)taken->bytes, (long long)sent->line->number,
                          (long long)sent->bytes);
    return 0;
}

void traffic_withdraw(Stage *stage, const Await *await) {
    Channel *channel = &stage->channels[await->where];
    if (await->kind == AWAITS_SEND && channel->offered[SENDS] < await->turn) {
        channel->offered[RECEIVES]--;
        channel->count--;
    }
}

/* A probe that takes a message has room for any. */
static int offer_side(Stage *stage, const Actor *actor, const Name *scope, const ListLine *line, int side,
                      Await *await) {
    static const char *const names[2][4] = {{"sendcount", "sendtype", "dest", "sendtag"},
                                            {"recvcount", "recvtype", "source", "recvtag"}};
    const Call *call = list_call(stage->list, line);
    const int64_t count = call_integer(call, "count", -1) >= 0 ? call_integer(call, "count", 0)
                                                               : call_integer(call, names[side][0], -1);
    const Offer offer = {
        line, actor->rank,
        count < 0
            ? INT64_MAX
            : bytes_of(actor, count, call_integer(call, names[side][1], call_integer(call, "datatype", 0)))};
    return offer_message(stage, scope, offer, call_integer(call, names[side][2], -1),
                         call_integer(call, names[side][3], call_integer(call, "tag", 0)), side, await);
}

/* What a member sends to each, and expects from each. In place, it sends what it would receive from itself; in
 * an all-to-all, from the other. */
static int64_t *bytes_by_peer(const Actor *actor, const Call *call, int64_t rank, int64_t size) {
    const Pattern pattern = pattern_of(call);
    if (pattern == PATTERN_NONE || pattern_has_neighbours(call))
        return nullptr;
    const Side sent = pattern_side(call, true), taken = pattern_side(call, false);
    const int64_t root = call_integer(call, "root", -1);
    const bool to_root = pattern == PATTERN_GATHER, from_root = pattern == PATTERN_SCATTER;
    int64_t *bytes = text_calloc(2 * (size_t)size, sizeof *bytes);
    for (int64_t peer = 0; peer < size; peer++) {
        const bool borrowed = pattern_is_in_place(call) && !from_root;
        const Side *side = borrowed || pattern >= PATTERN_REDUCE ? &taken : &sent;
        const int64_t block = borrowed && (to_root || pattern == PATTERN_ALLGATHER) ? rank : peer;
        if ((!to_root || peer == root) && (!from_root || rank == root))
            bytes[peer] = bytes_of(actor, side_count(side, block), side_type(side, block));
        if ((!to_root || rank == root) && (!from_root || peer == root))
            bytes[size + peer] =
                bytes_of(actor, side_count(&taken, pattern == PATTERN_REDUCE_SCATTER ? rank : peer),
                         side_type(&taken, peer));
    }
    if (pattern_is_in_place(call) && from_root)
        bytes[size + rank] = bytes[rank];
    return bytes;
}

/* Predefined operators and the plain integers and letters of a library's routine must be the same on all. */
static const char *differing_argument(const Call *a, const Call *b) {
    for (int i = 0; i < a->signature->count; i++) {
        const Argument *argument = &a->signature->arguments[i];
        const bool shared =
            a->signature->is_mpi
                ? streq(argument->name, "root") || (streq(argument->name, "op") && a->values[i].items[0] < 0)
                : a->signature->role != ROLE_GRID &&
                      in_word_list("m n k nrhs side trans transa transb uplo jobz", argument->name) &&
                      argument->kind != ARG_RESULT;
        if (shared && a->values[i].items[0] != b->values[i].items[0])
            return argument->name;
    }
    return nullptr;
}

static int compare_entries(const Stage *stage, const Entry *entries, const int64_t *members, int64_t size) {
    const Call *first = list_call(stage->list, entries->line);
    for (int64_t i = 0; i < size; i++) {
        const Call *call = list_call(stage->list, entries[i].line);
        tie_lines(stage, entries->line, entries[i].line);
        const char *argument =
            streq(call->name, first->name) && call != first ? differing_argument(first, call) : nullptr;
        if (!streq(call->name, first->name) || argument)
            return STAGE_FAIL(
                stage, entries[i].line, "rank %lld calls %s%s%s where rank %lld calls %s, on line %lld",
                (long long)members[i], call->name, argument ? " with another " : "", argument ? argument : "",
                (long long)members[0], first->name, (long long)entries->line->number);
    }
    for (int64_t from = 0; from < size && entries->bytes; from++)
        for (int64_t to = 0; to < size; to++)
            if (entries[from].bytes[to] != entries[to].bytes[size + from])
                return STAGE_FAIL(
                    stage, entries[to].line,
                    "in %s, rank %lld expects %lld bytes from rank %lld, which gives %lld on line %lld",
                    first->name, (long long)members[to], (long long)entries[to].bytes[size + from],
                    (long long)members[from], (long long)entries[from].bytes[to],
                    (long long)entries[from].line->number);
    return 0;
}

/* Members enter in order, so collectives become complete in order too. */
int traffic_meet(Stage *stage, Name *scope, Entry entry, Await *await) {
    Context *context = &stage->contexts[scope->context];
    int64_t size;
    const int64_t *members = group_members(stage, context->group, &size);
    *await = (Await){AWAITS_ALL, scope->context, ++scope->collectives};
    const size_t row = (size_t)(await->turn - context->completed), width = (size_t)size;
    context->open = row > context->open ? row : context->open;
    RESERVE(context->entries, context->room, row * width);
    Entry *entries = context->entries;
    entries[(row - 1) * width + (size_t)scope->rank] = entry;
    for (size_t i = width; i > 0; i--)
        if (!entries[i - 1].line)
            return 0;
    context->completed++;
    const size_t rest = --context->open * width;
    const int status =
        entries->line->kind == LINE_CALL && (compare_entries(stage, entries, members, size) ||
                                             names_make_communicators(stage, await->where, entries));
    for (size_t i = 0; i < width; i++)
        free(entries[i].bytes);
    memmove(entries, entries + width, rest * sizeof *entries);
    memset(entries + rest, 0, width * sizeof *entries);
    return status;
}

static int check_collective(const Stage *stage, const Actor *actor, const ListLine *line, const Name *scope) {
    const Call *call = list_call(stage->list, line);
    const Pattern pattern = pattern_of(call);
    const int64_t op = call_integer(call, "op", 1), root = call_integer(call, "root", -1);
    const bool buffer_is_own =
        call_integer(call, pattern == PATTERN_SCATTER ? "sendbuf" : "recvbuf", 0) != BUFFER_IN_PLACE;
    if (pattern >= PATTERN_REDUCE && op <= 0) {
        const int64_t type = call_integer(call, "datatype", 0);
        if (!reduction_is_valid((Operator)-op, element_of(type)))
            return STAGE_FAIL(stage, line, "MPI does not define that operator on that datatype");
    }
    if (pattern_is_in_place(call) &&
        (pattern == PATTERN_BCAST || !buffer_is_own || (scope && root >= 0 && root != scope->rank)))
        return STAGE_FAIL(stage, line, "rank %lld may not give MPI_IN_PLACE there", (long long)actor->rank);
    return 0;
}

int traffic_offer(Stage *stage, Actor *actor, const ListLine *line, Await awaits[2]) {
    const Call *call = list_call(stage->list, line);
    const Role role = call->signature->role;
    Name *scope = traffic_scope(actor, call);
    int64_t size;
    awaits[0] = awaits[1] = (Await){AWAITS_NOTHING};
    TRY(role == ROLE_COLLECTIVE && check_collective(stage, actor, line, scope));
    if (!scope)
        return 0;
    group_members(stage, scope->group, &size);
    TRY(check_ranks(stage, line, size));
    if (role >= ROLE_COLLECTIVE && !call_is_query(call))
        return traffic_meet(stage, scope, (Entry){line, bytes_by_peer(actor, call, scope->rank, size)}, awaits);
    TRY((role == ROLE_SEND || role == ROLE_SEND_RECEIVE) &&
        offer_side(stage, actor, scope, line, SENDS, &awaits[0]));
    return (role == ROLE_RECEIVE || role == ROLE_SEND_RECEIVE) &&
           offer_side(stage, actor, scope, line, RECEIVES, &awaits[1]);
}

bool traffic_is_over(const Stage *stage, const Await *await, bool buffered) {
    if (await->kind == AWAITS_NOTHING || (buffered && await->may_buffer))
        return true;
    if (await->kind == AWAITS_ALL)
        return stage->contexts[await->where].completed >= await->turn;
    return stage->channels[await->where].offered[await->kind == AWAITS_SEND ? SENDS : RECEIVES] >= await->turn;
}
