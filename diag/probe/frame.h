/* One call, on its way through the probe. */
#ifndef MINISCF_FRAME_H
#define MINISCF_FRAME_H

#include "diag/probe/log.h"
#include "diag/probe/mpi_library.h"
#include "diag/probe/wrapper.h"

/* A routine that has been called. The places of its arguments are -1 where it has none. */
typedef struct Tracked {
    const char *name;
    int routine; /* its place in the log */
    int bytes, comm, root, handle, requests, status, flag, index, outcount;
    Signature signature;
    int16_t entries[LOG_PHASES + 1]; /* its CallEntry in each phase, from 1 */
    bool never_waits, has_conditions, has_late;
} Tracked;

enum { ENTRY_BYTES = 16384, FEW_REQUESTS = 32 };

typedef struct {
    uintptr_t key;
    int number;
} KeptRequest;

typedef struct Frame {
    const Symbol *symbol;
    Tracked *tracked;
    Word *words;
    intptr_t result;
    double seconds;
    bool inner;  /* an MPI call from inside a library's routine */
    bool hooked; /* free for the hooks, and false at first */

    /* account.c */
    int entry;
    double weight;
    int64_t requests_before;

    /* describe.c */
    uint8_t *end;
    uint64_t skipped; /* a bit for each argument that means nothing here */
    bool wildcard, too_long;
    int freed, made, request_count;
    HandleKind made_kind;
    KeptRequest *requests;
    MPI_Status *statuses;
    KeptRequest few_requests[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
    uint8_t bytes[ENTRY_BYTES];
} Frame;

static inline Word frame_word(const Frame *frame, int argument) {
    return frame->words[frame->tracked->signature.words[argument]];
}

/* Fortran may leave an optional argument out. */
static inline int frame_integer_at(const Frame *frame, Word word) {
    if (frame->symbol->convention == BY_VALUE)
        return (int)(intptr_t)word;
    return word ? *(const int *)word : 0;
}

static inline int frame_integer(const Frame *frame, int argument) {
    return frame_integer_at(frame, frame_word(frame, argument));
}

/* Whether the call only asks how much workspace it needs. */
static inline bool frame_is_query(const Frame *frame) {
    const Signature *signature = &frame->tracked->signature;
    for (int i = 0; i < signature->count; i++)
        if (signature->arguments[i].kind == ARG_WORKSPACE_SIZE && frame_integer(frame, i) == -1)
            return true;
    return false;
}

/* Whether a poll found nothing. */
static inline bool frame_polled_in_vain(const Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const int answer = tracked->flag >= 0 ? tracked->flag : tracked->outcount;
    return answer >= 0 && *(const int *)frame_word(frame, answer) == 0;
}

#endif
