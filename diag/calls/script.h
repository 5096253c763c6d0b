/* A rank's calls in their order, each with what matching needs to know of it. */
#ifndef MINISCF_SCRIPT_H
#define MINISCF_SCRIPT_H

#include "diag/base/index.h"
#include "diag/calls/call_text.h"

/* One side of a message. `peer` is negative if there is none, or it is not known. */
typedef struct {
    int64_t peer, tag;
} Envelope;

/* A distinct call, with its wildcards resolved. */
typedef struct {
    const Call *call;
    uint32_t line;         /* of its text */
    HandleKind scope_kind; /* the communicator, window or grid that it works on */
    int64_t scope;         /* LOGGED_NULL for none */
    bool collective;
    Envelope send, receive;
    int64_t request;     /* that it makes, or 0 */
    Value requests;      /* that it starts or completes */
    const int64_t *made; /* a new scope, or NULL */
    HandleKind made_kind;
} Action;

typedef struct {
    CallReader *reader;
    Call *saved; /* the call whose matrices are in files, or NULL */
    Action *actions;
    uint32_t *steps; /* places among the actions */
    size_t action_room, step_count, step_room;
    bool whole; /* it holds every call up to the program's end */
} Script;

/* Reads the area of the run's beginning, and a call that had not returned after it. Adds the calls' texts to
 * `lines`. */
Script script_read(const Rank *rank, Index *lines);
void script_free(Script *script);

#endif
