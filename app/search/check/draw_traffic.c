/* Collectives and messages. */
#include "app/search/check/draw.h"

#include <ctype.h>

static const char COLLECTIVES[] =
    "Bcast Reduce Allreduce Gather Gatherv Scatter Scatterv Allgather Allgatherv Alltoall Alltoallv "
    "Alltoallw Reduce_scatter Reduce_scatter_block Scan Exscan Barrier Neighbor_allgather "
    "Neighbor_alltoall Neighbor_allgatherv Neighbor_alltoallv Neighbor_alltoallw";
const int64_t collective_forms = 2 * 22;

typedef struct {
    Draw *draw;
    Phrase name;
    const char *comm;
    int64_t size, first, step; /* member i is rank first + i * step */
    int64_t root;
    bool nonblocking, in_place, uneven, backwards;
    Shape sent, taken;
    int64_t number_bytes, unit, units; /* a message is a count of units of so many numbers */
    uint64_t dice;
} Collective;

static void choose_communicator(Collective *c) {
    Draw *draw = c->draw;
    const int64_t kind = starts_with(c->name.s, "Neighbor") ? -1 : draw_below(draw, 6), last = draw->ranks - 1;
    *c = (Collective){draw, c->name, kind < 3 ? "made" : "world", draw->ranks, 0, 1};
    if (kind == -1) {
        draw_line(draw, "made = MPI_Cart_create comm_old=world ndims=1 dims=%lld periods=0 reorder=0",
                  (long long)c->size);
    } else if (kind == 0 && last > 0) {
        draw_line(draw,
                  "0: MPI_Comm_split comm=world color=MPI_UNDEFINED key=0\n1-%lld: made = MPI_Comm_split "
                  "comm=world color=1 key=0",
                  (long long)last);
        c->size--;
        c->first = 1;
    } else if (kind == 1) {
        for (long long rank = 0; rank <= last; rank++)
            draw_line(draw, "%lld: made = MPI_Comm_split comm=world color=0 key=%lld", rank, -rank);
        c->first = last;
        c->step = -1;
    } else if (kind < 3) {
        draw_line(draw, "made = MPI_Comm_dup comm=world");
    }
}

/* In place, an all-to-all's counts must be the same both ways. */
static int64_t units_between(const Collective *c, int64_t from, int64_t to) {
    const bool both = strstr(c->name.s, "toall");
    const int64_t low = from < to || !c->in_place ? from : to, high = from + to - low;
    const int64_t pair = both ? low * c->size + high : c->name.s[0] == 'S' || c->name.s[0] == 'R' ? to : from;
    Draw dice = {c->dice + 64 * (uint64_t)pair};
    return !c->uneven ? c->units : draw_one_in(&dice, 4) ? 0 : draw_below(&dice, c->units + 2);
}

static void add_numbers(Text *text, const char *name, const int64_t *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        text_add(text, "%s%s%s%lld", i ? "," : " ", i ? "" : name, i ? "" : "=", (long long)numbers[i]);
}

/* One side of a member's call. `displacements` is NULL where it has one count for all. Where each peer has a
 * datatype, every second one gets the other side's. */
static void add_side(const Collective *c, int64_t member, bool sends, const char *displacements, Text *text) {
    const Shape *const shapes[] = {sends ? &c->sent : &c->taken, sends ? &c->taken : &c->sent};
    const char *side = sends ? "send" : "recv";
    const bool typed = c->name.s[strlen(c->name.s) - 1] == 'w';
    const int64_t peers = !displacements ? 1 : c->name.s[0] == 'N' ? 2 : c->size;
    int64_t *counts = text_calloc(2 * (size_t)peers, sizeof *counts), *starts = counts + peers;
    for (int64_t turn = 0, next = 0; turn < peers; turn++) {
        const int64_t i = c->backwards ? peers - 1 - turn : turn, peer = displacements ? i : c->root;
        const Shape *shape = shapes[typed && i % 2];
        counts[i] = (sends ? units_between(c, member, peer) : units_between(c, peer, member)) * c->unit /
                    shape->numbers;
        starts[i] = next;
        next += typed ? (counts[i] * shape->extent + SHAPE_FARTHEST_START) * c->number_bytes
                      : counts[i] + (int64_t)(c->dice % 3);
    }
    add_numbers(text, phrase_of("%scount%s", side, displacements ? "s" : "").s, counts, peers);
    if (displacements)
        add_numbers(text, displacements, starts, peers);
    text_add(text, " %stype%s=%s", side, typed ? "s" : "", shapes[0]->name.s);
    for (int64_t i = 1; typed && i < peers; i++)
        text_add(text, ",%s", shapes[i % 2]->name.s);
    free(counts);
}

