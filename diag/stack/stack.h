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
