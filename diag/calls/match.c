/* The ranks are stepped through their scripts together. In each round every rank that would not have to wait
 * makes its next call. A send waits for its receive too, while anyone else can move: that keeps the ranks in
 * step, so that a loop gives the same items each time round. */
#include "diag/calls/match.h"

enum { MOST_HANDLES = 1 << 15, NONE = -1 };

/* A communicator, window or grid, as all its members share it. */
typedef struct {
    int64_t size;
    int64_t arrivals[2]; /* at its blocking collectives, and at the others */
} Scope;

typedef struct {
    bool known, second_side; /* of an intercommunicator */
    bool inter;
    uint32_t scope;
    int64_t rank, collectives[2];
} Membership;

/* The messages from one rank to another with one tag. */
typedef struct {
    int64_t offered[2], listed[2]; /* sends and receives */
} Channel;
enum { SENDS, RECEIVES };

/* What a call or request waits for: the other side of message number `turn`, or all members at a collective. */
typedef struct {
    enum { WAITS_NOT, WAITS_FOR_RECEIVE, WAITS_FOR_SEND, WAITS_FOR_ALL, WAITS_FOR_ALL_STARTED } kind;
    uint32_t where;
    int64_t turn;
} Wait;

typedef struct {
    Wait wait;
    const Action *persistent;
} Request;

typedef struct {
    Script script;
    int64_t rank;
    size_t next;
    bool arrived;
    Wait waits[2];
    Membership *memberships[HANDLE_KINDS];
    size_t membership_room[HANDLE_KINDS];
    Request *requests;
    size_t request_room;
    Index shapes; /* of the scopes that it has made */
    int64_t *shape_counts;
    size_t shape_room;
} Player;

typedef struct {
    Player *players;
    int64_t count;
    Index scope_names, channel_names;
    Scope *scopes;
    Channel *channels;
    size_t scope_room, channel_room;
    int64_t under_way; /* messages of which the list has only the send */
    int64_t listed;
    CallList *list;
} Matching;

/* Predefined handles have the places before the program's own. */
static Membership *membership_of(Player *player, HandleKind kind, int64_t number) {
    if (number < LOGGED_SELF || number == LOGGED_NULL || number >= MOST_HANDLES)
        return nullptr;
    RESERVE(player->memberships[kind], player->membership_room[kind], (size_t)(number - LOGGED_SELF + 1));
    return &player->memberships[kind][number - LOGGED_SELF];
}

/* Its members make scopes of one shape in the same order, so the shape and a count name it for all of them. */
static void join_scope(Matching *matching, Player *player, HandleKind kind, const int64_t *made) {
    Membership *membership = membership_of(player, kind, made[MADE_NUMBER]);
    if (!membership)
        return;
    *membership = (Membership){.known = made[MADE_SIZE] > 0 && made[MADE_SIZE] <= INT32_MAX &&
                                        (uint64_t)made[MADE_REMOTE_SIZE] <= INT32_MAX,
                               .inter = made[MADE_REMOTE_SIZE] > 0,
                               .rank = made[MADE_RANK]};
    if (!membership->known)
        return;
    int64_t name[] = {
        kind, made[MADE_SIZE] + made[MADE_REMOTE_SIZE], made[MADE_FIRST], made[MADE_SECOND], made[MADE_LAST],
        0};
    if (membership->inter) {
        membership->second_side = made[MADE_FIRST] > made[MADE_REMOTE_FIRST];
        name[2] = membership->second_side ? made[MADE_REMOTE_FIRST] : made[MADE_FIRST];
        name[3] = membership->second_side ? made[MADE_FIRST] : made[MADE_REMOTE_FIRST];
        name[4] = NONE;
    }
    const uint32_t shape = index_add(&player->shapes, name, sizeof name);
    RESERVE(player->shape_counts, player->shape_room, (size_t)shape + 1);
    name[5] = player->shape_counts[shape]++;
    membership->scope = index_add(&matching->scope_names, name, sizeof name);
    RESERVE(matching->scopes, matching->scope_room, (size_t)membership->scope + 1);
    matching->scopes[membership->scope].size = name[1];
}

static Membership *known_scope(Player *player, HandleKind kind, int64_t number) {
    Membership *membership = membership_of(player, kind, number);
    return membership && membership->known ? membership : nullptr;
}

static Wait offer_message(Matching *matching, const Membership *membership, Envelope envelope, int side) {
    if (!membership || envelope.peer < 0)
        return (Wait){WAITS_NOT};
    const bool from_second_side = membership->inter && membership->second_side == (side == SENDS);
    const int64_t name[] = {2 * (int64_t)membership->scope + from_second_side,
                            side == SENDS ? membership->rank : envelope.peer,
                            side == SENDS ? envelope.peer : membership->rank, envelope.tag};
    const uint32_t channel = index_add(&matching->channel_names, name, sizeof name);
    RESERVE(matching->channels, matching->channel_room, (size_t)channel + 1);
    return (Wait){side == SENDS ? WAITS_FOR_RECEIVE : WAITS_FOR_SEND, channel,
                  ++matching->channels[channel].offered[side]};
}

