/* Matches the ranks' calls into one list: collectives by communicator and order, and messages by pair, tag and
 * order. */
#ifndef MINISCF_MATCH_H
#define MINISCF_MATCH_H

#include "diag/calls/script.h"

/* One call, as some ranks make it at the same point. */
typedef struct {
    uint32_t line, ranks; /* the numbers of their texts */
} ListItem;

typedef struct {
    Index lines, rank_sets;
    ListItem *items;
    size_t count, room;
    int64_t left_out; /* calls beyond the point at which all logs agree */
} CallList;

/* `total` is the number of the run's ranks, of which `count` have a log here. Where logs end at different
 * points, the list ends at the last one at which no message is under way. */
CallList match_calls(const Rank *ranks, int64_t count, int64_t total);
void call_list_free(CallList *list);

#endif
