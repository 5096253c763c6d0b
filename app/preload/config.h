/* What the watch command tells the library that it preloads: one JSON object in one variable. */
#ifndef MINISCF_ORDER_H
#define MINISCF_ORDER_H

#include "diag/stack/stack.h"

#include <unistd.h>

#define ORDER_VARIABLE "MINISCF_WATCH"
#define ORDER_LIBRARY "libminiscf-watch.so"

/* The object's members:
 *   folder       the record's, as an absolute path
 *   manifest     its first members, with the id that every rank of this launch arrives at
 *   defaults     the deck that a replay's keys are laid over
 *   mpi          the file of miniscf's own MPI library
 *   topology     on a node's first rank, the counts of a NodeInfo
 *   library      as it stands in LD_PRELOAD; had_preload tells whether that variable was set before
 *   pid, verify, save */
enum { SAVE_NONE = 0, SAVE_LAST = -1 };

/* In the library, as the program calls MPI_Init. Gives the program back its environment, and returns the order:
 * once, and NULL if there is none. Refuses a program whose MPI is not miniscf's. */
const json_t *order_take(void);

/* Ends this rank with status 2. A launcher ends all ranks when one leaves, so the others give rank 0 time to
 * speak first. */
static inline _Noreturn void order_refuse(const char *message) {
    if (stack_rank() != 0)
        sleep(3);
    dprintf(STDERR_FILENO, "miniscf: %s\n", message);
    _exit(2);
}

#endif
