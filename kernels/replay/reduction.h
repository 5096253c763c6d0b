/* What each rank gives to a reduction, and the answer. The values are whole numbers that no order of adding can
 * round or overflow, and they reach the top bit of their type. */
#ifndef MINISCF_REDUCTION_H
#define MINISCF_REDUCTION_H

#include "diag/calls/constants.h"
#include "kernels/replay/elements.h"

#define OP_PLACE(name) OP_##name,
typedef enum { PREDEFINED_OPS(OP_PLACE) OP_OWN_COMMUTING, OP_OWN_ORDERED } Operator;

typedef struct {
    Operator op;
    MpiElement element; /* not read for an operator of the list's own */
    uint64_t key;
    int64_t ranks; /* that give */
} Reduction;

/* Whether MPI libraries accept the operator on the element. */
bool reduction_is_valid(Operator op, MpiElement element);

/* New packed contents: so many bytes, from `offset` on, of what ranks `first` to `end` - 1 give together. For
 * an opaque element they are zeros, and the answer cannot be checked. */
uint8_t *reduction_contents(const Reduction *reduction, int64_t first, int64_t end, int64_t offset,
                            int64_t bytes);
bool reduction_is_checked(const Reduction *reduction);

/* The operators that stand in for a program's own, on one byte. `left` comes from the lower rank. */
uint8_t reduction_own(Operator op, uint8_t left, uint8_t right);

#endif
