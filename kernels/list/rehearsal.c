#include "kernels/list/rehearsal.h"

#include "kernels/failure.h"

/* By then a list has long been repeating itself. */
enum { MOST_REHEARSED_CALLS = 4000000 };

static int start_requests(Stage *stage, Actor *actor, Value requests) {
    for (int64_t i = 0; i < requests.count; i++) {
        Name *request = actor_name(actor, HANDLE_REQUEST, requests.items[i]);
        Await awaits[2];
        if (request->state == NAME_ABSENT)
            continue;
        if (!request->maker || !list_call(stage->list, request->maker)->signature->persistent ||
            request->await.kind != AWAITS_NOTHING)
            return STAGE_FAIL(stage, actor->line,
                              "only a persistent request that is not under way can be started");
        TRY(traffic_offer(stage, actor, request->maker, awaits));
        request->await = awaits[awaits[0].kind == AWAITS_NOTHING];
    }
    return 0;
}

static int arrive(Stage *stage, Actor *actor) {
    const ListLine *line = actor->line;
    actor->arrived = true;
    actor->awaits[0] = actor->awaits[1] = (Await){AWAITS_NOTHING};
    if (line->kind == LINE_END)
        return traffic_meet(stage, &actor->steps, (Entry){line}, actor->awaits);
    const Call *call = list_call(stage->list, line);
    bool absent = !stage->list->calls[line->call]->replayed;
    TRY(!absent && names_check(stage, actor, &absent));
    if (!absent && stage->ties)
        tie_call(stage, actor, traffic_scope(actor, call));
    if (!absent && call->signature->role == ROLE_START)
        return start_requests(stage, actor, call_requests(call, &(int){0}));
    TRY(!absent && !call->signature->persistent && traffic_offer(stage, actor, line, actor->awaits));
    if (!absent && streq(call->name, "MPI_Cancel")) {
        Name *request = actor_name(actor, HANDLE_REQUEST, call_integer(call, "request", 0));
        traffic_withdraw(stage, &request->await);
        request->await.kind = AWAITS_NOTHING;
    }
    TRY(names_settle(stage, actor, absent));
    if (call->signature->nonblocking)
        actor->awaits[0].kind = actor->awaits[1].kind = AWAITS_NOTHING;
    return 0;
}

static Value completed_by(const Stage *stage, const Actor *actor) {
    const Call *call = actor->line->kind == LINE_CALL ? list_call(stage->list, actor->line) : nullptr;
    return call && call->signature->role == ROLE_COMPLETE ? call_requests(call, &(int){0}) : (Value){nullptr};
}

/* NULL if the actor can go on. */
static const Await *obstacle(const Stage *stage, const Actor *actor, bool buffered, const ListLine **line) {
    const Value requests = completed_by(stage, actor);
    *line = actor->line;
    for (int i = 0; i < 2; i++)
        if (!traffic_is_over(stage, &actor->awaits[i], buffered))
            return &actor->awaits[i];
    for (int64_t i = 0; i < requests.count; i++) {
        const Name *request = actor_name(actor, HANDLE_REQUEST, requests.items[i]);
        *line = request->maker;
        if (!traffic_is_over(stage, &request->await, buffered))
            return &request->await;
    }
    return nullptr;
}

static void find_next_line(const Stage *stage, Actor *actor, size_t main_loop) {
    do
        actor->line = list_next(stage->list, &actor->cursor);
    while (actor->line &&
           (actor->line->kind == LINE_END ? actor->line->partner != main_loop && main_loop != EVERY_LOOP
                                          : !list_names_rank(stage->list, actor->line, actor->rank)));
    actor->arrived = false;
}

static void leave(const Stage *stage, Actor *actor) {
    const Value requests = completed_by(stage, actor);
    for (int64_t i = 0; i < requests.count; i++) {
        Name *request = actor_name(actor, HANDLE_REQUEST, requests.items[i]);
        request->await.kind = AWAITS_NOTHING;
        if (request->maker && !list_call(stage->list, request->maker)->signature->persistent)
            request->state = NAME_UNMADE;
    }
}