static Wait offer_collective(Matching *matching, Membership *membership, bool nonblocking) {
    if (!membership)
        return (Wait){WAITS_NOT};
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a membership has its scope
    matching->scopes[membership->scope].arrivals[nonblocking]++;
    return (Wait){nonblocking ? WAITS_FOR_ALL_STARTED : WAITS_FOR_ALL, membership->scope,
                  ++membership->collectives[nonblocking]};
}

static void offer(Matching *matching, Player *player, const Action *action, Wait waits[2]) {
    Membership *membership = action->call->signature->role == ROLE_GRID && action->made
                                 ? known_scope(player, HANDLE_GRID, action->made[MADE_NUMBER])
                                 : known_scope(player, action->scope_kind, action->scope);
    waits[0] = action->collective ? offer_collective(matching, membership, action->call->signature->nonblocking)
                                  : offer_message(matching, membership, action->send, SENDS);
    waits[1] = offer_message(matching, membership, action->receive, RECEIVES);
}

static Request *request_of(Player *player, int64_t number) {
    if (number <= 0 || number >= MOST_HANDLES)
        return nullptr;
    RESERVE(player->requests, player->request_room, (size_t)number + 1);
    return &player->requests[number];
}

static const Action *next_action(const Player *player) {
    const Script *script = &player->script;
    return player->next < script->step_count ? &script->actions[script->steps[player->next]] : nullptr;
}

static void arrive(Matching *matching, Player *player, const Action *action) {
    player->arrived = true;
    player->waits[0] = player->waits[1] = (Wait){WAITS_NOT};
    if (action->made && action->made_kind == HANDLE_GRID)
        join_scope(matching, player, HANDLE_GRID, action->made);
    if (!action->call->signature->persistent)
        offer(matching, player, action, player->waits);
}

/* With `buffered`, only what MPI could not do alone is waited for. */
static bool is_over(const Matching *matching, const Wait *wait, bool buffered) {
    switch (wait->kind) {
    case WAITS_FOR_RECEIVE:
        return buffered || matching->channels[wait->where].offered[RECEIVES] >= wait->turn;
    case WAITS_FOR_SEND:
        return matching->channels[wait->where].offered[SENDS] >= wait->turn;
    case WAITS_FOR_ALL:
    case WAITS_FOR_ALL_STARTED:
        return matching->scopes[wait->where].arrivals[wait->kind == WAITS_FOR_ALL_STARTED] >=
               matching->scopes[wait->where].size * wait->turn;
    default:
        return true;
    }
}

static bool is_ready(const Matching *matching, Player *player, bool buffered) {
    const Action *action = next_action(player);
    if (!action)
        return false;
    if (action->request)
        return true;
    for (int64_t i = 0; action->call->signature->role == ROLE_COMPLETE && i < action->requests.count; i++) {
        const Request *request = request_of(player, action->requests.items[i]);
        if (request && !is_over(matching, &request->wait, buffered))
            return false;
    }
    return is_over(matching, &player->waits[0], buffered) && is_over(matching, &player->waits[1], buffered);
}

static void note_listed(Matching *matching, const Wait waits[2]) {
    for (const Wait *wait = waits; wait < waits + 2; wait++) {
        if (wait->kind != WAITS_FOR_RECEIVE && wait->kind != WAITS_FOR_SEND)
            continue;
        int64_t *listed = matching->channels[wait->where].listed;
        if (wait->kind == WAITS_FOR_RECEIVE)
            matching->under_way += ++listed[SENDS] > listed[RECEIVES];
        else
            matching->under_way -= ++listed[RECEIVES] <= listed[SENDS];
    }
}

static void make_call(Matching *matching, Player *player) {
    const Action *action = next_action(player);
    const Signature *signature = action->call->signature;
    Request *made = request_of(player, action->request);
    note_listed(matching, player->waits);
    if (made)
        *made = (Request){player->waits[player->waits[0].kind == WAITS_NOT],
                          signature->persistent ? action : nullptr};
    for (int64_t i = 0; i < action->requests.count; i++) {
        Request *request = request_of(player, action->requests.items[i]);
        Wait waits[2] = {{WAITS_NOT}, {WAITS_NOT}};
        if (request && request->persistent && signature->role == ROLE_START)
            offer(matching, player, request->persistent, waits);
        note_listed(matching, waits);
        if (request)
            request->wait = waits[waits[0].kind == WAITS_NOT];
    }
    if (action->made && action->made_kind != HANDLE_GRID)
        join_scope(matching, player, action->made_kind, action->made);
    player->next++;
    player->arrived = false;
    matching->listed++;
}

