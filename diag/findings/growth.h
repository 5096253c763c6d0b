/* memory-growth: what growth.c, growth_find.c and growth_source.c share. */
#ifndef MINISCF_FINDINGS_GROWTH_H
#define MINISCF_FINDINGS_GROWTH_H

#include "diag/findings/rules.h"
#include "diag/probe/growth.h"

typedef enum {
    RESOURCE_ALLOCATED,
    RESOURCE_SHARED_PAGES,
    RESOURCE_RESIDENT,
    RESOURCE_DESCRIPTORS,
    RESOURCE_THREADS
} Resource;

/* One thing that grew on one rank. */
typedef struct {
    const Rank *rank;
    Resource resource;
    GrowthShape shape;
    const OwnerEntry *owner; /* NULL if it has none */
    const StepSample *first, *last;
    double amount; /* between those samples */
    double per_step, per_second;
    bool by_clock; /* no steps passed meanwhile, so per_step is for a tick of the clock */
} Rise;

enum { MOST_RISES = LOG_OWNERS + 3 };

/* Returns how many there are. */
int growth_find(const Summary *summary, const Rank *rank, Rise rises[MOST_RISES]);

/* Who answers for a rise. */
typedef struct {
    const char *source; /* as docs/findings.md lists them */
    Phrase call;
    Phrase unreleased; /* what the caller made and never freed, in a sentence; or "" */
} Blame;

Blame growth_blame(const Rise *rise);

#endif
