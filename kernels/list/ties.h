/* Which lines of a list stand or fall together. A rehearsal finds that out. Deleting whole groups, and keeping
 * the makers of the handles that are still in use, leaves a list free of deadlock. */
#ifndef MINISCF_TIES_H
#define MINISCF_TIES_H

#include "diag/base/numbers.h"
#include "kernels/list/list.h"

enum { TIES_VARIES = -1 };

typedef struct {
    uint32_t group;   /* leads to the line that stands for its group */
    bool made;        /* by some rank; else a replay passes it over */
    bool unfollowed;  /* the rehearsal cannot tell whether it would be valid with other arguments */
    bool unfreed;     /* a handle that it makes is live at the end */
    int64_t members;  /* of its communicator or grid: 0 if that is not known, or TIES_VARIES */
    int64_t arriving; /* one more than the bytes that a receive gets; 0 and TIES_VARIES likewise */
} LineTies;

typedef struct {
    LineTies *lines;
    size_t count;
    Index needs;     /* a line, the line that makes a handle of it, and the handle's kind */
    Index waits;     /* a line that starts or completes a request, and that request */
    Numbers feeders; /* for each of those, a line that makes the request */
    Index classes;   /* names under which unfollowed lines are tied */
    Numbers class_lines;
} Ties;

Ties ties_create(const List *list);
void ties_free(Ties *ties);

/* What the rehearsal reports. Lines are places in the list. */
void ties_join(Ties *ties, size_t line, size_t other);
void ties_join_class(Ties *ties, size_t line, const char *name);
void ties_need(Ties *ties, size_t line, size_t maker, HandleKind kind);
void ties_feed(Ties *ties, size_t line, int64_t request, size_t maker);
void ties_note(int64_t *noted, int64_t value);

size_t ties_group(const Ties *ties, size_t line);

/* The line that makes this request for that line, or -1. */
int64_t ties_feeder(const Ties *ties, size_t line, int64_t request);

/* False for a line that starts or completes requests, none of whose makers is kept. */
bool ties_is_fed(const Ties *ties, const List *list, size_t line, const bool *kept);

/* Adds to the kept lines their groups, their waits and the makers of their handles, but for the kinds of handle
 * whose bits are in `ignored`. */
void ties_keep_needed(const Ties *ties, bool *kept, unsigned ignored);

/* Adds to the dropped lines their groups, and all that needs them. */
void ties_drop_dependants(const Ties *ties, bool *dropped);

/* A line that needs a handle of this line's group, or -1. */
int64_t ties_first_user(const Ties *ties, size_t line);

#endif
