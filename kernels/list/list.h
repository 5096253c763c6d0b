/* A list of calls, read from its text form (docs/calls.md). Needs no MPI; every failure is bad input. */
#ifndef MINISCF_LIST_H
#define MINISCF_LIST_H

#include "diag/base/index.h"
#include "diag/calls/call.h"
#include "kernels/input/lines.h"

enum { LIST_DEPTH = 64, LIST_EVERY_RANK = -1 };

/* A line. `repeat` and `end` know each other's places. */
typedef struct {
    enum { LINE_CALL, LINE_REPEAT, LINE_END } kind;
    uint32_t call, ranks, partner;
    int64_t repeats, number;
} ListLine;

/* A distinct call. */
typedef struct ListCall {
    Call call;
    Signature signature;
    char name[40];
    /* Else its routine is only seen, or it is a receive from any source that never got a message. */
    bool replayed;
    struct ListCall *twin; /* of a call of ELPA's: ScaLAPACK's call with the same matrices and answer */
} ListCall;

typedef struct {
    const char *path;   /* for messages */
    const char *folder; /* from which the names of files start; the caller sets it after parsing */
    int64_t ranks;
    ListLine *lines;
    size_t count, room;
    ListCall **calls;
    size_t call_room;
    Index call_texts;
    Index rank_sets;             /* each the first and last ranks of its runs; an empty one is all ranks */
    Index handles[HANDLE_KINDS]; /* names; a handle's number is its place plus 1 */
} List;

/* Keeps the lines of one rank, or of LIST_EVERY_RANK. Free the list whether or not it was
 * read. */
int list_parse(const char *text, const char *path, int64_t rank, List *list);
void list_free(List *list);

/* The text of one call, which it changes. */
int list_parse_call(List *list, char *text, const Lines *place, ListCall *parsed);

void list_free_call(ListCall *parsed);

static inline const Call *list_call(const List *list, const ListLine *line) {
    return &list->calls[line->call]->call;
}

static inline bool list_names_rank(const List *list, const ListLine *line, int64_t rank) {
    const int64_t *runs = index_key(&list->rank_sets, line->ranks);
    const size_t count = list->rank_sets.keys[line->ranks].length / sizeof *runs;
    for (size_t i = 0; i < count; i += 2)
        if (rank >= runs[i] && rank <= runs[i + 1])
            return true;
    return count == 0;
}

/* A place in the list, with its loops unrolled. Start it as {}. */
typedef struct {
    size_t next;
    int depth;
    int64_t left[LIST_DEPTH];
} Cursor;

/* The requests that a call starts or completes, and their place among its arguments. */
static inline Value call_requests(const Call *call, int *at) {
    *at = signature_find_kind(call->signature, ARG_REQUESTS);
    if (*at < 0)
        *at = signature_find_kind(call->signature, ARG_SOME_REQUESTS);
    return call->values[*at];
}

/* The next call, or the next `end` of an outermost loop; NULL after the last line. */
const ListLine *list_next(const List *list, Cursor *cursor);

/* How often each line is passed. The caller frees it. */
double *list_frequencies(const List *list);

/* The place of the outermost loop that makes at least half of all calls, or the list's length. */
size_t list_main_loop(const List *list);

#endif
