/* Appends to the log's areas. When the area of the run's beginning is full, the two of its latest calls take
 * turns, and each starts with the calls that made the live handles. */
#ifndef MINISCF_CALL_LOG_H
#define MINISCF_CALL_LOG_H

#include <stddef.h>
#include <stdint.h>

/* Takes the memory of its tables at once, so that their filling is not mistaken for a leak. False if there is
 * none. */
bool call_log_start(void);

/* The eight bytes after the entry must be zero. */
void call_log_add(const uint8_t *entry, size_t length);

/* Of the call that was added last. */
void call_log_time(double seconds);

/* Adds what fits to AREA_STACK. */
void call_log_keep_stack(const char *bytes, size_t length);

#endif
