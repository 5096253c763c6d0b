/* What a run runs on. Nothing here communicates or disturbs the workload; see survey.h for what does. JSON
 * results are new references. */
#ifndef MINISCF_STACK_H
#define MINISCF_STACK_H

#include "diag/probe/log.h"
#include "diag/record/text.h"

extern const char stack_version[];

/* How this program was built. */
json_t *stack_build(void);

/* The loaded libraries, with MPI, ScaLAPACK and the BLAS named. Call it after MPI_Init. */
json_t *stack_describe(void);

/* If libraries of two MPI families are loaded, says which and returns true. */
bool stack_mixes_mpi(Text *which);

/* The variables that bear on MPI, the BLAS and the loader, and this process's limits. */
json_t *stack_environment(void);
json_t *stack_limits(void);

/* Whether a variable may hold a secret. Records show WITHHELD in place of its value. */
bool stack_is_secret(const char *name, const char *value);
#define WITHHELD "[withheld]"

/* Whether an Open MPI parameter is for mpirun and not for the ranks. */
bool stack_steers_launcher(const char *parameter);

#define VARIABLE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* `prefixes` ends with NULL. */
bool stack_starts_with_any(const char *text, const char *const *prefixes);

/* Seconds that the calling thread has run, and has stood in the run queue. */
void stack_read_schedule(double *running, double *queued);

/* Fills in the node's name, OS, CPU and free memory, from /proc, /sys and /etc under `root` ("" for the real
 * ones), and this process's BLAS kernel and threads. */
void stack_locate(const char *root, Place *place);

/* Call it after MPI_Init, which may bind the process. */
void stack_read_binding(Place *place);

void stack_read_blas(Place *place);

/* Limits the BLAS and OpenMP to one thread, unless the environment asks for a number. */
void stack_default_to_one_thread(void);

/* What the launcher says, or 1. */
int64_t stack_ranks_on_node(void);

/* The first `size` - 1 bytes of root/path, or "" if it cannot be read. Returns `text`. */
char *stack_read_file(const char *root, const char *path, char *text, size_t size);

#endif
