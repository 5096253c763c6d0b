/* One rank's state while it replays a list, and what its files share. A wrong answer or an error ends the job.
 */
#ifndef MINISCF_PLAYER_H
#define MINISCF_PLAYER_H

#include "kernels/list/list.h"
#include "kernels/replay/buffer.h"
#include "kernels/replay/reduction.h"

#include <mpi.h>

/* All kinds of handle have one size: a pointer's in Open MPI, and an int's in MPICH. */
typedef MPI_Comm AnyHandle;

/* A name of the list, and what it stands for now. A call that needs an absent one is passed over. */
typedef struct {
    bool present;
    AnyHandle handle;
    int context;            /* of a grid */
    void *object;           /* ELPA's, which has such a grid for the checks */
    Operator op;            /* of an operator */
    uint64_t key;           /* of a message that a probe has matched */
    TypeMap *type;          /* of a datatype */
    struct Peers *peers;    /* of a communicator */
    struct Window *window;  /* of a window */
    struct Action *pending; /* of a request */
} Slot;

/* A communicator's members, and what has passed on it. */
typedef struct Peers {
    int rank, size, remote_size; /* the last is the size itself, but for an intercommunicator */
    bool inter;
    uint64_t collectives;
    Index channels;
    uint64_t *messages; /* so far, on each channel */
    size_t message_room;
    int holders;
} Peers;

enum { ACTION_WORDS = 16 };

/* An MPI call with its arguments and buffers. It lasts as long as its request. */
typedef struct Action {
    const Call *call;
    int64_t line;
    void *words[ACTION_WORDS];
    void *arrays[ACTION_WORDS]; /* that the words point to */
    AnyHandle made[2];
    int flag, index;
    MPI_Status status;
    Buffer sent, received;
    Peers *peers;
    uint64_t key; /* of the message that it receives */
    bool receives, active, checked;
    int64_t target;      /* of a one-sided call */
    struct Action *next; /* among those that wait for something else than a request */
} Action;

typedef struct {
    const Call *call;
    double asked[MOST_ARGUMENTS + 1]; /* at the places of the sizes */
} Query;

typedef struct {
    const List *list;
    Slot *slots[HANDLE_KINDS];
    void **functions; /* for each distinct call */
    int64_t line;
    bool safe_workspace;
    Query *queries; /* the last of each routine */
    size_t query_count, query_room;
    Action *orphans; /* whose requests were freed before they were complete */
    void *attached;  /* for buffered sends */
} Player;

typedef enum { CALL_PASSED_OVER, CALL_MADE, CALL_CHECKED } Outcome;

static inline Slot *player_slot(const Player *player, HandleKind kind, int64_t number) {
    return &player->slots[kind][number - LOGGED_UNKNOWN];
}

/* slots.c */
void slots_create(Player *player);
bool slots_are_present(const Player *player, const Call *call);
void slots_mark_absent(Player *player, const Call *call);
void slots_settle(Player *player, const Action *action); /* after the call, for what it made and freed */
void slots_free_handles(Player *player);
void slots_destroy(Player *player);

/* action.c */
void peers_release(Peers *peers);
Action *action_create(const Player *player, const Call *call);
void action_set(Action *action, const char *argument, void *word);
void action_invoke(const Player *player, Action *action);
void action_prepare(const Player *player, Action *action); /* its buffers */
void action_verify(const Player *player, Action *action);
void action_free(Action *action);
int player_constant(int64_t logged);
void *player_function(const Player *player, const Call *call);

/* messages.c: the first before a call or a start, and the second when its status is there. */
void message_describe(const Player *player, Action *action);
void message_post(Action *action);
void message_arrived(Action *action, const MPI_Status *status);
void message_cancel(Action *action);
uint64_t message_key(Peers *peers, int64_t peer, int64_t tag, bool sends);

/* collectives.c */
void collective_describe(const Player *player, Action *action);
MPI_User_function *collective_own_operator(const Player *player, bool commutes);

/* windows.c */
void window_before(Player *player, Action *action);
bool window_after(Player *player, Action *action); /* whether it has taken the action over */
void window_free(struct Window *window);

/* library.c */
Outcome library_play(Player *player, const ListCall *listed);

/* elpa.c. Without ELPA, no list has a call for them. */
typedef struct {
    void *a, *b, *w, *z;
} ElpaArrays;
void *elpa_play_setup(const Player *player, const Call *call, int context);
void elpa_play(const Player *player, const Call *call, ElpaArrays arrays);
void elpa_play_end(void *object);

#endif
