/* The one table of deck keys. */
#ifndef MINISCF_KEYS_H
#define MINISCF_KEYS_H

#include "app/workloads/case.h"
#include "diag/base/json.h"

#include <stddef.h>

typedef enum {
    KEY_INTEGER, /* int64_t */
    KEY_REAL,    /* double */
    KEY_TIME,    /* double: 30s, 10m, 2h, 1:30:00 */
    KEY_BYTES,   /* int64_t: 64KiB, 2GiB */
    KEY_SWITCH,  /* bool: on, off */
    KEY_CHOICE,  /* one of the words in `choices` */
    KEY_LIST,    /* some of them, with commas between */
    KEY_PATH,
    KEY_GRID, /* GridShape: PxQ */
} KeyType;

typedef struct {
    const char *name;
    size_t offset; /* in a Case */
    KeyType type;
    const char *fallback; /* the default, as a user would write it; NULL where the help says how it is chosen */
    const char *help;
    double least, most;
    const char *choices;   /* separated by spaces */
    const char *workloads; /* those that read the key, separated by spaces; NULL for all */
} Key;

#define COLLECTIVE_OPERATIONS "bcast reduce allreduce gather gatherv scatterv allgatherv alltoall"
#define SETUP_OPERATIONS "gridinit split dup intercomm datatype contact gemr2d"

enum { MOST_KEYS = 64 };
extern const Key keys[];
extern const int key_count;

/* Ignores case. NULL if there is none. */
const Key *key_find(const char *name);

/* The key whose name is the fewest edits away. */
const Key *key_nearest(const char *name);

/* Stores a value. If it is not valid, fails with bad input, with `where` at the start of the message. */
int key_parse(const Key *key, const char *text, Case *c, const char *where);

/* A new reference: the value with its natural JSON type. */
json_t *key_json(const Key *key, const Case *c);

void key_print_help(const Key *key, FILE *out);

#endif
