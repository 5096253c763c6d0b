#include "kernels/list/ties.h"

typedef struct {
    int64_t line, maker, kind;
} Need;

typedef struct {
    int64_t line, request;
} Wait;

Ties ties_create(const List *list) {
    const Ties ties = {text_calloc(list->count + 1, sizeof(LineTies)), list->count};
    for (size_t i = 0; i < list->count; i++)
        ties.lines[i].group = (uint32_t)i;
    return ties;
}

void ties_free(Ties *ties) {
    free(ties->lines);
    index_free(&ties->needs);
    index_free(&ties->waits);
    index_free(&ties->classes);
    numbers_free(&ties->feeders);
    numbers_free(&ties->class_lines);
}

size_t ties_group(const Ties *ties, size_t line) {
    LineTies *lines = ties->lines;
    while (lines[line].group != line)
        line = lines[line].group = lines[lines[line].group].group;
    return line;
}

/* A group's first line stands for it. */
void ties_join(Ties *ties, size_t line, size_t other) {
    const size_t a = ties_group(ties, line), b = ties_group(ties, other);
    ties->lines[a > b ? a : b].group = (uint32_t)(a < b ? a : b);
}

static void join_under_key(Ties *ties, size_t line, Index *keys, Numbers *lines, const void *key,
                           size_t length) {
    const uint32_t number = index_add(keys, key, length);
    if (number == lines->count)
        numbers_add(lines, (int64_t)line);
    ties_join(ties, line, (size_t)lines->items[number]);
}

void ties_join_class(Ties *ties, size_t line, const char *name) {
    ties->lines[line].unfollowed = true;
    join_under_key(ties, line, &ties->classes, &ties->class_lines, name, strlen(name));
}

void ties_need(Ties *ties, size_t line, size_t maker, HandleKind kind) {
    index_add(&ties->needs, &(Need){(int64_t)line, (int64_t)maker, kind}, sizeof(Need));
}

/* The ranks of one line must all keep a request, or all lose it. */
void ties_feed(Ties *ties, size_t line, int64_t request, size_t maker) {
    join_under_key(ties, maker, &ties->waits, &ties->feeders, &(Wait){(int64_t)line, request}, sizeof(Wait));
}

void ties_note(int64_t *noted, int64_t value) {
    *noted = *noted == 0 || *noted == value ? value : TIES_VARIES;
}

int64_t ties_feeder(const Ties *ties, size_t line, int64_t request) {
    const int64_t number = index_find(&ties->waits, &(Wait){(int64_t)line, request}, sizeof(Wait));
    return number < 0 ? -1 : ties->feeders.items[number];
}

bool ties_is_fed(const Ties *ties, const List *list, size_t line, const bool *kept) {
    const Call *call = list_call(list, &list->lines[line]);
    if (call->signature->role != ROLE_START && call->signature->role != ROLE_COMPLETE)
        return true;
    const Value requests = call_requests(call, &(int){});
    for (int64_t i = 0; i < requests.count; i++) {
        const int64_t feeder = ties_feeder(ties, line, requests.items[i]);
        if (feeder >= 0 && kept[feeder])
            return true;
    }
    return false;
}

/* Marks the groups of the marked lines, and follows the needs forwards or backwards until nothing is added. */
static void spread(const Ties *ties, bool *marked, bool to_makers, unsigned ignored) {
    for (size_t i = 0; i < ties->count; i++)
        marked[ties_group(ties, i)] |= marked[i];
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < ties->needs.count; i++) {
            const Need *need = index_key(&ties->needs, i);
            const size_t user = ties_group(ties, (size_t)need->line),
                         maker = ties_group(ties, (size_t)need->maker);
            const size_t from = to_makers ? user : maker, to = to_makers ? maker : user;
            if (marked[from] && !marked[to] && !(ignored >> need->kind & 1))
                marked[to] = grew = true;
        }
    }
    for (size_t i = 0; i < ties->count; i++)
        marked[i] = marked[ties_group(ties, i)];
}

void ties_keep_needed(const Ties *ties, bool *kept, unsigned ignored) {
    for (uint32_t i = 0; i < ties->waits.count; i++)
        kept[ties->feeders.items[i]] |= kept[((const Wait *)index_key(&ties->waits, i))->line];
    spread(ties, kept, true, ignored);
    for (uint32_t i = 0; i < ties->waits.count; i++)
        kept[((const Wait *)index_key(&ties->waits, i))->line] |= kept[ties->feeders.items[i]];
}

void ties_drop_dependants(const Ties *ties, bool *dropped) {
    spread(ties, dropped, false, 0);
}

int64_t ties_first_user(const Ties *ties, size_t line) {
    for (uint32_t i = 0; i < ties->needs.count; i++) {
        const Need *need = index_key(&ties->needs, i);
        if (ties_group(ties, (size_t)need->maker) == ties_group(ties, line) &&
            ties_group(ties, (size_t)need->line) != ties_group(ties, line))
            return need->line;
    }
    return -1;
}
