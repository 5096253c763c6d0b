/* What a run runs on. Nothing here communicates or disturbs the workload; see survey.h for what does. */
#ifndef MINISCF_STACK_H
#define MINISCF_STACK_H

#include "diag/base/pairs.h"
#include "diag/probe/log.h"

/* Sets mpi/, scalapack/ and blas/, each with name, version and file; libraries/PATH for all that are loaded;
 * and the environment and limits. Call it after MPI_Init. */
void stack_describe(Pairs *stack);

/* The first three alone. Needs no MPI_Init, and works on any MPI's library. */
void stack_describe_mpi(Pairs *stack);

/* The MPI library's file, or "", for which the library is not called. The caller frees it. */
char *stack_mpi_file(void);

/* If two MPI libraries are loaded, or a BLACS for another family, says which and returns true. */
bool stack_mixes_mpi(Text *which);

/* Sets environment/NAME for the variables that bear on MPI, the BLAS and the loader; and limits/NAME. */
void stack_environment(Pairs *stack);
void stack_limits(Pairs *stack);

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

/* Sets transport/NAME for each that this process has mapped or connected. */
void stack_transport(Pairs *stack);

void stack_read_blas(NodeInfo *node);

/* Limits the BLAS and OpenMP to one thread, unless the environment asks for a number. */
void stack_default_to_one_thread(void);

/* What the launcher's variables say, before MPI_Init too; without them, this is the only rank. */
int64_t stack_ranks_on_node(void);
int64_t stack_ranks_on_this_node(void); /* 0 where they give only the first node's */
int64_t stack_rank_on_node(void);
int64_t stack_rank(void);
int64_t stack_ranks(void);

/* The first `size` - 1 bytes of root/path, or "" if it cannot be read. Returns `text`. */
char *stack_read_file(const char *root, const char *path, char *text, size_t size);

#endif
