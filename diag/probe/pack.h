/* A log without its unused room: the head, and then each part in the order of this struct, padded to eight
 * bytes. */
#ifndef MINISCF_PACK_H
#define MINISCF_PACK_H

#include "diag/probe/log.h"

/* A view of a log, packed or not. */
typedef struct {
    RankHead *head;
    PhaseEntry *phases;
    CallEntry *calls;
    RoutineEntry *routines;
    StepSample *samples;
    OwnerEntry *owners;
    Holding *holdings;
    uint8_t *open[OPEN_KINDS];
    uint8_t *areas[AREA_COUNT];
    bool alive; /* its process was running when the record was read */
} Rank;

/* `areas` is the start of all of them. */
Rank log_view(RankLog *log, uint8_t *areas);
Rank log_view_packed(RankHead *head);

/* Whether the head's counts are within their limits. */
bool log_counts_fit(const RankHead *head);

size_t log_packed_bytes(const RankHead *head);

/* `packed` must have room for log_packed_bytes. */
void log_pack(const Rank *rank, void *packed);

#endif
