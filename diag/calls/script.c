#include "diag/calls/script.h"

#include "diag/probe/watch_names.h"

/* A loop can run for longer than anyone could list. */
enum { MOST_STEPS = 1 << 26, MOST_REQUESTS = 1 << 15 };

typedef struct {
    Script *script;
    Index *lines;
    Index variants;  /* a call and a match, numbered as the actions are */
    uint32_t *plain; /* for each call, its action without a match, from 1 */
    size_t plain_room;
    size_t *made_at; /* for each request, the step that made it */
} Reading;

static Envelope envelope_of(const Call *call, const char *peer, const char *tag, Match match) {
    Envelope envelope = {call_integer(call, peer, -1), call_integer(call, tag, call_integer(call, "tag", -1))};
    if (match.known && envelope.peer == LOGGED_ANY_SOURCE)
        envelope.peer = match.source;
    if (match.known && envelope.tag == LOGGED_ANY_TAG)
        envelope.tag = match.tag;
    return envelope.tag < 0 ? (Envelope){-1} : envelope;
}

/* The first communicator or window. A redistribution's own grid comes after its matrices'. */
static void find_scope(const Call *call, Action *action) {
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const Value value = call->values[i];
        const bool is_scope = argument->detail == HANDLE_COMM || argument->detail == HANDLE_WINDOW ||
                              argument->detail == HANDLE_GRID;
        if (!value.items)
            continue;
        if (argument->kind == ARG_NEW_HANDLE && is_scope) {
            action->made = value.items;
            action->made_kind = argument->detail;
        } else if (argument->kind == ARG_NEW_HANDLE && argument->detail == HANDLE_REQUEST) {
            action->request = value.items[0];
        } else if (argument->kind == ARG_REQUESTS || argument->kind == ARG_SOME_REQUESTS) {
            action->requests = value;
        } else if (argument->kind == ARG_MATRIX && action->scope == LOGGED_NULL) {
            action->scope_kind = HANDLE_GRID;
            action->scope = value.items[MATRIX_GRID];
        } else if ((argument->kind == ARG_HANDLE || argument->kind == ARG_FREED_HANDLE) && is_scope &&
                   (action->scope == LOGGED_NULL || argument->detail == HANDLE_GRID)) {
            action->scope_kind = argument->detail;
            action->scope = value.items[0];
        }
    }
}

static Action action_of(const Call *call, Match match, Index *lines) {
    const Role role = call->signature->role;
    Text text = {};
    call_text(call, match, &text);
    Action action = {call, index_add(lines, text.data, text.length), .collective = role >= ROLE_COLLECTIVE,
                     .send = {-1}, .receive = {-1}};
    text_free(&text);
    find_scope(call, &action);
    if (role == ROLE_INIT || role == ROLE_FINALIZE) {
        action.collective = true;
        action.scope = LOGGED_WORLD;
    }
    if (role == ROLE_SEND || role == ROLE_SEND_RECEIVE)
        action.send = envelope_of(call, "dest", "sendtag", (Match){false});
    if (role == ROLE_RECEIVE || role == ROLE_SEND_RECEIVE)
        action.receive = envelope_of(call, "source", "recvtag", match);
    return action;
}

static uint32_t find_action(Reading *reading, const Call *call, Match match) {
    Script *script = reading->script;
    const size_t known = reading->variants.count;
    const int64_t key[] = {call->id, match.known, match.source, match.tag};
    const uint32_t action = index_add(&reading->variants, key, sizeof key);
    if (action == known) {
        RESERVE(script->actions, script->action_room, known + 1);
        script->actions[action] = action_of(call, match, reading->lines);
    }
    return action;
}

/* A wait tells what the wildcards of its receives matched. A persistent receive may match another each time. */
static void resolve_wildcards(Reading *reading, const Call *call) {
    Script *script = reading->script;
    const Value matches = call->values[signature_find_kind(call->signature, ARG_STATUS)];
    for (int64_t i = 0; i + 2 < matches.count; i += 3) {
        const size_t made_at =
            (uint64_t)matches.items[i] < MOST_REQUESTS ? reading->made_at[matches.items[i]] : 0;
        const Call *maker = made_at ? script->actions[script->steps[made_at - 1]].call : nullptr;
        if (maker && maker->signature->nonblocking && matches.items[i + 1] >= 0)
            script->steps[made_at - 1] =
                find_action(reading, maker, (Match){true, matches.items[i + 1], matches.items[i + 2]});
    }
}

static void add_step(Reading *reading, const Call *call) {
    Script *script = reading->script;
    RESERVE(reading->plain, reading->plain_room, (size_t)call->id + 1);
    if (!reading->plain[call->id])
        reading->plain[call->id] = find_action(reading, call, call_match(call)) + 1;
    RESERVE(script->steps, script->step_room, script->step_count + 1);
    script->steps[script->step_count++] = reading->plain[call->id] - 1;
    const int64_t request = script->actions[reading->plain[call->id] - 1].request;
    if (request > 0 && request < MOST_REQUESTS)
        reading->made_at[request] = script->step_count;
    if (call->signature->role == ROLE_COMPLETE)
        resolve_wildcards(reading, call);
}

static void name_saved_inputs(Reading *reading, const SolveLog *log) {
    Script *script = reading->script;
    if (log->saved_call < 1 || (uint64_t)log->saved_call > script->step_count)
        return;
    uint32_t *step = &script->steps[log->saved_call - 1];
    Call *call = script->saved = text_malloc(sizeof *call);
    *call = *script->actions[*step].call;
    call->id = UINT32_MAX;
    call->files = text_calloc(MOST_ARGUMENTS + 1, sizeof *call->files);
    for (int i = 0; i < call->signature->count; i++)
        if (log->saved_matrices >> i & 1)
            call->files[i] = text_format(WATCH_INPUT, call->name, call->signature->arguments[i].name);
    *step = find_action(reading, call, (Match){false});
}

Script script_read(const Rank *rank, Index *lines) {
    Script script = {call_reader_open(rank)};
    Reading reading = {&script, lines, .made_at = text_calloc(MOST_REQUESTS, sizeof(size_t))};
    for (const Call *call; script.step_count < MOST_STEPS && (call = call_reader_next(script.reader));)
        add_step(&reading, call);
    const bool current = (int64_t)script.step_count == rank->head->listed_calls;
    script.whole = current && rank->head->exit.state == RANK_FINISHED;
    const Call *open = call_reader_open_call(script.reader, OPEN_MPI_CALL);
    if (!open && !rank->head->lists_all_mpi)
        open = call_reader_open_call(script.reader, OPEN_ROUTINE);
    if (open && current)
        add_step(&reading, open);
    name_saved_inputs(&reading, &rank->head->solves);
    index_free(&reading.variants);
    free(reading.plain);
    free(reading.made_at);
    return script;
}

void script_free(Script *script) {
    call_reader_close(script->reader);
    for (int i = 0; script->saved && i <= MOST_ARGUMENTS; i++)
        free(script->saved->files[i]);
    free(script->saved ? script->saved->files : nullptr);
    free(script->saved);
    free(script->actions);
    free(script->steps);
}
