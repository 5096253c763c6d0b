/* The rehearsal's names: which are live, and who belongs to each group. */
#include "diag/calls/names.h"
#include "kernels/failure.h"
#include "kernels/list/rehearsal.h"
#include "kernels/replay/reduction.h"
#include "kernels/replay/typemap.h"

/* A datatype's map is held piece by piece. */
static const double MOST_TYPE_BYTES = 0x1p40;
enum { MOST_TYPE_PARTS = 1 << 26 };

static int64_t group_of(Stage *stage, Numbers members) {
    const int64_t group = index_add(&stage->groups, members.count ? members.items : (void *)"",
                                    members.count * sizeof *members.items);
    numbers_free(&members);
    return group;
}

static uint32_t new_context(Stage *stage, int64_t group) {
    RESERVE(stage->contexts, stage->context_room, stage->context_count + 1);
    stage->contexts[stage->context_count].group = group;
    return (uint32_t)stage->context_count++;
}

/* The first context is the world's, and the second serves for the ends of steps. */
void names_start(Stage *stage) {
    Numbers all = {};
    for (int64_t rank = 0; rank < stage->list->ranks; rank++)
        numbers_add(&all, rank);
    const int64_t world = group_of(stage, all);
    new_context(stage, world);
    new_context(stage, world);
    for (Actor *actor = stage->actors; actor < stage->actors + stage->list->ranks; actor++) {
        for (int kind = 0; kind < HANDLE_KINDS; kind++) {
            actor->names[kind] =
                text_calloc(stage->list->handles[kind].count + (size_t)(1 - LOGGED_UNKNOWN), sizeof(Name));
            actor_name(actor, kind, LOGGED_UNKNOWN)->state = NAME_ABSENT;
            for (int64_t k = kind != HANDLE_REQUEST && kind != HANDLE_GRID;
                 k < (int64_t)handle_names[kind].predefined.count; k++)
                *actor_name(actor, kind, -k) =
                    (Name){NAME_LIVE, GROUP_UNKNOWN, .size = element_bytes(element_of(-k)), .element = -k,
                           .committed = true};
        }
        const int64_t self = group_of(stage, numbers_of(actor->rank));
        *actor_name(actor, HANDLE_COMM, LOGGED_WORLD) = (Name){NAME_LIVE, world, 0, actor->rank};
        actor->steps = (Name){NAME_LIVE, world, 1, actor->rank};
        *actor_name(actor, HANDLE_COMM, LOGGED_SELF) = (Name){NAME_LIVE, self, new_context(stage, self)};
        actor_name(actor, HANDLE_GROUP, -1)->group = group_of(stage, (Numbers){});
    }
}

static const char *name_text(const Stage *stage, HandleKind kind, int64_t number) {
    return number > 0 ? index_key(&stage->list->handles[kind], (uint32_t)number - 1)
                      : handle_names[kind].predefined.names[-number];
}

static int check_name(const Stage *stage, const Actor *actor, const Argument *argument, HandleKind kind,
                      int64_t number, bool *absent) {
    const Name *name = actor_name(actor, kind, number);
    const Call *call = list_call(stage->list, actor->line);
    *absent |=
        name->state == NAME_ABSENT && argument->kind != ARG_REQUESTS && argument->kind != ARG_SOME_REQUESTS;
    if (name->state == NAME_ABSENT ||
        (number == LOGGED_NULL && kind == HANDLE_TYPE && call_integer(call, "op", 0) == -OP_MPI_NO_OP))
        return 0;
    tie_handle(stage, actor, argument, kind, number);
    /* A request that is complete is a null one, which may be waited for again. */
    if (name->state == NAME_UNMADE && !(name->maker && call->signature->role == ROLE_COMPLETE))
        return STAGE_FAIL(stage, actor->line,
                          "on rank %lld, the %s %s has not been made, is null or has been freed",
                          (long long)actor->rank, handle_names[kind].noun, name_text(stage, kind, number));
    if (argument->kind == ARG_FREED_HANDLE && number <= 0 && kind != HANDLE_GROUP && kind != HANDLE_MESSAGE)
        return STAGE_FAIL(stage, actor->line, "%s is predefined, and cannot be freed",
                          name_text(stage, kind, number));
    if (kind == HANDLE_TYPE && !name->committed && !starts_with(call->name, "MPI_Type_"))
        return STAGE_FAIL(stage, actor->line, "the datatype %s is used before MPI_Type_commit",
                          name_text(stage, kind, number));
    return 0;
}

