/* What the rehearsal tells the ties, where they are asked for. */
#include "kernels/list/rehearsal.h"

static size_t place_of(const Stage *stage, const ListLine *line) {
    return (size_t)(line - stage->list->lines);
}

void tie_lines(const Stage *stage, const ListLine *line, const ListLine *other) {
    if (stage->ties && line && other)
        ties_join(stage->ties, place_of(stage, line), place_of(stage, other));
}

void tie_message(const Stage *stage, const Offer *sent, const Offer *taken) {
    tie_lines(stage, sent->line, taken->line);
    if (stage->ties)
        ties_note(&stage->ties->lines[place_of(stage, taken->line)].arriving, sent->bytes + 1);
}

/* A handle's commit and its free belong to its maker. */
void tie_handle(const Stage *stage, const Actor *actor, const Argument *argument, HandleKind kind,
                int64_t number) {
    const ListLine *maker = actor_name(actor, kind, number)->maker;
    if (!stage->ties || !maker)
        return;
    if (argument->kind == ARG_REQUESTS || argument->kind == ARG_SOME_REQUESTS)
        ties_feed(stage->ties, place_of(stage, actor->line), number, place_of(stage, maker));
    else if (argument->kind == ARG_FREED_HANDLE || argument->kind == ARG_POINTED_HANDLE)
        tie_lines(stage, actor->line, maker);
    else
        ties_need(stage->ties, place_of(stage, actor->line), place_of(stage, maker), kind);
}

/* The name under which a call goes with all others like it, where the rehearsal cannot match it; or NULL. */
static const char *class_of(const Call *call, bool has_scope) {
    const Role role = call->signature->role;
    if (signature_find(call->signature, "win") >= 0)
        return "windows";
    if (!call->signature->is_mpi && role == ROLE_OTHER &&
        call->signature->arguments[0].kind != ARG_FREED_HANDLE)
        return strstr(call->name, "2d") && !strstr(call->name, "sum") ? "messages of BLACS" : call->name;
    if (streq(call->name, "MPI_Comm_create_group") || streq(call->name, "MPI_Intercomm_create"))
        return call->name;
    if (has_scope || !call->signature->is_mpi)
        return nullptr;
    if (role >= ROLE_SEND && role <= ROLE_SEND_RECEIVE)
        return "messages";
    return role == ROLE_COLLECTIVE ? call->name : nullptr;
}

/* A probe waits for the message of the next receive, and a buffered send needs the buffer. */
void tie_call(const Stage *stage, Actor *actor, const Name *scope) {
    if (!stage->ties)
        return;
    const Call *call = list_call(stage->list, actor->line);
    const size_t line = place_of(stage, actor->line);
    const char *class = class_of(call, scope != nullptr);
    int64_t members = TIES_VARIES;
    stage->ties->lines[line].made = true;
    if (scope)
        group_members(stage, scope->group, &members);
    if (scope || call->signature->is_mpi)
        ties_note(&stage->ties->lines[line].members, members);
    if (class)
        ties_join_class(stage->ties, line, class);
    if (!scope && !call->signature->is_mpi && call->signature->role >= ROLE_GRID)
        ties_join_class(stage->ties, line, call->name);
    stage->ties->lines[line].unfollowed |= strstr(call->name, "eighbor") || strstr(call->name, "raph") ||
                                           strstr(call->name, "_range_") || streq(call->name, "MPI_Cart_sub");
    const bool probes = in_word_list("MPI_Probe MPI_Iprobe", call->name);
    if (probes || call->signature->role == ROLE_RECEIVE) {
        tie_lines(stage, actor->line, actor->probe);
        actor->probe = probes ? actor->line : nullptr;
    }
    if (streq(call->name, "MPI_Buffer_attach"))
        actor->attach = actor->line;
    if (actor->attach && strcasestr(call->name, "bsend"))
        ties_need(stage->ties, line, place_of(stage, actor->attach), HANDLE_MESSAGE);
}

void tie_leftovers(const Stage *stage) {
    for (const Actor *actor = stage->actors; stage->ties && actor < stage->actors + stage->list->ranks; actor++)
        for (int kind = 0; kind < HANDLE_KINDS; kind++)
            for (size_t number = 1; number <= stage->list->handles[kind].count; number++) {
                const Name *name = actor_name(actor, kind, (int64_t)number);
                if (name->state == NAME_LIVE && name->maker && !actor->line)
                    stage->ties->lines[place_of(stage, name->maker)].unfreed = true;
            }
}
