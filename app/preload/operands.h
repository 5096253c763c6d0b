/* The matrices of one library call, in miniscf's terms. */
#ifndef MINISCF_OPERANDS_H
#define MINISCF_OPERANDS_H

#include "diag/probe/frame.h"
#include "kernels/matrix.h"

/* Ranks of one grid agree on all but the local parts. */
typedef struct {
    const Frame *frame;
    Role role;
    bool readable;  /* the matrices hold doubles, start at their first entry and share a layout; else the rest
                       may not be set */
    Matrix a, b, z; /* views of the program's arrays; `n` is 0 where the routine takes none */
    char triangle;  /* 'L' or 'U' */
    int wanted;     /* eigenpairs */
    bool is_elpa;
} Operands;

/* The views' grid can sum until the next call of this. */
Operands operands_of(const Frame *frame);

/* The argument with this name in the routine's row, or NULL; its value, or `otherwise`. Letters come in upper
 * case. */
void *operand(const Operands *call, const char *name);
int operand_integer(const Operands *call, const char *name, int otherwise);
double operand_real(const Operands *call, const char *name, double otherwise);
char operand_letter(const Operands *call, const char *name, char otherwise);

/* Collective on the call's grid. Whether `flag` is set on any of its ranks. */
bool operands_any(const Operands *call, bool flag);

#endif
