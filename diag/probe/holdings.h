/* The ledger by owner. */
#ifndef MINISCF_HOLDINGS_H
#define MINISCF_HOLDINGS_H

#include <stdint.h>

void holdings_begin(void);

/* A mapping of /proc/self/smaps, with its proportional size. `path` may be "". */
void holdings_add_mapping(uintptr_t start, const char *path, bool shared, int64_t bytes);

/* Adds the heap, and puts the largest holdings into the log. `total` is the whole proportional size. */
void holdings_end(int64_t total);

#endif
