/* Readings of this process's memory, in bytes. None of them calls malloc. */
#ifndef MINISCF_MEMORY_H
#define MINISCF_MEMORY_H

#include "diag/probe/log.h"

/* Opens the kernel's files. Returns whether the high-water mark will be reset, which makes peaks exact and
 * lowers the process's ru_maxrss. */
bool memory_open(bool may_reset);

/* The highest resident size since the previous call. */
int64_t memory_peak(void);

/* Sets what the kernel knows of a sample: four sizes, the descriptors and the threads. */
void memory_read(StepSample *sample);

/* How much of a range is in memory. */
int64_t memory_resident_part(const void *start, int64_t bytes);

/* The value of the line "name  N kB" in the text of a /proc file, or 0. */
int64_t memory_field(const char *text, const char *name);

/* Pages that are pinned for a device, or locked. */
int64_t memory_pinned(void);

#endif
