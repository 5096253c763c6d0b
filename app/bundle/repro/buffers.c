/* How large a reproducer's buffers must be. Only MPI knows a datatype's extent, so these are upper bounds. */
#include "app/bundle/repro/printer.h"
#include "kernels/replay/typemap.h"

#include <math.h>

enum { ALIGNMENT = 16 };
static const double FAR_APART = 0x1p32;

TypeBounds bounds_of(const Printer *printer, int64_t type) {
    if (type > 0)
        return printer->types[type];
    TypeMap *map = typemap_predefined(type);
    const TypeBounds bounds = {(double)map->size, (double)map->extent, (double)map->extent};
    typemap_release(map);
    return bounds;
}

static double span_of(TypeBounds type, double count) {
    return count > 0 ? (count - 1) * type.extent + type.reach : 0;
}

/* The addresses of a struct's members may lie gigabytes apart. */
static void draw_together(const Printer *printer, Call *call) {
    const int at = signature_find_kind(call->signature, ARG_ADDRESSES);
    const Value displacements = at < 0 ? (Value){} : call->values[at];
    bool far = false;
    for (int64_t i = 0; i < displacements.count; i++)
        far |= fabs((double)displacements.items[i]) > FAR_APART;
    for (int64_t i = 0, next = 0; far && i < displacements.count; i++) {
        const TypePart part = type_part(call, i);
        displacements.items[i] = next;
        next += (int64_t)span_of(bounds_of(printer, part.type), (double)part.length) / 64 * 64 + 64;
    }
}

void bounds_of_new_type(Printer *printer, Call *call) {
    const int64_t made = call_integer(call, "newtype", 0);
    if (made <= 0)
        return;
    draw_together(printer, call);
    TypeBounds new = {};
    for (int64_t i = 0, count = type_part_count(call); i < count; i++) {
        const TypePart part = type_part(call, i);
        const TypeBounds old = bounds_of(printer, part.type);
        const double start = fabs((double)part.displacement) * (part.in_bytes ? 1 : old.extent);
        new.size += (double)part.length * old.size;
        new.reach = fmax(new.reach, start + span_of(old, (double)part.length));
        new.extent = fmax(new.extent, start + (double)part.length * old.extent);
        new.negative |= old.negative || part.displacement < 0;
    }
    new.extent = ceil(new.extent / ALIGNMENT) * ALIGNMENT * (new.negative ? 2 : 1);
    const Value sizes = call_value(call, "sizes");
    for (int64_t i = 0; i < sizes.count; i++)
        new.extent = (i ? new.extent : bounds_of(printer, call_integer(call, "oldtype", 0)).extent) *
                     (double)sizes.items[i];
    if (streq(call->name, "MPI_Type_create_resized"))
        new.extent = fabs((double)call_integer(call, "extent", 0)) + fabs((double)call_integer(call, "lb", 0));
    new.negative |= call_integer(call, "extent", 0) < 0;
    printer->negative_offsets |= new.negative;
    printer->types[made] = new;
}

static double bytes_of_side(const Printer *printer, const Side *side, int64_t blocks) {
    double most = 0, before = 0;
    for (int64_t i = 0; i < (side->count_each ? side->counts.count : blocks); i++) {
        const TypeBounds type = bounds_of(printer, side_type(side, i));
        const double count = (double)side_count(side, i);
        const double start =
            i < side->displacements.count ? fabs((double)side->displacements.items[i]) : before;
        most = fmax(most, start * (side->type_each ? 1 : type.extent) + span_of(type, count));
        before += count;
    }
    return most;
}

/* The count and datatype with this prefix, or the call's only ones. */
static double bytes_named(const Printer *printer, const char *count, const char *type) {
    const Call *call = printer->call;
    return span_of(bounds_of(printer, call_integer(call, type, call_integer(call, "datatype", 0))),
                   (double)call_integer(call, count, call_integer(call, "count", 1)));
}

/* A Cartesian communicator has two neighbours in each dimension, which may be the same rank. */
static void size_collective(const Printer *printer, Buffers *buffers) {
    enum { MOST_NEIGHBOURS = 64 };
    const Call *call = printer->call;
    const Pattern pattern = pattern_of(call);
    const int64_t peers = printer->list->ranks + (pattern_has_neighbours(call) ? MOST_NEIGHBOURS : 0);
    const Side sent = pattern_side(call, true), taken = pattern_side(call, false);
    const bool to_each =
        pattern == PATTERN_SCATTER || pattern == PATTERN_ALLTOALL || pattern == PATTERN_REDUCE_SCATTER;
    const bool from_each = pattern == PATTERN_GATHER || pattern == PATTERN_ALLGATHER ||
                           pattern == PATTERN_ALLTOALL || pattern == PATTERN_REDUCE_SCATTER;
    buffers->sent_bytes =
        bytes_of_side(printer, pattern >= PATTERN_REDUCE ? &taken : &sent, to_each ? peers : 1);
    buffers->received_bytes = bytes_of_side(printer, &taken, from_each ? peers : 1);
}

/* Calls that are under way together must not write to one buffer. */
Buffers buffers_of_call(const Printer *printer, bool checked) {
    const Call *call = printer->call;
    const Phrase number = call_integer(call, "request", 0) > 0
                              ? phrase_of("%lld", (long long)call_integer(call, "request", 0))
                              : (Phrase){};
    Buffers buffers = {phrase_of("sent%s", checked ? number.s : ""), phrase_of("received%s", number.s),
                       phrase_of("expected%s", number.s)};
    if (pattern_of(call) != PATTERN_NONE) {
        size_collective(printer, &buffers);
    } else if (signature_find(call->signature, "win") >= 0) {
        buffers.sent_bytes = bytes_named(printer, "origin_count", "origin_datatype");
        buffers.received_bytes =
            fmax(buffers.sent_bytes, bytes_named(printer, "result_count", "result_datatype"));
    } else {
        buffers.sent_bytes = bytes_named(printer, "sendcount", "sendtype");
        buffers.received_bytes = bytes_named(printer, "recvcount", "recvtype");
    }
    return buffers;
}

const char *buffer_use(Printer *printer, const Phrase *name, double bytes) {
    const uint32_t number = index_add(&printer->buffers, name->s, strlen(name->s));
    RESERVE(printer->buffer_bytes, printer->buffer_room, (size_t)number + 1);
    printer->buffer_bytes[number] = fmax(printer->buffer_bytes[number], fmax(bytes, 1));
    if (bytes > 0x1p37)
        give_up(printer, "a call's buffer is too large");
    return name->s;
}

void buffers_declare(const Printer *printer, Text *out) {
    Text line = {};
    for (uint32_t i = 0; i < printer->buffers.count; i++) {
        const double bytes = printer->buffer_bytes[i], half = ceil(bytes / ALIGNMENT) * ALIGNMENT;
        text_add(&line, "%s*%s = ", i ? ", " : "char ", (const char *)index_key(&printer->buffers, i));
        if (printer->negative_offsets)
            text_add(&line, "(char *)calloc(%.0f, 2) + %.0f", half, half);
        else
            text_add(&line, "calloc(%.0f, 1)", bytes);
    }
    if (line.length) {
        text_add(&line, ";");
        add_wrapped(out, 1, line.data);
    }
    text_free(&line);
}
