/* What the names of a list stand for. */
#include "kernels/failure.h"
#include "kernels/replay/player.h"
#include "kernels/scalapack.h"

static size_t slot_count(const Player *player, HandleKind kind) {
    return player->list->handles[kind].count + (size_t)(1 - LOGGED_UNKNOWN);
}

static void predefine(Player *player, HandleKind kind, const AnyHandle *handles, size_t count) {
    for (size_t k = 0; k < count; k++) {
        Slot *slot = player_slot(player, kind, -(int64_t)k);
        *slot = (Slot){true, handles[k], .op = (Operator)k};
        if (kind == HANDLE_TYPE)
            slot->type = typemap_predefined(-(int64_t)k);
    }
}

#define ANY(handle) (AnyHandle)(handle),
#define PREDEFINE(kind, list)                                                                                  \
    {                                                                                                          \
        const AnyHandle handles[] = {list(ANY)};                                                               \
        predefine(player, kind, handles, sizeof handles / sizeof(AnyHandle));                                  \
    }

void slots_create(Player *player) {
    for (int kind = 0; kind < HANDLE_KINDS; kind++)
        player->slots[kind] = text_calloc(slot_count(player, kind), sizeof(Slot));
    PREDEFINED_HANDLES(PREDEFINE)
    *player_slot(player, HANDLE_GRID, LOGGED_NULL) = (Slot){true, .context = -1};
}

/* Requests are not needed: an absent one counts as complete. */
bool slots_are_present(const Player *player, const Call *call) {
    bool present = player_slot(player, HANDLE_COMM, call_grid_parent(call))->present;
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const Value value = call->values[i];
        if (argument->kind >= ARG_HANDLE && argument->kind <= ARG_FREED_HANDLE && value.count)
            present &= player_slot(player, argument->detail, value.items[0])->present;
        if (argument->kind == ARG_MATRIX && value.count)
            present &= player_slot(player, HANDLE_GRID, value.items[MATRIX_GRID])->present;
        for (int64_t k = 0; argument->kind == ARG_DATATYPES && k < value.count; k++)
            present &= player_slot(player, HANDLE_TYPE, value.items[k])->present;
    }
    return present;
}

/* A request that is still under way keeps its buffers to the end. */
static void clear(Player *player, Slot *slot) {
    typemap_release(slot->type);
    peers_release(slot->peers);
    if (slot->window)
        window_free(slot->window);
    if (slot->pending && slot->pending->active) {
        slot->pending->next = player->orphans;
        player->orphans = slot->pending;
    } else {
        action_free(slot->pending);
    }
    *slot = (Slot){false};
}

void slots_mark_absent(Player *player, const Call *call) {
    for (int i = 0; i < call->signature->count; i++)
        if (call->signature->arguments[i].kind == ARG_NEW_HANDLE && call->values[i].count &&
            call->values[i].items[0] > 0)
            clear(player, player_slot(player, call->signature->arguments[i].detail, call->values[i].items[0]));
}

/* Displacements in bytes are read back from what MPI was given, since they may have been drawn together. */
static TypeMap *map_new_type(const Player *player, const Action *action, AnyHandle made) {
    const Call *call = action->call;
    const int at = signature_find_kind(call->signature, ARG_ADDRESSES);
    TypeMap *map = typemap_empty();
    for (int64_t i = 0, count = type_part_count(call); i < count; i++) {
        const TypePart part = type_part(call, i);
        const TypeMap *old = player_slot(player, HANDLE_TYPE, part.type)->type;
        const int64_t offset = at >= 0 ? ((const MPI_Aint *)action->arrays[at])[i]
                                       : part.displacement * (part.in_bytes ? 1 : old->extent);
        typemap_append(map, old, part.length, offset);
    }
    MPI_Aint lower, extent;
    MUST(MPI_Type_get_extent((MPI_Datatype)made, &lower, &extent));
    map->extent = extent;
    return map;
}

void slots_settle(Player *player, const Action *action) {
    const Call *call = action->call;
    for (int i = 0, made = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        if (argument->kind != ARG_NEW_HANDLE && argument->kind != ARG_FREED_HANDLE)
            continue;
        const int64_t number = call->values[i].items[0];
        Slot fresh = {false};
        if (argument->kind == ARG_NEW_HANDLE) {
            fresh.handle = action->made[made++];
            fresh.present = fresh.handle != player_slot(player, argument->detail, LOGGED_NULL)->handle;
            fresh.op = call_integer(call, "commute", 0) ? OP_OWN_COMMUTING : OP_OWN_ORDERED;
            fresh.key = action->key;
        }
        if (number <= 0)
            continue;
        if (fresh.present && argument->detail == HANDLE_TYPE)
            fresh.type = map_new_type(player, action, fresh.handle);
        clear(player, player_slot(player, argument->detail, number));
        *player_slot(player, argument->detail, number) = fresh;
    }
}

/* Only a receive may be cancelled. */
static void abandon_request(Slot *slot) {
    MPI_Request *request = (MPI_Request *)&slot->handle;
    Action *action = slot->pending;
    if (action && action->active && action->receives) {
        MUST(MPI_Cancel(request));
        MUST(MPI_Wait(request, MPI_STATUS_IGNORE)); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
        message_cancel(action);
        action->active = false;
    }
    if (*request != MPI_REQUEST_NULL && (!action || action->call->signature->role != ROLE_COLLECTIVE))
        MUST(MPI_Request_free(request));
}

/* Freeing a window would wait for ranks that may have it under another name, so windows stay. */
static void free_handle(HandleKind kind, Slot *slot) {
    if (kind == HANDLE_REQUEST)
        abandon_request(slot);
    else if (kind == HANDLE_COMM)
        MUST(MPI_Comm_free(&slot->handle));
    else if (kind == HANDLE_GROUP && (MPI_Group)slot->handle != MPI_GROUP_EMPTY)
        MUST(MPI_Group_free((MPI_Group *)&slot->handle));
    else if (kind == HANDLE_TYPE)
        MUST(MPI_Type_free((MPI_Datatype *)&slot->handle));
    else if (kind == HANDLE_OP)
        MUST(MPI_Op_free((MPI_Op *)&slot->handle));
    else if (kind == HANDLE_GRID && slot->context >= 0)
        Cblacs_gridexit(slot->context);
    if (slot->object)
        elpa_play_end(slot->object);
}

void slots_free_handles(Player *player) {
    for (int kind = HANDLE_KINDS - 1; kind >= 0; kind--)
        for (size_t number = 1; number <= player->list->handles[kind].count; number++) {
            Slot *slot = player_slot(player, kind, (int64_t)number);
            if (slot->present)
                free_handle(kind, slot);
            if (kind == HANDLE_WINDOW)
                slot->window = nullptr;
            clear(player, slot);
        }
}

/* MPI may still read an orphan's buffer, so those are left to the process's end. */
void slots_destroy(Player *player) {
    for (int kind = 0; kind < HANDLE_KINDS; kind++) {
        for (size_t i = 0; i < slot_count(player, kind); i++)
            clear(player, &player->slots[kind][i]);
        free(player->slots[kind]);
    }
}