static void add_move(const Collective *c, int64_t member, Text *text) {
    const char last = c->name.s[strlen(c->name.s) - 1];
    const bool varies = last == 'v' || last == 'w', both = strstr(c->name.s, "toall"),
               scatters = c->name.s[0] == 'S';
    const bool rooted = scatters || c->name.s[0] == 'G', has_all = !rooted || member == c->root,
               in_place = c->in_place && has_all;
    if (in_place)
        text_add(text, " %sbuf=MPI_IN_PLACE", scatters ? "recv" : "send");
    if (scatters ? has_all : !in_place)
        add_side(c, member, true, varies && both ? "sdispls" : varies && scatters ? "displs" : nullptr, text);
    if (scatters ? !in_place : has_all)
        add_side(c, member, false, varies && both ? "rdispls" : varies && !scatters ? "displs" : nullptr, text);
    if (rooted)
        text_add(text, " root=%lld", (long long)c->root);
}

static void add_reduction(const Collective *c, int64_t member, Text *text) {
    const bool rooted = streq(c->name.s, "Reduce"), each = streq(c->name.s, "Reduce_scatter");
    if (c->in_place && (!rooted || member == c->root))
        text_add(text, " sendbuf=MPI_IN_PLACE");
    text_add(text, " %s=", each ? "recvcounts" : strchr(c->name.s, '_') ? "recvcount" : "count");
    for (int64_t i = 0; i < (each ? c->size : 1); i++)
        text_add(text, "%s%lld", i ? "," : "", (long long)units_between(c, 0, i));
    text_add(text, " datatype=%s op=%s", c->sent.name.s, c->draw->made.op.s[0] ? c->draw->made.op.s : "own");
    if (rooted)
        text_add(text, " root=%lld", (long long)c->root);
}

static bool reduces(const Collective *c) {
    return strcasestr(c->name.s, "reduce") || strcasestr(c->name.s, "scan");
}

static void choose_data(Collective *c) {
    Draw *draw = c->draw;
    const bool own_operator = reduces(c) && draw_one_in(draw, 4),
               unlike = !reduces(c) && draw_one_in(draw, strchr(c->name.s, 'w') ? 2 : 4);
    if (reduces(c) && !own_operator)
        draw_operation(draw);
    const Phrase type = draw->made.type.s[0] ? draw->made.type : draw_number_type(draw);
    c->sent = c->taken =
        draw_shape(draw, "sent", type.s, (own_operator || !reduces(c)) && draw_one_in(draw, 2));
    if (unlike)
        c->taken = draw_shape(draw, "taken", type.s, !c->sent.derived || draw_one_in(draw, 2));
    if (own_operator)
        draw_line(draw, "own = MPI_Op_create commute=%d", draw->forced || draw_one_in(draw, 2));
    c->number_bytes = type_bytes(type.s);
    c->unit = unlike ? SHAPE_UNIT : c->sent.numbers;
    c->units = draw_count(draw, c->unit * c->number_bytes);
    c->dice = draw->dice * 4096;
}

static void add_member(const Collective *c, int64_t member) {
    const long long rank = c->first + member * c->step;
    const Shape *shape = member == c->root ? &c->sent : &c->taken;
    Text text = {};
    text_add(&text, "%s", "");
    if (streq(c->name.s, "Bcast"))
        text_add(&text, " count=%lld datatype=%s root=%lld", (long long)(c->units * c->unit / shape->numbers),
                 shape->name.s, (long long)c->root);
    else if (reduces(c))
        add_reduction(c, member, &text);
    else if (!streq(c->name.s, "Barrier"))
        add_move(c, member, &text);
    draw_line(c->draw, "%lld: %s%s%s comm=%s", rank, c->nonblocking ? "r = " : "", c->draw->made.routine.s,
              text.data, c->comm);
    if (c->nonblocking)
        draw_line(c->draw, "%lld: MPI_Wait request=r", rank);
    if (!streq(c->comm, "world"))
        draw_line(c->draw, "%lld: MPI_Comm_free comm=made", rank);
    text_free(&text);
}

