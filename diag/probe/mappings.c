#include "diag/probe/mappings.h"

#include "diag/probe/memory.h"

#include <string.h>
#include <unistd.h>

/* Past this many, new mappings have no owner, and show only in the resident size. */
enum { MOST_MAPPINGS = 16384 };

typedef struct {
    char *start, *end;
    int site;
    MappingKind kind;
} Mapping;

/* Descending, as Linux hands addresses out, so that a new one mostly goes to the end. */
static Mapping mappings[MOST_MAPPINGS];
static size_t count;

/* The place of the first that starts below this address. */
static size_t first_below(uintptr_t address) {
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if ((uintptr_t)mappings[middle].start < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void insert(Mapping mapping) {
    const size_t at = first_below((uintptr_t)mapping.start);
    Mapping *above = at > 0 ? &mappings[at - 1] : nullptr;
    if (above && above->start == mapping.end && above->site == mapping.site && above->kind == MAPPING_PRIVATE &&
        mapping.kind == MAPPING_PRIVATE) {
        above->start = mapping.start;
    } else if (count < MOST_MAPPINGS) {
        memmove(mappings + at + 1, mappings + at, (count++ - at) * sizeof mapping);
        mappings[at] = mapping;
    } else {
        return;
    }
    site_add(mapping.site, mapping.end - mapping.start);
}

static MappingKind cut_out(char *start, char *end) {
    MappingKind kind = MAPPING_NONE;
    for (size_t at; (at = first_below((uintptr_t)end)) < count && mappings[at].end > start;) {
        const Mapping old = mappings[at];
        memmove(mappings + at, mappings + at + 1, (--count - at) * sizeof old);
        if (old.end > end)
            insert((Mapping){end, old.end, old.site, old.kind});
        if (old.start < start)
            insert((Mapping){old.start, start, old.site, old.kind});
        site_add(old.site, old.start - old.end);
        kind = old.kind;
    }
    return kind;
}

static char *end_of(void *start, size_t bytes) {
    const size_t page = (size_t)getpagesize();
    return (char *)start + (bytes + page - 1) / page * page;
}

void mappings_add(void *start, size_t bytes, bool shared, void *caller) {
    Allocation allocation;
    if (!sites_on || sites_busy || !sites_begin_allocation(caller, (int64_t)bytes, (int64_t)bytes, &allocation))
        return;
    cut_out(start, end_of(start, bytes));
    insert((Mapping){start, end_of(start, bytes), allocation.site, shared ? MAPPING_SHARED : MAPPING_PRIVATE});
    sites_unlock();
}

MappingKind mappings_remove(void *start, size_t bytes) {
    if (sites_busy || bytes == 0 || !sites_lock())
        return MAPPING_NONE;
    const MappingKind kind = cut_out(start, end_of(start, bytes));
    sites_unlock();
    return kind;
}

size_t mappings_length(const void *start) {
    if (sites_busy || !sites_lock())
        return 0;
    const size_t at = first_below((uintptr_t)start + 1);
    const size_t length =
        at < count && mappings[at].start == start ? (size_t)(mappings[at].end - mappings[at].start) : 0;
    sites_unlock();
    return length;
}

void mappings_count_resident(MappingKind kind, int64_t by_owner[MOST_OWNERS]) {
    for (const Mapping *mapping = mappings; mapping < mappings + count; mapping++)
        if (mapping->kind == kind)
            by_owner[sites.sites[mapping->site].owner] +=
                memory_resident_part(mapping->start, mapping->end - mapping->start);
}

int mappings_owner(uintptr_t address) {
    const size_t at = first_below(address + 1);
    return at < count && (uintptr_t)mappings[at].end > address ? sites.sites[mappings[at].site].owner : 0;
}
