/* Where a datatype's bytes lie. The replay works this out itself, since MPI's packing is under test. */
#ifndef MINISCF_TYPEMAP_H
#define MINISCF_TYPEMAP_H

#include "diag/calls/call.h"

typedef struct {
    int64_t offset, bytes;
} Segment;

typedef struct {
    Segment *segments; /* in the order in which they are sent */
    size_t count, room;
    int64_t size, extent;
    int64_t low, high; /* the least offset, and the end of the last byte */
    int64_t element;   /* the predefined type that it is made of, or LOGGED_NULL for several */
    bool unordered;    /* a segment starts before the end of an earlier one */
    int holders;
} TypeMap;

/* Each new map has one holder. */
TypeMap *typemap_predefined(int64_t number);
TypeMap *typemap_hold(TypeMap *map);
void typemap_release(TypeMap *map);

/* The parts of the type that a call makes: runs of older types, in order. A displacement counts bytes, or
 * extents of the part's type. */
typedef struct {
    int64_t type, length, displacement;
    bool in_bytes;
} TypePart;
int64_t type_part_count(const Call *call);
TypePart type_part(const Call *call, int64_t index);

/* Adds `length` items of `old`. The caller sets the extent. */
TypeMap *typemap_empty(void);
void typemap_append(TypeMap *map, const TypeMap *old, int64_t length, int64_t offset);

#endif
