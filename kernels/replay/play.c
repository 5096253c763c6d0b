#include "kernels/replay/play.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/replay/pattern.h"

Player player_create(const List *list, bool safe_workspace) {
    Player player = {list, .functions = text_calloc(list->call_texts.count, sizeof(void *)),
                     .safe_workspace = safe_workspace};
    slots_create(&player);
    return player;
}

static void detach_buffer(Player *player) {
    void *address;
    int size;
    if (player->attached)
        MUST(MPI_Buffer_detach(&address, &size));
    own_free(player->attached);
    player->attached = nullptr;
}

void player_rewind(Player *player) {
    detach_buffer(player);
    slots_free_handles(player);
}

void player_destroy(Player *player) {
    player_rewind(player);
    slots_destroy(player);
    free(player->functions);
    free(player->queries);
}

static void point_at_buffers(Action *action) {
    action_set(action, "sendbuf", action->sent.origin);
    action_set(action, "recvbuf", action->received.origin);
    action_set(action, "buf", action->receives ? action->received.origin : action->sent.origin);
    action_set(action, "buffer", action->sent.count ? action->sent.origin : action->received.origin);
}

static void finish(const Player *player, Action *action, const MPI_Status *status) {
    if (action->receives)
        message_arrived(action, status);
    action_verify(player, action);
    action->active = false;
}

/* The requests that completed in the program come first, and null ones make up its count. */
static MPI_Request *gather_requests(const Player *player, Action *action, Value numbers, int at,
                                    int64_t *count) {
    const int64_t stated = at > 0 && action->call->values[0].count ? action->call->values[0].items[0] : 0;
    *count = stated > numbers.count ? stated : numbers.count;
    MPI_Request *requests = action->words[at] = action->arrays[at] =
        text_calloc((size_t)*count + 1, sizeof(MPI_Request));
    for (int64_t i = 0; i <= *count; i++) {
        const Slot *slot =
            player_slot(player, HANDLE_REQUEST, i < numbers.count ? numbers.items[i] : LOGGED_NULL);
        requests[i] = slot->present ? (MPI_Request)slot->handle : MPI_REQUEST_NULL;
    }
    if (at > 0)
        action->words[0] = (void *)(intptr_t)*count; // NOLINT(performance-no-int-to-ptr)
    return requests;
}

static Outcome start_requests(const Player *player, Action *action) {
    int at;
    int64_t count;
    const Value numbers = call_requests(action->call, &at);
    for (int64_t i = 0; i < numbers.count; i++)
        if (!player_slot(player, HANDLE_REQUEST, numbers.items[i])->pending)
            return CALL_PASSED_OVER;
    for (int64_t i = 0; i < numbers.count; i++) {
        Action *pending = player_slot(player, HANDLE_REQUEST, numbers.items[i])->pending;
        pending->receives = pending->received.count > 0;
        message_post(pending);
        action_prepare(player, pending);
        pending->active = true;
    }
    const MPI_Request *requests = gather_requests(player, action, numbers, at, &count);
    action_invoke(player, action);
    for (int64_t i = 0; i < numbers.count; i++)
        player_slot(player, HANDLE_REQUEST, numbers.items[i])->handle = (AnyHandle)requests[i];
    return CALL_CHECKED;
}

static void settle_request(const Player *player, int64_t number, MPI_Request request,
                           const MPI_Status *status) {
    Slot *slot = player_slot(player, HANDLE_REQUEST, number);
    if (number <= 0 || !slot->present)
        return;
    if (slot->pending && slot->pending->active)
        finish(player, slot->pending, status);
    slot->handle = (AnyHandle)request;
    if (request == MPI_REQUEST_NULL) {
        action_free(slot->pending);
        *slot = (Slot){false};
    }
}

/* A test is repeated until it gives what it gave the program. */
static Outcome complete_requests(const Player *player, Action *action) {
    const Signature *signature = action->call->signature;
    int at;
    int64_t count;
    const Value numbers = call_requests(action->call, &at);
    MPI_Request *requests = gather_requests(player, action, numbers, at, &count);
    MPI_Status *statuses = text_calloc((size_t)count + 1, sizeof *statuses);
    int *indices = text_calloc((size_t)count + 1, sizeof *indices);
    const int index_at = signature_find_kind(signature, ARG_INDEX);
    const bool some = signature_find_kind(signature, ARG_OUTCOUNT) >= 0,
               polls = signature_find_kind(signature, ARG_FLAG) >= 0;
    action->words[signature_find_kind(signature, ARG_STATUS)] = statuses;
    if (index_at >= 0)
        action->words[index_at] = indices;
    for (int64_t left = numbers.count, done = 0; done == 0 || left > 0; left -= done) {
        action_invoke(player, action);
        done = polls && !action->flag ? 0 : some ? action->index : index_at >= 0 ? 1 : numbers.count;
        if ((!polls || action->flag) && (numbers.count == 0 || (some ? done : indices[0]) == MPI_UNDEFINED))
            break;
        for (int64_t k = 0; k < done; k++) {
            const int64_t i = index_at >= 0 ? indices[k] : k;
            if (i < 0 || i >= numbers.count)
                phase_fatal(WRONG_RESULT, "%s reported success on line %lld of %s, but for a null request",
                            action->call->name, (long long)player->line, basename(player->list->path));
            settle_request(player, numbers.items[i], requests[i], &statuses[k]);
        }
    }
    free(indices);
    free(statuses);
    return CALL_CHECKED;
}

