#include "kernels/replay/typemap.h"

#include "diag/base/index.h"
#include "kernels/replay/elements.h"

TypeMap *typemap_empty(void) {
    return typemap_hold(text_calloc(1, sizeof(TypeMap)));
}

TypeMap *typemap_hold(TypeMap *map) {
    map->holders++;
    return map;
}

void typemap_release(TypeMap *map) {
    if (!map || --map->holders > 0)
        return;
    free(map->segments);
    free(map);
}

static void add_segment(TypeMap *map, int64_t offset, int64_t bytes) {
    Segment *last = map->count ? &map->segments[map->count - 1] : nullptr;
    if (bytes == 0)
        return;
    map->unordered |= last && offset < map->high;
    map->low = last && map->low < offset ? map->low : offset;
    map->high = last && map->high > offset + bytes ? map->high : offset + bytes;
    map->size += bytes;
    if (last && last->offset + last->bytes == offset) {
        last->bytes += bytes;
        return;
    }
    RESERVE(map->segments, map->room, map->count + 1);
    map->segments[map->count++] = (Segment){offset, bytes};
}

/* The second number of a pair is aligned, as in a struct. */
TypeMap *typemap_predefined(int64_t number) {
    const MpiElement element = element_of(number);
    const int wider = element.first.bytes > element.second.bytes ? element.first.bytes : element.second.bytes;
    TypeMap *map = typemap_empty();
    add_segment(map, 0, element.first.bytes);
    add_segment(map, wider, element.second.bytes);
    map->extent = (int64_t)wider * (element.second.bytes ? 2 : 1);
    map->element = number;
    return map;
}

void typemap_append(TypeMap *map, const TypeMap *old, int64_t length, int64_t offset) {
    map->element = map->size == 0 || map->element == old->element ? old->element : LOGGED_NULL;
    if (old->count == 1 && old->size == old->extent)
        return add_segment(map, offset + old->low, length * old->size);
    for (int64_t i = 0; i < length; i++)
        for (const Segment *segment = old->segments; segment < old->segments + old->count; segment++)
            add_segment(map, offset + i * old->extent + segment->offset, segment->bytes);
}

/* The place of a subarray's dimension that is `rank`th fastest. */
static int64_t dimension(const Call *call, int64_t count, int64_t rank) {
    return call_integer(call, "order", 0) == LOGGED_ORDER_C ? count - 1 - rank : rank;
}

/* Each of its parts is a row along the fastest dimension. */
static TypePart subarray_part(const Call *call, int64_t index) {
    const Value sizes = call_value(call, "sizes"), subsizes = call_value(call, "subsizes"),
                starts = call_value(call, "starts");
    const int64_t fastest = dimension(call, sizes.count, 0);
    TypePart part = {call_integer(call, "oldtype", 0), subsizes.items[fastest], starts.items[fastest]};
    for (int64_t rank = 1, stride = sizes.items[fastest]; rank < sizes.count; rank++) {
        const int64_t at = dimension(call, sizes.count, rank);
        part.displacement += stride * (starts.items[at] + index % subsizes.items[at]);
        index /= subsizes.items[at];
        stride *= sizes.items[at];
    }
    return part;
}

int64_t type_part_count(const Call *call) {
    const Value subsizes = call_value(call, "subsizes");
    int64_t count = streq(call->name, "MPI_Type_contiguous") ? 1 : call_integer(call, "count", 1);
    for (int64_t rank = 1; rank < subsizes.count && count <= INT32_MAX; rank++)
        count *= subsizes.items[dimension(call, subsizes.count, rank)];
    return count;
}

TypePart type_part(const Call *call, int64_t index) {
    if (call_value(call, "subsizes").count > 0)
        return subarray_part(call, index);
    TypePart part = {.length = streq(call->name, "MPI_Type_contiguous") ? call_integer(call, "count", 0) : 1};
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const Value value = call->values[i];
        if (argument->kind == ARG_HANDLE || argument->kind == ARG_DATATYPES) {
            part.type = value.items[argument->kind == ARG_HANDLE ? 0 : index];
        } else if (starts_with(argument->name, "blocklength")) {
            part.length = value.items[argument->kind == ARG_COUNT ? 0 : index];
        } else if (streq(argument->name, "stride") || streq(argument->name, "displacements")) {
            part.displacement = argument->name[0] == 's' ? (int64_t)((uint64_t)index * (uint64_t)value.items[0])
                                                         : value.items[index];
            part.in_bytes = argument->kind == ARG_ADDRESS_SIZED || argument->kind == ARG_ADDRESSES;
        }
    }
    return part;
}
