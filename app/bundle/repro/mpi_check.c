/* What a checked MPI call sends, and what it must receive. The expected buffer is filled before the call, and
 * then compared whole, so that bytes outside the datatype count too. */
#include "app/bundle/repro/printer.h"

#include <math.h>

typedef struct {
    Printer *printer;
    const Call *call;
    const Buffers *buffers;
    const char *me; /* the rank in the call's communicator */
    int64_t members;
} Check;

static bool sends_message(const Call *call) {
    return call->signature->role == ROLE_SEND || call->signature->role == ROLE_SEND_RECEIVE;
}

/* A receive can be checked only if every send is filled. */
bool mpi_is_checked(const Printer *printer) {
    Signature wanted;
    signature_of(symptom_outermost(&printer->job->symptom), &wanted);
    const bool of_messages = wanted.role == ROLE_RECEIVE || wanted.role == ROLE_SEND_RECEIVE;
    return printer->sign == SIGN_ANSWER && (printer->at_fault || (of_messages && sends_message(printer->call)));
}

static const char *cleared(const Check *c, const Phrase *name) {
    const double bytes = name == &c->buffers->sent ? c->buffers->sent_bytes : c->buffers->received_bytes;
    const char *buffer = buffer_use(c->printer, name, bytes);
    say(c->printer, "memset(%s, 0, %.0f);", buffer, bytes);
    return buffer;
}

static void add_item(const Check *c, ArgumentKind kind, Value value, bool each, const char *peer, Text *text) {
    if (each) {
        add_array(c->printer, &(Argument){.kind = kind}, value, text);
        text_add(text, "[%s]", peer);
    } else if (kind == ARG_DATATYPES) {
        text_add(text, "%s", handle_word(c->printer, HANDLE_TYPE, value.count ? value.items[0] : -1).s);
    } else {
        text_add(text, "%lld", value.count ? (long long)value.items[0] : 0);
    }
}

/* The block of the peer `whose` in a side's buffer, or its only block if that is NULL. */
static void say_fill(const Check *c, const char *lead, const char *buffer, const Side *side, const char *whose,
                     const char *from, const char *to) {
    Text text = {}, type = {};
    add_item(c, ARG_DATATYPES, side->types, side->type_each, whose, &type);
    text_add(&text, "%sfill(%s", lead, buffer);
    if (whose) {
        text_add(&text, side->displacements.count ? " + " : " + %s * ", whose);
        add_item(c, ARG_COUNTS, side->displacements.count ? side->displacements : side->counts,
                 side->displacements.count > 0, whose, &text);
        if (!side->type_each)
            text_add(&text, " * extent(%s)", type.data);
    }
    text_add(&text, ", ");
    add_item(c, ARG_COUNTS, side->counts, side->count_each, whose, &text);
    say(c->printer, "%s, %s, %s, %s);", text.data, type.data, from, to);
    text_free(&type);
    text_free(&text);
}

static char *comparison(const Check *c, const char *condition) {
    return text_format("%scompare(\"%s\", %s, %s, %.0f);", condition, c->call->name, c->buffers->received.s,
                       c->buffers->expected.s, c->buffers->received_bytes);
}

static char *check_move(const Check *c, Pattern pattern) {
    const Side sent = pattern_side(c->call, true), taken = pattern_side(c->call, false);
    const bool in_place = pattern_is_in_place(c->call),
               gathers = pattern == PATTERN_GATHER || pattern == PATTERN_ALLGATHER;
    const Phrase root = phrase_of("%lld", (long long)call_integer(c->call, "root", 0)),
                 at_root = phrase_of("if (%s == %s) ", c->me, root.s),
                 each = phrase_of("for (int peer = 0; peer < %lld; peer++) ", (long long)c->members),
                 each_at_root = phrase_of("%.60s%.58s", at_root.s, each.s);
    const char *received = cleared(c, &c->buffers->received), *expected = cleared(c, &c->buffers->expected);
    const char *given = pattern == PATTERN_BCAST || (in_place && pattern != PATTERN_SCATTER)
                            ? received
                            : cleared(c, &c->buffers->sent);
    if (pattern == PATTERN_BCAST) {
        say_fill(c, at_root.s, given, &sent, nullptr, root.s, "-1");
        say_fill(c, "", expected, &sent, nullptr, root.s, "-1");
    } else if (gathers) {
        say_fill(c, "", given, in_place ? &taken : &sent, in_place ? c->me : nullptr, c->me, "-1");
        if (taken.counts.count)
            say_fill(c, pattern == PATTERN_GATHER ? each_at_root.s : each.s, expected, &taken, "peer", "peer",
                     "-1");
    } else if (pattern == PATTERN_SCATTER) {
        if (sent.counts.count)
            say_fill(c, each_at_root.s, given, &sent, "peer", root.s, "peer");
        if (!in_place)
            say_fill(c, "", expected, &taken, nullptr, root.s, c->me);
    } else {
        say_fill(c, each.s, given, in_place ? &taken : &sent, "peer", c->me, "peer");
        say_fill(c, each.s, expected, &taken, "peer", "peer", c->me);
    }
    return comparison(c, "");
}

