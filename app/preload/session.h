/* The watched run's record, from MPI_Init to MPI_Finalize. Ranks never exchange a message about it: a stray one
 * could be taken for the program's own. Nothing here prints, unless the record cannot be kept. */
#ifndef MINISCF_SESSION_H
#define MINISCF_SESSION_H

#include "diag/record/record.h"

typedef struct {
    const char *folder;
    int rank;
    bool verify;
    int64_t save;  /* the number of an eigensolve, SAVE_NONE or SAVE_LAST */
    json_t *watch; /* the manifest's member of that name; NULL but on rank 0, and there if it has no record */
} Session;

extern Session session;

/* The first call starts the probe, and returns false if this process was not started by watch. The second
 * follows a successful MPI_Init. */
bool session_prepare(void);
void session_start(void);

/* Rank 0 alone. Rewrites the manifest and replay.deck, if `urgent` or if that has so far cost little. */
void session_publish(bool urgent);

/* Keeps the first failure that any rank reports. `step` counts from 1. */
void session_fail(const char *id, const char *call, int64_t step, const char *message);

/* The program enters MPI_Finalize. */
void session_finish(void);

#endif
