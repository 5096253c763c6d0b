/* Point-to-point messages. Each holds bytes that depend on its sender, receiver, tag, length and turn, so a
 * stale one, a cut one or another's fails. */
#include "kernels/failure.h"
#include "kernels/random.h"
#include "kernels/replay/player.h"

static uint64_t *channel_count(Peers *peers, int64_t peer, int64_t tag, bool sends) {
    const int64_t name[] = {peer, tag, sends};
    const uint32_t channel = index_add(&peers->channels, name, sizeof name);
    RESERVE(peers->messages, peers->message_room, (size_t)channel + 1);
    return &peers->messages[channel];
}

uint64_t message_key(Peers *peers, int64_t peer, int64_t tag, bool sends) {
    const uint64_t from = (uint64_t)(sends ? peers->rank : peer), to = (uint64_t)(sends ? peer : peers->rank);
    return random_mix(random_mix(from << 32 | to) + (uint64_t)tag) +
           (++*channel_count(peers, peer, tag, sends) << 32);
}

static int64_t either(const Call *call, const char *name, const char *other) {
    return call_integer(call, name, call_integer(call, other, 0));
}

static bool sends(const Call *call) {
    return call->signature->role == ROLE_SEND || call->signature->role == ROLE_SEND_RECEIVE;
}

void message_describe(const Player *player, Action *action) {
    const Call *call = action->call;
    action->receives = call->signature->role != ROLE_SEND;
    action->checked = true;
    if (action->receives)
        buffer_add(&action->received,
                   player_slot(player, HANDLE_TYPE, either(call, "recvtype", "datatype"))->type,
                   either(call, "recvcount", "count"), 0)
            ->peer = call_integer(call, "source", -1);
    if (sends(call) && !streq(call->name, "MPI_Sendrecv_replace"))
        buffer_add(&action->sent, player_slot(player, HANDLE_TYPE, either(call, "sendtype", "datatype"))->type,
                   either(call, "sendcount", "count"), 0);
    if (!action->peers)
        action->key = player_slot(player, HANDLE_MESSAGE, call_integer(call, "message", 0))->key;
}

void message_post(Action *action) {
    const Call *call = action->call;
    Block *out = action->sent.count ? action->sent.blocks : action->received.blocks;
    if (action->receives)
        block_forget(action->received.blocks);
    if (!action->peers) /* it receives a message that a probe has matched */
        return;
    if (action->receives)
        action->key =
            message_key(action->peers, call_integer(call, "source", 0), either(call, "recvtag", "tag"), false);
    if (!sends(call))
        return;
    const uint64_t key =
        message_key(action->peers, call_integer(call, "dest", 0), either(call, "sendtag", "tag"), true);
    block_forget(out);
    out->given = contents_of(key + (uint64_t)block_bytes(out), block_bytes(out));
    if (action->sent.count)
        block_expect(out, out->given, block_bytes(out));
}

/* A message may be shorter than its buffer. What MPI_Sendrecv_replace does not overwrite stays as it was sent.
 */
void message_arrived(Action *action, const MPI_Status *status) {
    Block *block = action->received.blocks;
    MPI_Count bytes = 0;
    MUST(MPI_Get_elements_x(status, MPI_BYTE, &bytes));
    if (bytes < 0 || bytes > block_bytes(block))
        bytes = block_bytes(block);
    block_expect(block, contents_of(action->key + (uint64_t)bytes, bytes), bytes);
    action->received.guarded &= !block->given || bytes == block_bytes(block);
}

/* Its turn goes to the next receive. */
void message_cancel(Action *action) {
    if (action->receives && action->peers)
        --*channel_count(action->peers, call_integer(action->call, "source", 0),
                         call_integer(action->call, "tag", 0), false);
    action->receives = false;
}