/* The addresses of a struct's members may lie gigabytes apart. */
static void draw_together(const Player *player, Action *action) {
    const Call *call = action->call;
    const int at = signature_find_kind(call->signature, ARG_ADDRESSES);
    MPI_Aint *displacements = at < 0 ? nullptr : action->arrays[at], next = 0;
    bool far = false;
    for (int64_t i = 0; displacements && i < call->values[at].count; i++)
        far |= llabs(displacements[i] - displacements[0]) > INT64_C(1) << 32;
    for (int64_t i = 0; far && i < call->values[at].count; i++) {
        const TypePart part = type_part(call, i);
        const TypeMap *old = player_slot(player, HANDLE_TYPE, part.type)->type;
        displacements[i] = next - old->low;
        next += (part.length * llabs(old->extent) + old->high - old->low) / 64 * 64 + 64;
    }
}

static bool has_window(const Call *call) {
    return signature_find(call->signature, "win") >= 0;
}

static void prepare(Player *player, Action *action) {
    const Call *call = action->call;
    const Role role = call->signature->role;
    const bool has_message = signature_find(call->signature, "message") >= 0;
    if (has_window(call)) {
        window_before(player, action);
    } else if (has_message && role == ROLE_RECEIVE) { /* a probe, which takes the message's turn */
        action->key =
            message_key(action->peers, call_integer(call, "source", 0), call_integer(call, "tag", 0), false);
    } else if ((role >= ROLE_SEND && role <= ROLE_SEND_RECEIVE) || has_message ||
               pattern_of(call) != PATTERN_NONE) {
        if (role == ROLE_COLLECTIVE)
            collective_describe(player, action);
        else
            message_describe(player, action);
        if (role != ROLE_COLLECTIVE && !call->signature->persistent)
            message_post(action);
        action_prepare(player, action);
        point_at_buffers(action);
    } else if (streq(call->name, "MPI_Op_create")) {
        MPI_User_function *function = collective_own_operator(player, call_integer(call, "commute", 0) != 0);
        memcpy(&action->words[0], &function, sizeof function);
    } else if (streq(call->name, "MPI_Buffer_attach")) {
        detach_buffer(player);
        action->words[0] = player->attached = own_workspace(call_integer(call, "size", 0), 1);
    } else if (streq(call->name, "MPI_Cancel")) {
        Action *pending = player_slot(player, HANDLE_REQUEST, call_integer(call, "request", 0))->pending;
        if (pending && pending->active)
            message_cancel(pending);
    } else if (starts_with(call->name, "MPI_Type_")) {
        draw_together(player, action);
    }
}

static Outcome make_call(Player *player, Action *action) {
    const Call *call = action->call;
    const Signature *signature = call->signature;
    const bool polls = signature_find_kind(signature, ARG_FLAG) >= 0;
    prepare(player, action);
    do
        action_invoke(player, action);
    while (polls && !action->flag);
    slots_settle(player, action);
    const bool has_data = action->sent.count || action->received.count;
    const Outcome outcome = has_data && !action->checked ? CALL_MADE : CALL_CHECKED;
    if (has_window(call) && window_after(player, action))
        return outcome;
    if (!signature->nonblocking && !signature->persistent) {
        finish(player, action, &action->status);
        action_free(action);
        return outcome;
    }
    action->active = signature->nonblocking;
    Slot *request = player_slot(player, HANDLE_REQUEST, call_integer(call, "request", 0));
    if (call_integer(call, "request", 0) > 0 && request->present) {
        request->pending = action;
    } else {
        action->next = player->orphans;
        player->orphans = action;
    }
    return outcome;
}

Outcome player_play(Player *player, const ListLine *line) {
    const Call *call = list_call(player->list, line);
    const Role role = call->signature->role;
    player->line = line->number;
    if (!player->list->calls[line->call]->replayed || !slots_are_present(player, call)) {
        slots_mark_absent(player, call);
        return CALL_PASSED_OVER;
    }
    if (!call->signature->is_mpi)
        return library_play(player, player->list->calls[line->call]);
    if (role == ROLE_INIT || role == ROLE_FINALIZE || role == ROLE_ERROR_HANDLER) /* the run has its own */
        return CALL_CHECKED;
    Action *action = action_create(player, call);
    if (role != ROLE_START && role != ROLE_COMPLETE)
        return make_call(player, action);
    const Outcome outcome =
        role == ROLE_START ? start_requests(player, action) : complete_requests(player, action);
    action_free(action);
    return outcome;
}
