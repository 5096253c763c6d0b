/* What the kernels see of the probe: phases, steps, counted memory and the way out of a lost run.
 * Nothing here communicates. Main thread only. */
#ifndef MINISCF_PHASE_H
#define MINISCF_PHASE_H

#include <stddef.h>
#include <stdint.h>

/* Opens a phase inside the current one. `name` is one word; the record shows the whole path. */
void phase_begin(const char *name);
void phase_end(void);

/* Path of the innermost open phase, or "". Valid until the next phase call. */
const char *phase_current(void);

/* Marks the end of step number `step`, counted from 1. */
void phase_step(int64_t step);

/* While this is off, calls are counted and timed, but left out of the list: they are a replay's own checks. */
void phase_list_calls(bool on);

/* ELPA has chosen its generic kernel. */
void phase_note_generic_elpa(void);

/* Seconds on a monotonic clock. */
double phase_clock(void);

/* Ends the whole job with the finding `id`. For failures on which ranks cannot agree, because MPI itself or
 * an allocation failed. */
[[noreturn]] void phase_fatal(const char *id, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Memory that counts as miniscf's own; release it with own_free, which accepts NULL. A failed allocation ends
 * the job through phase_fatal, so neither returns NULL. An array is zeroed and resident; workspace is left
 * untouched, as a Fortran caller leaves it. */
void *own_array(int64_t count, size_t size);
void *own_workspace(int64_t count, size_t size);
void own_free(void *memory);

#endif
