/* Goes through a list without MPI, all ranks in step, and refuses it where a correct library could hang or
 * fail. A bad list must never read as the library's fault. */
#ifndef MINISCF_REHEARSAL_H
#define MINISCF_REHEARSAL_H

#include "kernels/list/ties.h"

#define EVERY_LOOP SIZE_MAX

/* The ranks meet at the end of each turn of the loop at `main_loop`, or of EVERY_LOOP that is outermost, as
 * they will in the replay. A recorded list may leave messages unreceived. The list must hold every rank's
 * lines. */
int list_rehearse(const List *list, size_t main_loop, bool recorded);

/* A rehearsal of a recorded list that finds its ties. Free them whatever the outcome. */
int list_find_ties(const List *list, Ties *ties);

/* What the rehearsal's files share. */

/* Groups are lists of world ranks, and are numbered. That of a communicator is not known if it depends on the
 * machine, or on calls that are not followed here; then only each rank's own calls are checked. */
enum { GROUP_UNKNOWN = -1 };

/* What a call or request waits for. */
typedef struct {
    enum { AWAITS_NOTHING, AWAITS_RECEIVE, AWAITS_SEND, AWAITS_ALL } kind;
    uint32_t where; /* the channel or context */
    int64_t turn;
    bool may_buffer;
} Await;

typedef struct {
    enum { NAME_UNMADE, NAME_LIVE, NAME_ABSENT } state; /* calls on an absent one are passed over */
    int64_t group;                                      /* of a group, communicator or grid */
    uint32_t context;
    int64_t rank, collectives; /* this rank's place in it, and the collectives that it has entered */
    int64_t size, element;     /* of a datatype */
    bool committed;
    const ListLine *maker;
    Await await;
} Name;

typedef struct {
    int64_t rank;
    Cursor cursor;
    const ListLine *line; /* NULL when it is through */
    bool arrived;
    const ListLine *probe, *attach; /* whose message it has yet to receive; of its buffer for sends */
    Await awaits[2];
    Name steps; /* the ends of steps are collectives on this */
    Name *names[HANDLE_KINDS];
} Actor;

/* An unmatched send or receive. */
typedef struct {
    const ListLine *line;
    int64_t rank, bytes;
} Offer;

typedef struct {
    int64_t offered[2]; /* sends and receives */
    Offer *waiting;     /* those of the side that is ahead, oldest first */
    size_t head, count, room;
} Channel;

/* A member's part in a collective. */
typedef struct {
    const ListLine *line;
    int64_t *bytes; /* that it sends to each, and then that it expects from each; or NULL */
} Entry;

typedef struct {
    int64_t group, completed;
    Entry *entries; /* for each collective after those completed, one a member */
    size_t room, open;
} Context;

typedef struct {
    const List *list;
    Actor *actors;
    Ties *ties; /* or NULL */
    Index groups, channel_names;
    Channel *channels;
    Context *contexts;
    size_t channel_room, context_count, context_room;
} Stage;

static inline Name *actor_name(const Actor *actor, HandleKind kind, int64_t number) {
    return &actor->names[kind][number - LOGGED_UNKNOWN];
}

static inline const int64_t *group_members(const Stage *stage, int64_t group, int64_t *size) {
    *size = (int64_t)(stage->groups.keys[group].length / sizeof(int64_t));
    return index_key(&stage->groups, (uint32_t)group);
}

static inline Lines stage_place(const Stage *stage, const ListLine *line) {
    return (Lines){.path = stage->list->path, .number = line->number};
}
#define STAGE_FAIL(stage, line, ...) lines_fail((Lines[]){stage_place(stage, line)}, __VA_ARGS__)

/* rehearsal_handles.c */
void names_start(Stage *stage);
int names_check(const Stage *stage, const Actor *actor, bool *absent);
int names_settle(Stage *stage, Actor *actor, bool absent); /* what the actor's call makes and frees */
int names_make_communicators(Stage *stage, uint32_t context,
                             const Entry *entries); /* once all members are in a collective */

/* rehearsal_ties.c */
void tie_lines(const Stage *stage, const ListLine *line, const ListLine *other);
void tie_message(const Stage *stage, const Offer *sent, const Offer *taken);
void tie_handle(const Stage *stage, const Actor *actor, const Argument *argument, HandleKind kind,
                int64_t number);
void tie_call(const Stage *stage, Actor *actor, const Name *scope);
void tie_leftovers(const Stage *stage);

/* rehearsal_traffic.c */
Name *traffic_scope(const Actor *actor, const Call *call); /* NULL if it has none, or its group is not known */
int traffic_offer(Stage *stage, Actor *actor, const ListLine *line, Await awaits[2]);
int traffic_meet(Stage *stage, Name *scope, Entry entry, Await *await);
bool traffic_is_over(const Stage *stage, const Await *await, bool buffered);
void traffic_withdraw(Stage *stage, const Await *await);

#endif
