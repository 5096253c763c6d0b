/* The live mappings that hold memory: anonymous ones, and shared segments. Each is kept whole. */
#ifndef MINISCF_MAPPINGS_H
#define MINISCF_MAPPINGS_H

#include "diag/probe/sites.h"

/* Whatever was mapped there before is gone. */
void mappings_add(void *start, size_t bytes, bool shared, void *caller);

/* The range may cut through mappings. Returns the last one that it touched. */
typedef enum { MAPPING_NONE, MAPPING_PRIVATE, MAPPING_SHARED } MappingKind;
MappingKind mappings_remove(void *start, size_t bytes);

/* The length of the one that starts here, or 0. */
size_t mappings_length(const void *start);

/* With the sites' lock. The first adds each owner's resident bytes; the second gives 0 for no known owner. */
void mappings_count_resident(MappingKind kind, int64_t by_owner[MOST_OWNERS]);
int mappings_owner(uintptr_t address);

#endif
