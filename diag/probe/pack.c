#include "diag/probe/pack.h"

#include <string.h>

enum { PARTS = 7 + OPEN_KINDS + AREA_COUNT };

static void part_sizes(const RankHead *head, size_t sizes[PARTS]) {
    size_t *size = sizes;
    *size++ = sizeof *head;
    *size++ = (size_t)head->phase_count * sizeof(PhaseEntry);
    *size++ = (size_t)head->call_count * sizeof(CallEntry);
    *size++ = (size_t)head->routine_count * sizeof(RoutineEntry);
    *size++ = (size_t)head->sample_count * sizeof(StepSample);
    *size++ = (size_t)head->owner_count * sizeof(OwnerEntry);
    *size++ = (size_t)head->holding_count * sizeof(Holding);
    for (int i = 0; i < OPEN_KINDS; i++)
        *size++ = (size_t)head->open_bytes[i];
    for (int i = 0; i < AREA_COUNT; i++)
        *size++ = head->areas[i].bytes;
}

static size_t padded(size_t size) {
    return (size + 7) / 8 * 8;
}

Rank log_view(RankLog *log, uint8_t *areas) {
    Rank rank = {&log->head,   log->phases, log->calls,    log->routines,
                 log->samples, log->owners, log->holdings, {log->open[0], log->open[1]}};
    for (int i = 0; i < AREA_COUNT && areas; i++)
        rank.areas[i] = areas + area_starts[i];
    return rank;
}

Rank log_view_packed(RankHead *head) {
    size_t sizes[PARTS];
    void *parts[PARTS] = {head};
    part_sizes(head, sizes);
    for (int i = 1; i < PARTS; i++)
        parts[i] = (char *)parts[i - 1] + padded(sizes[i - 1]);
    return (Rank){head,
                  parts[1],
                  parts[2],
                  parts[3],
                  parts[4],
                  parts[5],
                  parts[6],
                  {parts[7], parts[8]},
                  {parts[9], parts[10], parts[11], parts[12]}};
}

bool log_counts_fit(const RankHead *head) {
    bool fit = (uint64_t)head->phase_count <= LOG_PHASES && (uint64_t)head->call_count <= LOG_CALLS &&
               (uint64_t)head->routine_count <= LOG_ROUTINES && (uint64_t)head->sample_count <= LOG_SAMPLES &&
               (uint64_t)head->owner_count <= LOG_OWNERS && (uint64_t)head->holding_count <= LOG_HOLDINGS;
    for (int i = 0; i < OPEN_KINDS; i++)
        fit &= (uint64_t)head->open_bytes[i] <= LOG_OPEN_BYTES;
    for (int i = 0; i < AREA_COUNT; i++)
        fit &= head->areas[i].bytes <= area_starts[i + 1] - area_starts[i];
    return fit;
}

size_t log_packed_bytes(const RankHead *head) {
    size_t sizes[PARTS], total = 0;
    part_sizes(head, sizes);
    for (int i = 0; i < PARTS; i++)
        total += padded(sizes[i]);
    return total;
}

void log_pack(const Rank *rank, void *packed) {
    const void *parts[PARTS] = {rank->head,     rank->phases,   rank->calls,   rank->routines, rank->samples,
                                rank->owners,   rank->holdings, rank->open[0], rank->open[1],  rank->areas[0],
                                rank->areas[1], rank->areas[2], rank->areas[3]};
    size_t sizes[PARTS], at = 0;
    part_sizes(rank->head, sizes);
    for (int i = 0; i < PARTS; i++) {
        if (sizes[i] > 0)
            memcpy((char *)packed + at, parts[i], sizes[i]);
        memset((char *)packed + at + sizes[i], 0, padded(sizes[i]) - sizes[i]);
        at += padded(sizes[i]);
    }
    ((RankHead *)packed)->bytes = (int64_t)at;
    ((RankHead *)packed)->packed = true;
}
