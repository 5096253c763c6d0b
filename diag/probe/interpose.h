/* Every wrapper leads here. The outermost call of a library's routine and every MPI call are counted and timed,
 * and those of the chosen level are listed. */
#ifndef MINISCF_INTERPOSE_H
#define MINISCF_INTERPOSE_H

#include "diag/probe/frame.h"

typedef enum {
    LIST_NOTHING,
    LIST_OUTERMOST, /* the libraries' outermost routines, and the program's own MPI calls */
    LIST_MPI        /* every MPI call, and no other */
} ListLevel;

/* Called around the start and end of MPI, its error handlers' setting, and each library routine that is more
 * than local. Calls that a hook makes are not listed. Any may be NULL. */
typedef struct {
    void (*before)(Frame *frame), (*after)(Frame *frame);
    void (*abort)(int code);    /* before any call of MPI_Abort, even where nothing is counted */
    void (*now_and_then)(void); /* after every few MPI calls */
} CallHooks;

/* From now on calls are counted. */
void interpose_start(CallHooks hooks);
void interpose_stop(void);

/* Call it after MPI_Init, and with a level that lists at most once. */
void interpose_list(ListLevel level);

/* Whether this thread is inside a library's routine. */
bool interpose_in_library(void);

/* While it is set, this thread's MPI calls pass unseen. Returns what it was. */
bool interpose_hide_mpi(bool hidden);

#endif
