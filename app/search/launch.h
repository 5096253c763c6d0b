/* Starts `miniscf run` under a launcher, from a process that is not under MPI itself. */
#ifndef MINISCF_LAUNCH_H
#define MINISCF_LAUNCH_H

#include "diag/base/json.h"

#define DEFAULT_LAUNCHER "mpirun -np {ranks}"

typedef struct {
    const char *launcher; /* a template with {ranks}, {nodes} and {ppn} */
    const char *program;  /* NULL for this one */
    int64_t ranks, ppn;   /* ppn may be 0 */
    json_t *environment;  /* names to values, or to null for a variable to remove */
    json_t *words;        /* the deck and keys */
    double patience;      /* seconds that the launcher may go on with no live run under it; 0 for ever */
    double deadline;      /* on phase_clock, at which the launch is ended; 0 for none */
    bool hurries;         /* after a fault, Open MPI need not wait for the other ranks to note how they ended */
} Launch;

/* Bad input if the template cannot be filled in, or its program does not exist. */
int launch_check(const Launch *launch);

/* Runs into the new record `folder`, with the output in folder.log, and waits. Returns a new reference: the
 * run's report, or NULL if no record shows how it ended. Launchers have failures of their own, so their status
 * is not looked at. */
json_t *launch_run(const Launch *launch, const char *folder);

/* A new reference: the start of that launch's output, on one line; or of its first line with `mark`, unless
 * that is NULL. */
json_t *launch_output(const char *folder, const char *mark);

/* From now on SIGINT, SIGTERM and SIGUSR1 end the current launch and make launch_interrupted true. */
void launch_catch_interrupts(void);
bool launch_interrupted(void);

/* The file that a shell would run under this name, which the caller frees; NULL if there is none. */
char *launch_find(const char *program);

/* Runs a fixed shell script; the words reach it as $1 and $2, and so stay text. Returns whether it succeeded.
 */
bool launch_script(const char *script, const char *first, const char *second);

#endif
