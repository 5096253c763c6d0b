/* A program's call of PBLAS or ScaLAPACK, as a replay would hold it, with views of the program's matrices. */
#ifndef MINISCF_CALL_VIEW_H
#define MINISCF_CALL_VIEW_H

#include "diag/probe/frame.h"
#include "kernels/replay/operand.h"

typedef struct {
    Call call;
    int64_t items[MOST_ARGUMENTS + 1][MATRIX_ITEMS];
    void *words[MOST_ARGUMENTS + 1];
    Operand operands[MOST_ARGUMENTS + 1];
    int context;
} CallView;

/* False unless the arguments are sound, and the matrices share a grid that this rank is in. All ranks of the
 * grid decide alike. Only a view that has opened is closed. */
bool call_view_open(const Frame *frame, CallView *view);
void call_view_close(CallView *view);

/* Collective on the grid. Whether `flag` is set on any of its ranks. */
bool call_view_any(const CallView *view, bool flag);

#endif