int names_check(const Stage *stage, const Actor *actor, bool *absent) {
    const Call *call = list_call(stage->list, actor->line);
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const Value value = call->values[i];
        if (argument->kind >= ARG_HANDLE && argument->kind <= ARG_FREED_HANDLE && value.count)
            TRY(check_name(stage, actor, argument, argument->detail, value.items[0], absent));
        if (argument->kind == ARG_MATRIX && value.count)
            TRY(check_name(stage, actor, argument, HANDLE_GRID, value.items[MATRIX_GRID], absent));
        const bool of_requests = argument->kind == ARG_REQUESTS || argument->kind == ARG_SOME_REQUESTS;
        for (int64_t k = 0; (of_requests || argument->kind == ARG_DATATYPES) && k < value.count; k++)
            TRY(check_name(stage, actor, argument, of_requests ? HANDLE_REQUEST : HANDLE_TYPE, value.items[k],
                           absent));
    }
    return call->signature->role == ROLE_GRID &&
           check_name(stage, actor, call->signature->arguments, HANDLE_COMM, call_grid_parent(call), absent);
}

static int check_subarray(const Stage *stage, const Actor *actor, const Call *call) {
    const Value sizes = call_value(call, "sizes"), subsizes = call_value(call, "subsizes"),
                starts = call_value(call, "starts");
    double entries = 1;
    for (int64_t i = 0; i < sizes.count; i++) {
        entries *= (double)sizes.items[i];
        if (subsizes.items[i] < 1 || starts.items[i] + subsizes.items[i] > sizes.items[i] ||
            entries > MOST_TYPE_BYTES)
            return STAGE_FAIL(
                stage, actor->line,
                "in dimension %lld the subarray is empty, does not fit its array, or is too large",
                (long long)i);
    }
    return 0;
}

static int make_type(const Stage *stage, const Actor *actor, const Call *call, Name *made) {
    TRY(check_subarray(stage, actor, call));
    const int64_t parts = type_part_count(call);
    double size = 0;
    for (int64_t i = 0; i < parts && parts <= MOST_TYPE_PARTS; i++) {
        const TypePart part = type_part(call, i);
        const Name *old = actor_name(actor, HANDLE_TYPE, part.type);
        made->element = i == 0 || made->element == old->element ? old->element : LOGGED_NULL;
        made->committed = old->committed && streq(call->name, "MPI_Type_dup");
        size += (double)part.length * (double)old->size;
    }
    made->size = (int64_t)(size <= MOST_TYPE_BYTES ? size : 0);
    if (parts > MOST_TYPE_PARTS || size > MOST_TYPE_BYTES)
        return STAGE_FAIL(stage, actor->line, "a datatype may have %d parts and %s at most", MOST_TYPE_PARTS,
                          text_bytes(MOST_TYPE_BYTES).s);
    return 0;
}

static int make_group(Stage *stage, const Actor *actor, const Call *call, Name *made) {
    if (streq(call->name, "MPI_Comm_group"))
        made->group = actor_name(actor, HANDLE_COMM, call_integer(call, "comm", 0))->group;
    const int64_t old =
        actor_name(actor, HANDLE_GROUP,
                   call->values[0].items[0] * streq(call->signature->arguments[0].name, "group"))
            ->group;
    const Value ranks = call_value(call, "ranks");
    if (!ranks.items || old == GROUP_UNKNOWN)
        return 0;
    int64_t size;
    const int64_t *members = group_members(stage, old, &size);
    bool *listed = text_calloc((size_t)size, sizeof *listed), sound = true;
    Numbers chosen = {};
    for (int64_t i = 0;
         i < ranks.count && (sound = ranks.items[i] >= 0 && ranks.items[i] < size && !listed[ranks.items[i]]);
         i++) {
        listed[ranks.items[i]] = true;
        if (streq(call->name, "MPI_Group_incl"))
            numbers_add(&chosen, members[ranks.items[i]]);
    }
    for (int64_t i = 0; i < size && streq(call->name, "MPI_Group_excl"); i++)
        if (!listed[i])
            numbers_add(&chosen, members[i]);
    free(listed);
    made->group = group_of(stage, chosen);
    return !sound &&
           STAGE_FAIL(stage, actor->line, "ranks must name distinct members of the group, which has %lld",
                      (long long)size);
}

