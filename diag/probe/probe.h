/* The probe's state, shared by its files and the program that starts it. */
#ifndef MINISCF_PROBE_H
#define MINISCF_PROBE_H

#include "diag/probe/log.h"
#include "diag/probe/phase.h"

#include <pthread.h>

typedef struct {
    RankLog *log;     /* private memory, until the journal moves it into a file */
    bool on;          /* phases, memory and MPI calls are measured */
    bool unlisted;    /* see phase_list_calls */
    bool preloaded;   /* inside someone else's program; set it before probe_start */
    pthread_t thread; /* the one that started MPI */
    double started;
    int64_t own_bytes;
    int64_t handles[HANDLE_KINDS];
    int64_t completed_calls; /* of MPI; the watchdog reads it */
    int64_t failed_polls, polled_call;
    int64_t phase_boundaries;      /* likewise */
    void (*at_step)(void);         /* optional: called as each step ends */
    void (*at_steady_state)(void); /* optional: called once, with the second step's memory at its fullest */
    void (*at_fatal)(void);        /* optional: called by phase_fatal once the ending is in the log */
} Probe;

extern Probe probe;

/* Starts measuring. Call it first, before MPI_Init. */
void probe_start(void);

/* Reads the memory into the open phases, as their boundaries do. */
void phase_sample(void);

/* Closes the phases that a failure left open, until `depth` remain. */
void phase_unwind(int depth);

/* Brings the open phases' own_bytes up to date after an allocation. */
void phase_note_own(void);

/* Resident bytes of the live arrays and workspace. */
void own_resident(int64_t *arrays, int64_t *workspace);

#endif