/* The routines take turns, so that a short search has each of them, in place and not. */
void draw_collective(Draw *draw) {
    Collective c = {draw, word_at(COLLECTIVES, draw->index / 2)};
    choose_communicator(&c);
    const char last = c.name.s[strlen(c.name.s) - 1];
    c.nonblocking = draw->index % 2;
    c.in_place = draw->index / collective_forms % 3 == 1 && c.name.s[0] != 'N';
    c.uneven = (last == 'v' || last == 'w' || streq(c.name.s, "Reduce_scatter")) && c.name.s[0] != 'N' &&
               !draw_one_in(draw, 3);
    c.backwards = draw_one_in(draw, 3);
    c.root = draw_below(draw, c.size);
    draw->made.routine = c.nonblocking
                             ? phrase_of("MPI_I%c%.40s", tolower((unsigned char)c.name.s[0]), c.name.s + 1)
                             : phrase_of("MPI_%.40s", c.name.s);
    choose_data(&c);
    for (int64_t member = 0; member < c.size; member++)
        add_member(&c, member);
    draw_shape_end(draw, &c.sent);
    if (!streq(c.taken.name.s, c.sent.name.s))
        draw_shape_end(draw, &c.taken);
    if (reduces(&c) && !draw->made.op.s[0])
        draw_line(draw, "MPI_Op_free op=own");
}

/* `form` is 0 for the blocking call, 1 for the one with a request, and 2 for the persistent one. */
static void add_message_call(Draw *draw, long long rank, const char *stem, int64_t form,
                             const char *arguments) {
    const Phrase name = form == 1 ? phrase_of("MPI_I%c%s", tolower((unsigned char)stem[0]), stem + 1)
                                  : phrase_of("MPI_%s%s", stem, form ? "_init" : "");
    draw_line(draw, "%lld: %s%s %s comm=world", rank, form ? "r = " : "", name.s, arguments);
    for (int turn = 0; turn < form; turn++) {
        if (form == 2)
            draw_line(draw, "%lld: MPI_Start request=r", rank);
        draw_line(draw, "%lld: %s", rank, draw_one_in(draw, 3) ? "MPI_Test request=r" : "MPI_Wait request=r");
    }
    if (form == 2)
        draw_line(draw, "%lld: MPI_Request_free request=r", rank);
    draw->made.routine = name;
}

void draw_message(Draw *draw) {
    const Phrase type = draw_number_type(draw);
    const Shape sent = draw_shape(draw, "sent", type.s, draw_one_in(draw, 2)),
                taken = draw_shape(draw, "taken", type.s, draw_one_in(draw, 2));
    const long long numbers = SHAPE_UNIT * draw_count(draw, SHAPE_UNIT * type_bytes(type.s)),
                    tag = draw_below(draw, 32768);
    const long long given = numbers / sent.numbers, room = numbers / taken.numbers + draw_below(draw, 2),
                    ranks = draw->ranks;
    const int64_t form = draw->index % 5;
    if (form < 3 && ranks > 1) {
        const long long from = draw_below(draw, ranks), to = (from + 1 + draw_below(draw, ranks - 1)) % ranks;
        add_message_call(
            draw, from, draw_word(draw, "Send Ssend").s, form,
            phrase_of("count=%lld datatype=%.30s dest=%lld tag=%lld", given, sent.name.s, to, tag).s);
        add_message_call(
            draw, to, "Recv", form,
            phrase_of("count=%lld datatype=%.30s source=%lld tag=%lld", room, taken.name.s, from, tag).s);
    }
    for (long long rank = 0; (form >= 3 || ranks == 1) && rank < ranks; rank++) {
        const Phrase ring = phrase_of("dest=%lld sendtag=%lld source=%lld recvtag=%lld comm=world",
                                      (rank + 1) % ranks, tag, (rank + ranks - 1) % ranks, tag);
        draw->made.routine = phrase_of(form == 4 ? "MPI_Sendrecv_replace" : "MPI_Sendrecv");
        if (form == 4)
            draw_line(draw, "%lld: MPI_Sendrecv_replace count=%lld datatype=%s %s", rank, given, sent.name.s,
                      ring.s);
        else
            draw_line(draw, "%lld: MPI_Sendrecv sendcount=%lld sendtype=%s recvcount=%lld recvtype=%s %s", rank,
                      given, sent.name.s, room, taken.name.s, ring.s);
    }
    draw_shape_end(draw, &sent);
    draw_shape_end(draw, &taken);
}
