/* Time, calls, bytes and memory growth of each MPI function in each phase. */
#ifndef MINISCF_ACCOUNT_H
#define MINISCF_ACCOUNT_H

#include "diag/probe/probe.h"

/* One wrapped function; all but the name start as zero. */
typedef struct {
    const char *name;
    void *targets[2];
    bool never_waits;
    int16_t entries[LOG_PHASES + 1]; /* its place in the log for each phase, from 1 */
} MpiFunction;

/* What a call did to the live handles: `change` of them were made (or freed, if negative). `key` tells one
 * handle from another, and is 0 for requests. */
typedef struct {
    int kind;
    int64_t change;
    uintptr_t key;
} HandleUse;
#define NO_HANDLE ((HandleUse){LOG_NONE, 0, 0})

/* The function that the wrapper must call: the library's own or, for a call that came in by its MPI_ name, that
 * of a tool which is preloaded in front of it. */
void *account_target(MpiFunction *function, bool by_mpi_name);

/* False if the call is not to be measured: the probe is off, or this is a call within a call. */
bool account_begin(MpiFunction *function);
void account_end(int64_t bytes, HandleUse use);

#endif