static bool is_made_together(const Actor *actor, const Call *call, HandleKind kind) {
    return kind != HANDLE_REQUEST && actor->awaits[0].kind == AWAITS_ALL && !call->signature->nonblocking;
}

int names_settle(Stage *stage, Actor *actor, bool absent) {
    const Call *call = list_call(stage->list, actor->line);
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const int64_t number = call->values[i].count ? call->values[i].items[0] : LOGGED_NULL;
        const bool frees = argument->kind == ARG_FREED_HANDLE, makes = argument->kind == ARG_NEW_HANDLE;
        if ((!frees && !makes && argument->kind != ARG_POINTED_HANDLE) || number <= 0)
            continue;
        Name *name = actor_name(actor, argument->detail, number),
             made = {absent ? NAME_ABSENT : NAME_LIVE, GROUP_UNKNOWN};
        name->committed |= !makes;
        if (frees)
            name->state = NAME_UNMADE;
        if (!makes || (!absent && is_made_together(actor, call, argument->detail)))
            continue;
        TRY(!absent && argument->detail == HANDLE_TYPE && make_type(stage, actor, call, &made));
        TRY(!absent && argument->detail == HANDLE_GROUP && make_group(stage, actor, call, &made));
        made.maker = absent ? nullptr : actor->line;
        if (argument->detail == HANDLE_REQUEST && !absent)
            made.await = actor->awaits[actor->awaits[0].kind == AWAITS_NOTHING];
        *name = made;
    }
    return 0;
}

/* A member's wish: those with one colour come together, in the order of their keys. */
typedef struct {
    int64_t colour, key, member;
} Wish;
enum { LEFT_OUT = -1, NOT_FOLLOWED = -2 };

static int by_wish(const void *left, const void *right) {
    const Wish *a = left, *b = right;
    if (a->colour != b->colour)
        return a->colour < b->colour ? -1 : 1;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : (a->member > b->member) - (a->member < b->member);
}

static Wish place_in(const int64_t *list, int64_t count, int64_t wanted, int64_t colour, int64_t member) {
    for (int64_t i = 0; i < count; i++)
        if (list[i] == wanted)
            return (Wish){colour, i, member};
    return (Wish){LEFT_OUT, 0, member};
}

/* The ranks that a grid or a Cartesian communicator asks for; else those that there are. */
static double ranks_needed(const Call *call, int64_t size) {
    const Value dims = call_value(call, "dims");
    double needed = 1;
    for (int64_t i = 0; i < dims.count; i++)
        needed *= dims.items[i] > 0 ? (double)dims.items[i] : (double)size + 1;
    if (call->signature->role == ROLE_GRID)
        return (double)call_integer(call, "nprow", 1) * (double)call_integer(call, "npcol", 1);
    return dims.items ? needed : (double)call_integer(call, "nnodes", size);
}

/* Those come together that share their place in the dimensions that are dropped. */
static Wish wish_in_subgrid(const Stage *stage, const Actor *actor, const Call *call, int64_t member) {
    const ListLine *maker = actor_name(actor, HANDLE_COMM, call_integer(call, "comm", 0))->maker;
    const Value remain = call_value(call, "remain_dims"),
                dims = maker ? call_value(list_call(stage->list, maker), "dims") : (Value){};
    if (!dims.items || dims.count != remain.count)
        return (Wish){NOT_FOLLOWED, 0, member};
    int64_t colour = 0;
    for (int64_t i = dims.count - 1, rest = member; i >= 0; rest /= dims.items[i--])
        if (!remain.items[i])
            colour = colour * dims.items[i] + rest % dims.items[i];
    return (Wish){colour, 0, member};
}

