/* Readings of this process's memory, in bytes. */
#ifndef MINISCF_MEMORY_H
#define MINISCF_MEMORY_H

#include "diag/probe/log.h"

#include <stdbool.h>

/* Opens the kernel's files. Returns whether the high-water mark will be reset, which makes peaks exact and
 * lowers the process's ru_maxrss. */
bool memory_open(bool may_reset);

/* The highest resident size since the previous call. */
int64_t memory_peak(void);

/* Fills `use` with the memory that is not among the `own` bytes, and returns the resident size. A guest gives
 * up on a heap that takes too long to walk; its growth then shows as mapped memory. */
int64_t memory_use(int64_t own, int64_t use[USE_KINDS]);

/* The value of the line "name  N kB" in the text of a /proc file, or 0. */
int64_t memory_field(const char *text, const char *name);

/* Pages that are pinned for a device, or locked. */
int64_t memory_pinned(void);

#endif
