/* The real faults that the project knows: inputs/faults/known.faults. */
#ifndef MINISCF_KNOWN_H
#define MINISCF_KNOWN_H

#include "diag/base/pairs.h"

typedef struct {
    char *path; /* of its deck or list */
    int64_t ranks, launches;
    Phrase id, routine;
    Phrase what, seen, report, op;
    Pairs settings;
    bool slow;   /* it takes minutes or gigabytes on a healthy stack */
    bool passed; /* in this check */
} Known;

typedef struct {
    Known *items;
    size_t count, room;
} KnownFaults;

/* Failure is bad input; free them whatever the outcome. */
int known_read(KnownFaults *known);
void known_free(KnownFaults *known);

#endif