/* The operator is applied in the order of the ranks, from the right. */
static char *check_own_reduction(const Check *c, Pattern pattern) {
    Printer *printer = c->printer;
    const Side side = pattern_side(c->call, false);
    const Phrase type = handle_word(printer, HANDLE_TYPE, side_type(&side, 0));
    const Phrase last = pattern == PATTERN_SCAN     ? phrase_of("%s", c->me)
                        : pattern == PATTERN_EXSCAN ? phrase_of("%s - 1", c->me)
                                                    : phrase_of("%lld", (long long)c->members - 1);
    const long long count = side_count(&side, 0);
    if (pattern == PATTERN_REDUCE_SCATTER)
        give_up(printer, "repro.c cannot check this call with an operator of the program's own");
    const char *expected = cleared(c, &c->buffers->expected),
               *received = buffer_use(printer, &c->buffers->received, c->buffers->received_bytes);
    say(printer, "fill(%s, %lld, %s, %s, -1);\nfor (int peer = %s - 1; peer >= 0; peer--) {", expected, count,
        type.s, last.s, last.s);
    say(printer, "    memset(%s, 0, %.0f), fill(%s, %lld, %s, peer, -1);", received, c->buffers->received_bytes,
        received, count, type.s);
    say(printer, "    %s(%s, %s, &(int){%lld}, &(MPI_Datatype){%s});\n}",
        printer->commutes[call_integer(c->call, "op", 0)] ? "commuting" : "ordered", received, expected, count,
        type.s);
    cleared(c, &c->buffers->received);
    say(printer, "fill(%s, %lld, %s, %s, -1);",
        pattern_is_in_place(c->call) ? received : cleared(c, &c->buffers->sent), count, type.s, c->me);
    return comparison(c,
                      pattern == PATTERN_REDUCE
                          ? phrase_of("if (%s == %lld) ", c->me, (long long)call_integer(c->call, "root", 0)).s
                      : pattern == PATTERN_EXSCAN ? phrase_of("if (%s > 0) ", c->me).s
                                                  : "");
}

static int64_t either(const Call *call, const char *name, const char *other) {
    return call_integer(call, name, call_integer(call, other, 0));
}

static char *check_message(const Check *c) {
    Printer *printer = c->printer;
    const Call *call = c->call;
    const bool replaces = streq(call->name, "MPI_Sendrecv_replace");
    const int64_t dest = call_integer(call, "dest", -1), source = call_integer(call, "source", -1),
                  type = either(call, "recvtype", "datatype");
    if (sends_message(call))
        say(printer, "fill(%s, %lld, %s, %s, %lld);",
            cleared(c, replaces ? &c->buffers->received : &c->buffers->sent),
            (long long)either(call, "sendcount", "count"),
            handle_word(printer, HANDLE_TYPE, either(call, "sendtype", "datatype")).s, c->me,
            dest < 0 ? -1 : (long long)dest);
    if (!printer->at_fault || source < 0)
        return nullptr;
    const int64_t bytes = line_ties(printer)->arriving - 1,
                  size = (int64_t)fmax(bounds_of(printer, type).size, 1);
    if (bytes < 0 || bytes % size != 0 || (replaces && bytes / size != call_integer(call, "count", 0)))
        give_up(printer, "repro.c cannot tell how much a receive gets");
    if (!replaces)
        cleared(c, &c->buffers->received);
    say(printer, "fill(%s, %lld, %s, %lld, %s);", cleared(c, &c->buffers->expected), (long long)(bytes / size),
        handle_word(printer, HANDLE_TYPE, type).s, (long long)source, c->me);
    return comparison(c, "");
}

char *mpi_check(Printer *printer, const Buffers *buffers) {
    const Call *call = printer->call;
    const Pattern pattern = pattern_of(call);
    const int64_t comm = call_integer(call, "comm", LOGGED_WORLD);
    const Phrase me = comm == LOGGED_WORLD
                          ? phrase_of("rank")
                          : phrase_of("rank_in(%s)", handle_word(printer, HANDLE_COMM, comm).s);
    const Check check = {printer, call, buffers, me.s, line_ties(printer)->members};
    const bool receives =
        signature_find(call->signature, "source") >= 0 && call->signature->arguments[0].kind == ARG_BUFFER;
    if (printer->at_fault && (line_ties(printer)->unfollowed || check.members <= 0 ||
                              printer->negative_offsets || (pattern == PATTERN_NONE && !receives))) {
        give_up(printer, "repro.c cannot check the answer of this call");
        return nullptr;
    }
    printer->helpers[HELP_PLACE] |= comm != LOGGED_WORLD;
    if (pattern >= PATTERN_REDUCE && call_integer(call, "op", 0) <= 0)
        return typed_reduction_check(printer, buffers, me.s);
    printer->helpers[HELP_MESSAGE] = true;
    if (pattern == PATTERN_NONE)
        return check_message(&check);
    return pattern >= PATTERN_REDUCE ? check_own_reduction(&check, pattern) : check_move(&check, pattern);
}
