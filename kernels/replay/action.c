/* Makes an MPI call from its row of the table. */
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/replay/player.h"

#include <dlfcn.h>

#define WORD(value) ((void *)(intptr_t)(value)) // NOLINT(performance-no-int-to-ptr)

int player_constant(int64_t logged) {
#define VALUE_OF(family, name) name,
    const int values[] = {NAMED_INTEGERS(VALUE_OF)};
    return logged <= NAMED_BASE ? values[NAMED_BASE - logged] : (int)logged;
}

static int assertion_of(int64_t bits) {
#define MODE_OF(name) name,
    const int modes[] = {ASSERTIONS(MODE_OF)};
    int assertion = 0;
    for (size_t k = 0; k < sizeof modes / sizeof modes[0]; k++)
        assertion |= bits >> k & 1 ? modes[k] : 0;
    return assertion;
}

void *player_function(const Player *player, const Call *call) {
    void **function = &player->functions[call->id];
    if (*function)
        return *function;
    char *name = text_format(call->signature->is_mpi ? "%s" : "%s_", routine_current_name(call->name));
    *function = dlsym(RTLD_DEFAULT, name);
    if (!*function)
        phase_fatal(LIBRARY_ERROR, "no loaded library provides %s", name);
    free(name);
    return *function;
}

/* An array has room for all peers, whatever the list gave. */
static void *array_of(const Player *player, const Argument *argument, Value value, int64_t least) {
    const int64_t count = value.count > least ? value.count : least;
    void *array = text_calloc((size_t)count + 1, sizeof(MPI_Aint));
    for (int64_t i = 0; i < count; i++) {
        if (argument->kind == ARG_DATATYPES)
            ((AnyHandle *)array)[i] = i < value.count ? player_slot(player, HANDLE_TYPE, value.items[i])->handle
                                                      : (AnyHandle)MPI_BYTE;
        else if (argument->kind == ARG_ADDRESSES)
            ((MPI_Aint *)array)[i] = i < value.count ? value.items[i] : 0;
        else
            ((int *)array)[i] = i < value.count ? (int)value.items[i] : 0;
    }
    return array;
}

static void *unlogged_word(const char *name) {
    if (streq(name, "info"))
        return WORD(MPI_INFO_NULL);
    return strstr(name, "weights") ? MPI_UNWEIGHTED : nullptr;
}

/* An argument that means nothing on this rank gets a harmless value. Buffers and requests are set later. */
static void *word_of(const Player *player, Action *action, int at, int *made) {
    const Argument *argument = &action->call->signature->arguments[at];
    const Value value = action->call->values[at];
    const int64_t number = value.count ? value.items[0] : 0;
    switch (argument->kind) {
    case ARG_INTEGER:
    case ARG_COUNT:
    case ARG_ADDRESS_SIZED:
        return WORD(number);
    case ARG_CONSTANT:
        return WORD(player_constant(number));
    case ARG_ASSERTION:
        return WORD(assertion_of(number));
    case ARG_BUFFER:
        return number == BUFFER_IN_PLACE ? MPI_IN_PLACE : nullptr;
    case ARG_INTEGERS:
    case ARG_COUNTS:
    case ARG_ADDRESSES:
    case ARG_DATATYPES:
        return action->arrays[at] = array_of(player, argument, value,
                                             action->peers && argument->detail >= LENGTH_PEERS &&
                                                     argument->detail <= LENGTH_GROUP
                                                 ? action->peers->size + action->peers->remote_size
                                                 : 0);
    case ARG_HANDLE:
        return !value.count && argument->detail == HANDLE_TYPE
                   ? WORD(MPI_BYTE)
                   : WORD(player_slot(player, argument->detail, number)->handle);
    case ARG_POINTED_HANDLE:
    case ARG_FREED_HANDLE:
        return &player_slot(player, argument->detail, number)->handle;
    case ARG_NEW_HANDLE:
        return &action->made[(*made)++];
    case ARG_STATUS:
        return &action->status;
    case ARG_FLAG:
        return &action->flag;
    case ARG_INDEX:
    case ARG_OUTCOUNT:
        return &action->index;
    default:
        return streq(argument->name, "status") ? &action->status : unlogged_word(argument->name);
    }
}

/* MPI is asked at the first use, as a duplicate may not be ready when it is named. */
static Peers *hold_peers(Slot *comm) {
    if (!comm->peers) {
        Peers *peers = comm->peers = text_calloc(1, sizeof *peers);
        int inter;
        MUST(MPI_Comm_rank(comm->handle, &peers->rank));
        MUST(MPI_Comm_size(comm->handle, &peers->size));
        MUST(MPI_Comm_test_inter(comm->handle, &inter));
        peers->inter = inter;
        peers->remote_size = peers->size;
        if (inter)
            MUST(MPI_Comm_remote_size(comm->handle, &peers->remote_size));
        peers->holders = 1;
    }
    comm->peers->holders++;
    return comm->peers;
}

void peers_release(Peers *peers) {
    if (!peers || --peers->holders > 0)
        return;
    index_free(&peers->channels);
    free(peers->messages);
    free(peers);
}

Action *action_create(const Player *player, const Call *call) {
    Action *action = text_calloc(1, sizeof *action);
    action->call = call;
    action->line = player->line;
    for (int i = 0; i < call->signature->count && !action->peers; i++)
        if (call->signature->arguments[i].kind == ARG_HANDLE &&
            call->signature->arguments[i].detail == HANDLE_COMM)
            action->peers = hold_peers(player_slot(player, HANDLE_COMM, call->values[i].items[0]));
    for (int i = 0, made = 0; i < call->signature->count; i++)
        action->words[i] = word_of(player, action, i, &made);
    return action;
}

/* MPI_IN_PLACE stays. */
void action_set(Action *action, const char *argument, void *word) {
    const int at = signature_find(action->call->signature, argument);
    if (at >= 0 && action->words[at] != MPI_IN_PLACE)
        action->words[at] = word;
}

void action_invoke(const Player *player, Action *action) {
    int (*function)(void *, void *, void *, void *, void *, void *, void *, void *, void *, void *, void *,
                    void *, void *, void *);
    void *const *w = action->words;
    *(void **)&function = player_function(player, action->call);
    phase_list_calls(true);
    const int code =
        function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
    phase_list_calls(false);
    failure_check_mpi(code, action->call->name);
}

void action_prepare(const Player *player, Action *action) {
    const bool apart = buffer_prepare(&action->sent);
    if (!buffer_prepare(&action->received) || !apart)
        phase_fatal(BAD_INPUT,
                    "the datatype on line %lld of %s sends some bytes twice, which a replay cannot check",
                    (long long)action->line, basename(player->list->path));
}

void action_verify(const Player *player, Action *action) {
    Text fault = {};
    if ((action->received.memory && !buffer_verify(&action->received, &fault)) ||
        (action->sent.memory && !buffer_verify(&action->sent, &fault)))
        phase_fatal(WRONG_RESULT, "%s reported success on line %lld of %s, but %s", action->call->name,
                    (long long)action->line, basename(player->list->path), fault.data);
}

void action_free(Action *action) {
    if (!action)
        return;
    for (int i = 0; i < ACTION_WORDS; i++)
        free(action->arrays[i]);
    buffer_free(&action->sent);
    buffer_free(&action->received);
    peers_release(action->peers);
    free(action);
}
