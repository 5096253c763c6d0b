/* What a run runs on. Nothing here communicates or disturbs the workload; see survey.h for what does. JSON
 * results are new references. */
#ifndef MINISCF_STACK_H
#define MINISCF_STACK_H

#include "diag/base/json.h"
#include "diag/probe/log.h"

extern const char stack_version[];

/* How this program was built. */
json_t *stack_build(void);

/* The loaded libraries, with MPI, ScaLAPACK and the BLAS named. Call it after MPI_Init. */
json_t *stack_describe(void);

/* The MPI library's "name", "version" and "file". Needs no MPI_Init, and works on any MPI's library. */
json_t *stack_describe_mpi(void);

/* The file alone, for which the library is not called. */
json_t *stack_mpi_file(void);

/* If two MPI libraries are loaded, or a BLACS for another family, says which and returns true. */
bool stack_mixes_mpi(Text *which);

/* The variables that bear on MPI, the BLAS and the loader, and this process's limits. */
json_t *stack_environment(void);
json_t *stack_limits(void);

/* Whether a variable may hold a secret. Records show WITHHELD in place of its value. */
bool stack_is_secret(const char *name, const char *value);
#define WITHHELD_START "[withheld"
#define WITHHELD WITHHELD_START "]"

/* Whether an Open MPI parameter, or a variable of Intel MPI, is for the launcher and not for the ranks. */
bool stack_steers_launcher(const char *parameter);

#define VARIABLE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* `prefixes` ends with NULL. */
bool stack_starts_with_any(const char *text, const char *const *prefixes);

/* Seconds that the calling thread has run, and has stood in the run queue. */
void stack_read_schedule(double *running, double *queued);

/* Fills in the node's name, OS, CPU and free memory, from /proc, /sys and /etc under `root` ("" for the real
 * ones), and this process's BLAS kernel and threads. */
void stack_locate(const char *root, NodeInfo *node);

/* Call it after MPI_Init, which may bind the process. */
void stack_read_binding(NodeInfo *node);

/* Packages, cores and caches, from hwloc; dear enough to leave to one rank of each node. */
void stack_read_topology(NodeInfo *node);

/* Names of the transports that this process has mapped or connected. */
json_t *stack_transport(void);

void stack_read_blas(NodeInfo *node);

/* Limits the BLAS and OpenMP to one thread, unless the environment asks for a number. */
void stack_default_to_one_thread(void);

/* What the launcher's variables say, before MPI_Init too; without them, this is the only rank. */
int64_t stack_ranks_on_node(void);
int64_t stack_rank_on_node(void);
int64_t stack_rank(void);
int64_t stack_ranks(void);

/* The first `size` - 1 bytes of root/path, or "" if it cannot be read. Returns `text`. */
char *stack_read_file(const char *root, const char *path, char *text, size_t size);

#endif
