/* One-sided calls. Their order between ranks is open, so every byte of a window keeps one value: a put writes
 * what is there, and an accumulation changes nothing. Whatever is read must then be that value, and so must the
 * window at its end. This shows data that is spoilt or misplaced, but not a put that is lost. */
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/random.h"
#include "kernels/replay/player.h"

typedef struct Window {
    uint8_t *base, *own; /* the second is the first, if MPI did not allocate it */
    int64_t bytes, rank;
    int *units;      /* each member's unit of displacement */
    Action *pending; /* until a call completes them */
} Window;

/* Any number made of such bytes is finite and not 0. */
static uint8_t window_byte(int64_t rank, int64_t offset) {
    return (uint8_t)(0x20 | ((uint64_t)(offset + 977 * rank + 1) * 0x9e3779b97f4a7c15U >> 59));
}

static Window *window_of(const Player *player, const Call *call) {
    return player_slot(player, HANDLE_WINDOW, call_integer(call, "win", 0))->window;
}

static TypeMap *type_named(const Player *player, const Call *call, const char *name) {
    return player_slot(player, HANDLE_TYPE, call_integer(call, name, call_integer(call, "datatype", 0)))->type;
}

/* What the call's target holds, packed, and padded to so many bytes. */
static uint8_t *target_contents(const Player *player, const Action *action, int64_t room, int64_t *bytes) {
    const Call *call = action->call;
    const TypeMap *type = type_named(player, call, "target_datatype");
    const int64_t count = action->target < 0 ? 0 : call_integer(call, "target_count", 1);
    const int64_t start =
        count ? call_integer(call, "target_disp", 0) * window_of(player, call)->units[action->target] : 0;
    uint8_t *contents = own_array(room > count * type->size ? room : count * type->size, 1), *next = contents;
    for (int64_t item = 0; item < count; item++)
        for (const Segment *segment = type->segments; segment < type->segments + type->count; segment++)
            for (int64_t at = 0; at < segment->bytes; at++)
                *next++ = window_byte(action->target, start + item * type->extent + segment->offset + at);
    *bytes = next - contents < room ? next - contents : room;
    return contents;
}

/* No operand leaves a window as it is under a logical operator or a product, so those become ones that do. */
static void give_operand(const Player *player, Action *action) {
    const Call *call = action->call;
    const int64_t number = call_integer(call, "op", -OP_MPI_REPLACE);
    if (number == -OP_MPI_NO_OP)
        return;
    Block *block = buffer_add(&action->sent, type_named(player, call, "origin_datatype"),
                              call_integer(call, "origin_count", 1), 0);
    int64_t bytes;
    block->given = target_contents(player, action, block_bytes(block), &bytes);
    block_expect(block, block->given, block_bytes(block));
    if (number == -OP_MPI_SUM || number == -OP_MPI_BXOR)
        memset(block->given, 0, (size_t)block_bytes(block));
    if (number == -OP_MPI_PROD || number == -OP_MPI_LAND || number == -OP_MPI_LOR || number == -OP_MPI_LXOR)
        action_set(action, "op", (void *)(intptr_t)MPI_REPLACE); // NOLINT(performance-no-int-to-ptr)
}

static void describe_access(const Player *player, Action *action) {
    const Call *call = action->call;
    const bool only_gets = in_word_list("MPI_Get MPI_Rget", call->name);
    action->target = call_integer(call, "target_rank", -1);
    action->checked = true;
    if (!only_gets)
        give_operand(player, action);
    if (only_gets || signature_find(call->signature, "result_addr") >= 0) {
        Block *block = buffer_add(&action->received,
                                  type_named(player, call, only_gets ? "origin_datatype" : "result_datatype"),
                                  call_integer(call, only_gets ? "origin_count" : "result_count", 1), 0);
        block->peer = action->target;
        block->expected = target_contents(player, action, block_bytes(block), &block->expected_bytes);
    }
    action_prepare(player, action);
    action_set(action, "origin_addr", only_gets ? action->received.origin : action->sent.origin);
    action_set(action, "compare_addr", action->sent.origin);
    action_set(action, "result_addr", action->received.origin);
}

static void verify_window(const Player *player, const Call *call) {
    const Window *window = window_of(player, call);
    MUST(MPI_Win_fence(0, (MPI_Win)player_slot(player, HANDLE_WINDOW, call_integer(call, "win", 0))->handle));
    for (int64_t at = 0; at < window->bytes; at++)
        if (window->base[at] != window_byte(window->rank, at))
            phase_fatal(
                WRONG_RESULT,
                "MPI_Win_free on line %lld of %s found byte %lld of the window changed by a one-sided call",
                (long long)player->line, basename(player->list->path), (long long)at);
}

void window_before(Player *player, Action *action) {
    const Call *call = action->call;
    if (signature_find(call->signature, "target_rank") >= 0)
        return describe_access(player, action);
    if (streq(call->name, "MPI_Win_free"))
        return verify_window(player, call);
    if (streq(call->name, "MPI_Win_create"))
        action_set(action, "base", own_workspace(call_integer(call, "size", 0), 1));
    action_set(action, "baseptr", &action->received.origin);
}

/* The exchange of the units also keeps the others out until the window is filled. */
static void fill_window(Player *player, const Action *action) {
    const Call *call = action->call;
    const int unit = (int)call_integer(call, "disp_unit", 1);
    Window *window = text_calloc(1, sizeof *window);
    window->own = streq(call->name, "MPI_Win_create") ? action->words[0] : nullptr;
    window->base = window->own ? window->own : action->received.origin;
    window->bytes = call_integer(call, "size", 0);
    window->rank = action->peers->rank;
    window->units = text_calloc((size_t)action->peers->size, sizeof *window->units);
    for (int64_t at = 0; at < window->bytes; at++)
        window->base[at] = window_byte(window->rank, at);
    MUST(MPI_Allgather(&unit, 1, MPI_INT, window->units, 1, MPI_INT,
                       player_slot(player, HANDLE_COMM, call_integer(call, "comm", 0))->handle));
    if (call_integer(call, "win", 0) > 0)
        player_slot(player, HANDLE_WINDOW, call_integer(call, "win", 0))->window = window;
}

/* Those to one target, or with -1 to all. */
static void complete_accesses(const Player *player, Window *window, int64_t target) {
    for (Action **link = &window->pending; *link;) {
        Action *access = *link;
        if (target >= 0 && access->target != target) {
            link = &access->next;
            continue;
        }
        *link = access->next;
        action_verify(player, access);
        action_free(access);
    }
}

bool window_after(Player *player, Action *action) {
    const Call *call = action->call;
    Window *window = window_of(player, call);
    if (signature_find(call->signature, "disp_unit") >= 0) {
        fill_window(player, action);
    } else if (signature_find(call->signature, "target_rank") >= 0 && !call->signature->nonblocking) {
        action->next = window->pending;
        window->pending = action;
        return true;
    } else if (strstr(call->name, "flush") || strstr(call->name, "unlock") ||
               in_word_list("MPI_Win_fence MPI_Win_complete", call->name)) {
        complete_accesses(player, window, call_integer(call, "rank", -1));
    }
    return false;
}

void window_free(Window *window) {
    for (Action *access; (access = window->pending); action_free(access))
        window->pending = access->next;
    own_free(window->own);
    free(window->units);
    free(window);
}
