/* After each push, the end of what has been rolled so far is folded for as long as it repeats the body of the
 * loop before it, or repeats itself. */
#include "diag/calls/loops.h"

#include "diag/base/text.h"

/* A body is found if one of its items stands in it fewer times than this. */
enum { MOST_CANDIDATES = 48, BUCKETS = 1 << 16 };
static const uint64_t BASE = 0x9e3779b97f4a7c15U;

/* Places count from 1, so that 0 is none. */
struct Link {
    uint64_t prefix; /* a hash of everything up to this place */
    size_t earlier;  /* the last place before it with an entry of the same bucket */
    uint64_t lead;   /* a hash of the entry before it, which rules most candidates out at little cost */
};

static uint64_t hash_of(Rolled entry) {
    const uint64_t hash = (entry.item + 1) * BASE + entry.repeats * 0xbf58476d1ce4e5b9U;
    return (hash ^ hash >> 31) * BASE;
}

static size_t *bucket_of(const Loops *loops, Rolled entry) {
    return &loops->latest[hash_of(entry) >> 48];
}

static void put_on_top(Loops *loops, Rolled entry) {
    const size_t place = ++loops->count;
    RESERVE(loops->rolled, loops->room, place);
    RESERVE(loops->links, loops->link_room, place + 1);
    RESERVE(loops->powers, loops->power_room, place + 1);
    loops->powers[0] = 1;
    loops->powers[place] = loops->powers[place - 1] * BASE;
    loops->rolled[place - 1] = entry;
    loops->links[place] =
        (struct Link){loops->links[place - 1].prefix * BASE + hash_of(entry), *bucket_of(loops, entry),
                      place > 1 ? hash_of(loops->rolled[place - 2]) : 0};
    *bucket_of(loops, entry) = place;
    if (entry.repeats) {
        size_t length;
        loops_body(loops, &entry, &length);
        RESERVE(loops->due, loops->due_room, place + length + 1);
        loops->due[place + length] = place;
    }
}

static void take_off(Loops *loops, size_t count) {
    for (; count > 0; count--, loops->count--)
        *bucket_of(loops, loops->rolled[loops->count - 1]) = loops->links[loops->count].earlier;
}

static bool extend_loop(Loops *loops) {
    const size_t top = loops->count, place = top < loops->due_room ? loops->due[top] : 0;
    if (place == 0 || !loops->rolled[place - 1].repeats)
        return false;
    Rolled loop = loops->rolled[place - 1];
    size_t length;
    const Rolled *body = loops_body(loops, &loop, &length);
    if (length != top - place || memcmp(body, loops->rolled + place, length * sizeof *body) != 0)
        return false;
    take_off(loops, length + 1);
    loop.repeats++;
    put_on_top(loops, loop);
    return true;
}

static bool join_loops(Loops *loops) {
    const Rolled *last = loops->rolled + loops->count - 1;
    if (loops->count < 2 || !last[0].repeats || !last[-1].repeats || last[0].item != last[-1].item)
        return false;
    const Rolled joined = {last->item, last[0].repeats + last[-1].repeats};
    take_off(loops, 2);
    put_on_top(loops, joined);
    return true;
}

static uint64_t span_hash(const Loops *loops, size_t end, size_t length) {
    return loops->links[end].prefix - loops->links[end - length].prefix * loops->powers[length];
}

static bool begin_loop(Loops *loops) {
    const size_t top = loops->count;
    size_t place = loops->links[top].earlier;
    for (int tried = 0; tried < MOST_CANDIDATES && place > 0 && 2 * place >= top;
         tried++, place = loops->links[place].earlier) {
        const size_t length = top - place;
        const Rolled *body = loops->rolled + place;
        if ((length > 1 && loops->links[place].lead != loops->links[top].lead) ||
            span_hash(loops, top, length) != span_hash(loops, place, length) ||
            memcmp(body, body - length, length * sizeof *body) != 0)
            continue;
        const Rolled loop = {index_add(&loops->bodies, body, length * sizeof *body), 2};
        take_off(loops, 2 * length);
        put_on_top(loops, loop);
        return true;
    }
    return false;
}

void loops_push(Loops *loops, uint64_t item) {
    if (!loops->latest)
        loops->latest = text_calloc(BUCKETS, sizeof *loops->latest);
    put_on_top(loops, (Rolled){item, 0});
    while (extend_loop(loops) || join_loops(loops) || begin_loop(loops))
        continue;
}

void loops_free(Loops *loops) {
    index_free(&loops->bodies);
    free(loops->rolled);
    free(loops->links);
    free(loops->due);
    free(loops->latest);
    free(loops->powers);
}
