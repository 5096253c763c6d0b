/* Prints a list anew, shorter or smaller, without its author's names and comments. Only a rehearsal can tell
 * whether the outcome is a valid list. */
#ifndef MINISCF_REWRITE_H
#define MINISCF_REWRITE_H

#include "kernels/list/ties.h"

/* A loop for a leak has this many steps, so that the memory after each shows a trend. */
enum { REWRITE_STEPS = 50 };

/* Zeros change nothing. Calls that a replay passes over are always left out, and so are workspace queries,
 * which it then makes by itself. */
typedef struct {
    const bool *kept;     /* for each line */
    int64_t most_repeats; /* of any loop */
    /* A new loop around these lines and all between them, which frees what they make and leave. */
    const bool *looped;
    int64_t turns;

    Numbers ranks;       /* that stay, ascending. Messages to others go to MPI_PROC_NULL. */
    int64_t grid_rows;   /* of a grid that no longer fits; it takes all ranks */
    int64_t most_size;   /* of a message's count or a matrix's order */
    double block_factor; /* by which blocks shrink */
    bool on_world;       /* for any other communicator */
    bool plain_matrices; /* no larger than needed, and without offsets or padding */
    bool generated;      /* in place of saved matrices */
    bool queried;        /* workspaces, in place of stated ones */
} Rewrite;

/* The caller frees the text. */
char *list_rewrite(const List *list, const Ties *ties, const Rewrite *rewrite);

/* rewrite_call.c: changes a copy of a call's values. */
void rewrite_call(const Rewrite *rewrite, int64_t old_ranks, Call *call);

/* Whether most_size applies to the argument. */
bool rewrite_is_size(const Call *call, const Argument *argument);

#endif
