/* The places that allocate memory, and the files that own them. Nothing here calls malloc, so the heap stays as
 * it would have been. */
#ifndef MINISCF_SITES_H
#define MINISCF_SITES_H

#include "diag/probe/log.h"
#include "diag/probe/wrapper.h"

enum { MOST_OWNERS = 192, MOST_SITES = 16384, SITE_FRAMES = 10 };

typedef struct {
    char name[sizeof((OwnerEntry *)nullptr)->library];
    int party;
    bool passes_on; /* a language's run-time library, which allocates for its caller */
    bool unwinds;   /* the unwinder or the loader, from within which no backtrace can be taken */
    int64_t live;
} Owner;

/* A return address, with what was open around it. */
typedef struct {
    void *address;
    int16_t phase, call, routine, other_thread;
} SiteKey;

typedef struct {
    SiteKey key;
    int owner, frame_count;
    int64_t live, block_bytes;
    int64_t traced_at; /* the live bytes when the frames were taken */
    void *frames[SITE_FRAMES];
} Site;

/* Read and change them between sites_lock and sites_unlock. Site 0 and owner 0 take what finds no room. */
typedef struct {
    Owner owners[MOST_OWNERS];
    Site sites[MOST_SITES];
    int owner_count, site_count;
} Sites;
extern INTERNAL Sites sites;

extern INTERNAL bool sites_on;

/* While it is above 0, this thread's allocations are the allocator's own or the probe's, and pass unseen. */
extern INTERNAL FAST_THREAD_LOCAL int sites_busy;

void sites_start(void);
void sites_stop(void);

/* False, with nothing to unlock, once sites_stop has been called. */
bool sites_lock(void);
void sites_unlock(void);

typedef struct {
    int site;     /* that answers for it */
    bool unwound; /* it took a backtrace to find */
} Allocation;

/* Finds the site of a block that `caller` has just allocated and that stands for `weight` bytes. Then it takes
 * the lock, as sites_lock does. */
bool sites_begin_allocation(void *caller, int64_t block_bytes, int64_t weight, Allocation *allocation);

/* With the lock. */
static inline void site_add(int number, int64_t bytes) {
    sites.sites[number].live += bytes;
    sites.owners[sites.sites[number].owner].live += bytes;
}

#endif
