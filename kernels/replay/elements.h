/* MPI's predefined datatypes, by their numbers in a list. */
#ifndef MINISCF_ELEMENTS_OF_MPI_H
#define MINISCF_ELEMENTS_OF_MPI_H

#include <stdint.h>

/* An opaque number has bytes that mean nothing, as a long double does. */
typedef enum { NUMBER_OPAQUE, NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_LOGICAL, NUMBER_REAL } NumberKind;

typedef struct {
    NumberKind kind;
    int bytes;
} Number;

/* One number, the two of a complex one, or a value and its location. */
typedef struct {
    Number first, second;
    int is_pair;
} MpiElement;

/* All zeros for MPI_DATATYPE_NULL, and for a number that is not predefined. */
MpiElement element_of(int64_t number);

static inline int element_bytes(MpiElement element) {
    return element.first.bytes + element.second.bytes;
}

#endif
