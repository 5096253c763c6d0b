/* hang */
#include "diag/findings/death.h"

#include <math.h>

/* Ranks in MPI are waiting for someone. Those outside it, or too frozen to notice the hang, are that someone.
 */
static void report_hang(const Summary *summary, json_t *findings, const Rank *witness, const char *opening) {
    const Record *record = summary->record;
    json_t *ranks = json_array();
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (!in_mpi(rank) ||
            rank->head->heartbeat <= rank->head->last_progress + 0.5 * record_key(record, "hang_timeout")) {
            witness = json_array_size(ranks) ? witness : rank;
            json_array_append_new(ranks, json_integer(rank->head->rank));
        }
    Text text = {0};
    text_add(&text, "%s ", opening);
    if (json_array_size(ranks))
        text_add(&text, "Stuck without waiting for another rank: %s, %s.", text_ranks(ranks).s,
                 rank_position(witness).s);
    else
        text_add(&text, "Every rank waits in MPI, rank %lld %s.", (long long)witness->head->rank,
                 rank_position(witness).s);
    death_add(findings, (Finding){"hang", ranks, .next = finding_advice(summary, "hang")}, witness, text.data);
    text_free(&text);
}

void hang_report_ended(const Summary *summary, json_t *findings, const Rank *first) {
    const Rank *lowest = summary->record->ranks; /* so that reruns read alike */
    while (lowest->head->ending.state != RANK_HUNG)
        lowest++;
    char *opening = text_format("The watchdog ended the job: %s.", first->head->ending.message);
    report_hang(summary, findings, lowest, opening);
    free(opening);
}

static double newest_heartbeat(const Record *record) {
    double newest = 0;
    for (int64_t i = 0; i < record->rank_count; i++)
        newest = fmax(newest, record->ranks[i].head->heartbeat);
    return newest;
}

/* watch ends no job, so its hang is read from the journals, while the job stands still or after it was killed.
 */
bool hang_report_standstill(const Summary *summary, json_t *findings) {
    const Record *record = summary->record;
    double progress = 0;
    for (int64_t i = 0; i < record->rank_count; i++)
        progress = fmax(progress, record->ranks[i].head->last_progress);
    const double still = newest_heartbeat(record) - progress, timeout = record_key(record, "hang_timeout");
    if (timeout <= 0 || still < timeout || (double)record->rank_count < get_number(record->manifest, "ranks"))
        return false;
    char *opening =
        text_format("No rank completed an MPI call or computed for the last %s.", text_seconds(still).s);
    report_hang(summary, findings, record->ranks, opening);
    free(opening);
    return true;
}