static Wish wish_of(const Stage *stage, const Actor *actor, const Call *call, int64_t member, int64_t size) {
    const Value map = call_value(call, "usermap");
    if (streq(call->name, "MPI_Comm_split"))
        return (Wish){call_integer(call, "color", 0) == LOGGED_NO_COLOR ? LEFT_OUT
                                                                        : call_integer(call, "color", 0),
                      call_integer(call, "key", 0), member};
    if (streq(call->name, "MPI_Cart_sub"))
        return wish_in_subgrid(stage, actor, call, member);
    if (map.count)
        return place_in(map.items, map.count, member, map.items[0], member);
    const int64_t group = streq(call->name, "MPI_Comm_create")
                              ? actor_name(actor, HANDLE_GROUP, call_integer(call, "group", 0))->group
                              : GROUP_UNKNOWN;
    if (group != GROUP_UNKNOWN) {
        const int64_t *members = group_members(stage, group, &size);
        return place_in(members, size, actor->rank, group, member);
    }
    if (in_word_list("MPI_Comm_create MPI_Comm_split_type MPI_Intercomm_create", call->name))
        return (Wish){NOT_FOLLOWED, 0, member};
    return (Wish){(double)member < ranks_needed(call, size) ? 0 : LEFT_OUT, 0, member};
}

/* A rank outside a grid has a name for it all the same. */
static void give_name(const Stage *stage, const Actor *actor, const ListLine *line, Name name) {
    const Call *call = list_call(stage->list, line);
    const int at = signature_find_kind(call->signature, ARG_NEW_HANDLE);
    name.maker = line;
    if (call->values[at].items[0] > 0)
        *actor_name(actor, call->signature->arguments[at].detail, call->values[at].items[0]) = name;
}

int names_make_communicators(Stage *stage, uint32_t context, const Entry *entries) {
    const Call *first = list_call(stage->list, entries->line);
    int64_t size;
    const int64_t *members = group_members(stage, stage->contexts[context].group, &size);
    if (first->signature->nonblocking || signature_find_kind(first->signature, ARG_NEW_HANDLE) < 0)
        return 0;
    const double spare = (double)size - ranks_needed(first, size);
    if (spare < 0 || (spare > 0 && first->signature->is_elpa))
        return STAGE_FAIL(stage, entries->line, "%s asks for %s ranks than the %lld that it is made on",
                          first->name, spare < 0 ? "more" : "fewer", (long long)size);
    int64_t *ranks = memcpy(text_calloc((size_t)size, sizeof *ranks), members, (size_t)size * sizeof *ranks);
    Wish *wishes = text_calloc((size_t)size, sizeof *wishes);
    for (int64_t i = 0; i < size; i++)
        wishes[i] = wish_of(stage, &stage->actors[ranks[i]], list_call(stage->list, entries[i].line), i, size);
    qsort(wishes, (size_t)size, sizeof *wishes, by_wish);
    for (int64_t start = 0, end = 0; start < size; start = end) {
        Numbers together = {};
        for (; end < size && wishes[end].colour == wishes[start].colour; end++)
            numbers_add(&together, ranks[wishes[end].member]);
        const int64_t group = group_of(stage, together), colour = wishes[start].colour;
        const uint32_t made = colour >= 0 ? new_context(stage, group) : 0;
        const bool live = colour != LEFT_OUT || first->signature->role == ROLE_GRID;
        for (int64_t i = start; i < end; i++)
            give_name(
                stage, &stage->actors[ranks[wishes[i].member]], entries[wishes[i].member].line,
                (Name){live ? NAME_LIVE : NAME_UNMADE, colour >= 0 ? group : GROUP_UNKNOWN, made, i - start});
    }
    free(wishes);
    free(ranks);
    return 0;
}
