/* The watched run, from MPI_Init to the program's exit. Ranks never exchange a message about it: a stray one
 * could be taken for the program's own. They only fill their logs, and nothing here prints unless those cannot
 * be kept. */
#ifndef MINISCF_SESSION_H
#define MINISCF_SESSION_H

#include "app/preload/config.h"

typedef struct {
    const WatchConfig *config;
    int rank;
    bool running; /* between MPI_Init and MPI_Finalize */
} Session;

extern Session session;

/* Before and after MPI_Init. */
void session_prepare(const WatchConfig *config);
void session_start(bool initialised);

/* Before and after MPI_Finalize. */
void session_finish(void);
void session_end(void);

/* The process exits. */
void session_close(void);

#endif