static int refuse_standstill(const Stage *stage, const Actor *actor) {
    static const char *const reasons[] = {[AWAITS_RECEIVE] = "no receive matches it",
                                          [AWAITS_SEND] = "no send matches it",
                                          [AWAITS_ALL] =
                                              "not all ranks of its communicator or grid make that call"};
    const ListLine *line;
    const Await *await = obstacle(stage, actor, true, &line);
    return STAGE_FAIL(stage, line, "rank %lld would wait for ever in %s: %s, or the ranks wait for each other",
                      (long long)actor->rank,
                      line->kind == LINE_END ? "the end of a step" : list_call(stage->list, line)->name,
                      reasons[await->kind]);
}

static int refuse_leftovers(const Stage *stage) {
    for (const Channel *channel = stage->channels; channel < stage->channels + stage->channel_names.count;
         channel++)
        if (channel->head < channel->count) {
            const Offer *offer = &channel->waiting[channel->head];
            return STAGE_FAIL(stage, offer->line, "nothing matches this %s of rank %lld",
                              list_call(stage->list, offer->line)->name, (long long)offer->rank);
        }
    return 0;
}

/* Each actor goes as far as it can. A send is taken as buffered only when no one can move otherwise. */
static int act(Stage *stage, size_t main_loop, bool recorded) {
    Actor *const end = stage->actors + stage->list->ranks;
    int64_t calls = 0;
    for (bool buffered = false; calls < MOST_REHEARSED_CALLS;) {
        const int64_t before = calls;
        const Actor *waiting = nullptr;
        for (Actor *actor = stage->actors; actor < end; actor++) {
            for (const ListLine *line; actor->line && calls < MOST_REHEARSED_CALLS; calls++) {
                calls += !actor->arrived;
                TRY(!actor->arrived && arrive(stage, actor));
                if (obstacle(stage, actor, buffered, &line))
                    break;
                leave(stage, actor);
                find_next_line(stage, actor, main_loop);
            }
            waiting = !waiting && actor->line ? actor : waiting;
        }
        if (!waiting)
            return !recorded && refuse_leftovers(stage);
        if (calls == before && buffered)
            return refuse_standstill(stage, waiting);
        buffered = calls == before;
    }
    return 0;
}

static int rehearse(const List *list, size_t main_loop, bool recorded, Ties *ties) {
    Stage stage = {list, text_calloc((size_t)list->ranks, sizeof(Actor)), ties};
    for (int64_t rank = 0; rank < list->ranks; rank++) {
        stage.actors[rank].rank = rank;
        find_next_line(&stage, &stage.actors[rank], main_loop);
    }
    names_start(&stage);
    const int status = act(&stage, main_loop, recorded);
    tie_leftovers(&stage);
    for (int64_t rank = 0; rank < list->ranks; rank++)
        for (int kind = 0; kind < HANDLE_KINDS; kind++)
            free(stage.actors[rank].names[kind]);
    for (size_t i = 0; i < stage.channel_names.count; i++)
        free(stage.channels[i].waiting);
    for (size_t i = 0; i < stage.context_count; i++) {
        for (size_t k = 0; k < stage.contexts[i].room; k++)
            free(stage.contexts[i].entries[k].bytes);
        free(stage.contexts[i].entries);
    }
    free(stage.channels);
    free(stage.contexts);
    free(stage.actors);
    index_free(&stage.groups);
    index_free(&stage.channel_names);
    return status;
}

int list_rehearse(const List *list, size_t main_loop, bool recorded) {
    return rehearse(list, main_loop, recorded, nullptr);
}

/* A few turns of a loop show its ties, unless its count must match another loop's. */
int list_find_ties(const List *list, Ties *ties) {
    enum { ENOUGH_TURNS = 16 };
    List brief = *list;
    brief.lines = text_calloc(list->count, sizeof *brief.lines);
    for (size_t i = 0; i < list->count; i++) {
        brief.lines[i] = list->lines[i];
        brief.lines[i].repeats = list->lines[i].repeats < ENOUGH_TURNS ? list->lines[i].repeats : ENOUGH_TURNS;
    }
    *ties = ties_create(list);
    const int status = rehearse(&brief, list->count, false, ties);
    free(brief.lines);
    if (status == 0)
        return 0;
    failure_clear();
    ties_free(ties);
    *ties = ties_create(list);
    return rehearse(list, list->count, true, ties);
}