typedef struct {
    uint32_t line;
    int64_t player;
    int64_t first; /* the lowest player with that line */
} Mover;

static int by_line(const void *left, const void *right) {
    const Mover *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return a->line != b->line ? (a->line < b->line ? -1 : 1)
                              : (a->player > b->player) - (a->player < b->player);
}

/* The ranks are kept as the first and last of each run. */
static void add_item(Matching *matching, const Mover *movers, size_t count, int64_t *runs) {
    CallList *list = matching->list;
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t rank = matching->players[movers[i].player].rank;
        if (used == 0 || runs[used - 1] != rank - 1) {
            runs[used] = rank;
            used += 2;
        }
        runs[used - 1] = rank;
    }
    RESERVE(list->items, list->room, list->count + 1);
    list->items[list->count++] =
        (ListItem){movers[0].line, index_add(&list->rank_sets, runs, used * sizeof *runs)};
}

/* Ranks with the same call share an item, and items come in the order of their lowest ranks. */
static void list_round(Matching *matching, Mover *movers, size_t count, int64_t *runs) {
    qsort(movers, count, sizeof *movers, by_line);
    for (size_t i = 0; i < count; i++)
        movers[i].first =
            i > 0 && movers[i].line == movers[i - 1].line ? movers[i - 1].first : movers[i].player;
    qsort(movers, count, sizeof *movers, by_line);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && movers[end].line == movers[start].line)
            end++;
        add_item(matching, movers + start, end - start, runs);
    }
    for (size_t i = 0; i < count; i++)
        make_call(matching, &matching->players[movers[i].player]);
}

/* If the logs are whole and yet nobody can move, the program did what this matching cannot follow, and the rank
 * that is furthest behind goes on. */
static size_t find_movers(Matching *matching, bool whole, Mover *movers) {
    size_t count = 0;
    Player *const players = matching->players;
    int64_t behind = NONE;
    for (int64_t i = 0; i < matching->count; i++) {
        const Action *action = next_action(&players[i]);
        if (action && !players[i].arrived)
            arrive(matching, &players[i], action);
        if (action && (behind == NONE || players[i].next < players[behind].next))
            behind = i;
    }
    for (int buffered = 0; buffered < 2 && count == 0; buffered++)
        for (int64_t i = 0; i < matching->count; i++)
            if (is_ready(matching, &players[i], buffered))
                movers[count++] = (Mover){next_action(&players[i])->line, i};
    if (count == 0 && whole && behind != NONE)
        movers[count++] = (Mover){next_action(&players[behind])->line, behind};
    return count;
}

static void free_matching(Matching *matching) {
    for (Player *player = matching->players; player < matching->players + matching->count; player++) {
        script_free(&player->script);
        for (int kind = 0; kind < HANDLE_KINDS; kind++)
            free(player->memberships[kind]);
        free(player->requests);
        free(player->shape_counts);
        index_free(&player->shapes);
    }
    free(matching->players);
    free(matching->scopes);
    free(matching->channels);
    index_free(&matching->scope_names);
    index_free(&matching->channel_names);
}

CallList match_calls(const Rank *ranks, int64_t count, int64_t total) {
    CallList list = {.count = 0};
    Matching matching = {text_calloc((size_t)count, sizeof(Player)), count, .list = &list};
    bool whole = true;
    for (int64_t i = 0; i < count; i++) {
        Player *player = &matching.players[i];
        const int64_t rank = player->rank = ranks[i].head->rank;
        player->script = script_read(&ranks[i], &list.lines);
        whole &= player->script.whole;
        list.left_out += (int64_t)player->script.step_count;
        join_scope(&matching, player, HANDLE_COMM,
                   (int64_t[MADE_ITEMS]){LOGGED_WORLD, rank, total, 0, total > 1, total - 1});
        join_scope(&matching, player, HANDLE_COMM, (int64_t[MADE_ITEMS]){LOGGED_SELF, 0, 1, rank, rank, rank});
    }
    Mover *movers = text_calloc((size_t)count, sizeof *movers);
    int64_t *runs = text_calloc(2 * (size_t)count, sizeof *runs), agreed_calls = 0;
    size_t agreed_items = 0;
    for (size_t moving; (moving = find_movers(&matching, whole, movers)) > 0;) {
        list_round(&matching, movers, moving, runs);
        if (whole || matching.under_way == 0) {
            agreed_items = list.count;
            agreed_calls = matching.listed;
        }
    }
    list.count = agreed_items;
    list.left_out -= agreed_calls;
    free(runs);
    free(movers);
    free_matching(&matching);
    return list;
}

void call_list_free(CallList *list) {
    index_free(&list->lines);
    index_free(&list->rank_sets);
    free(list->items);
}
