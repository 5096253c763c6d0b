/* hang */
#include "diag/findings/death.h"

#include "diag/base/index.h"

#include <math.h>

/* MPI_Init and MPI_Finalize wait for other ranks too, but not for one that is through them. */
static bool is_left_behind(const Record *record, const Rank *rank) {
    const char *call = rank_call_name(rank);
    for (const Rank *other = record->ranks; other < record->ranks + record->rank_count; other++)
        if (streq(call, "MPI_Init") ? !streq(rank_call_name(other), call)
                                    : streq(call, "MPI_Finalize") && other->head->exit.state == RANK_FINISHED)
            return true;
    return false;
}

/* Ranks in MPI are waiting for someone. Those outside it, or too frozen to notice the hang, are that someone.
 */
static bool is_stuck(const Summary *summary, const Rank *rank) {
    const RankHead *head = rank->head;
    if (head->exit.state == RANK_FINISHED || head->exit.state == RANK_LOOPING)
        return false;
    return !in_mpi(rank) || head->heartbeat <= head->last_progress + 0.5 * summary->run.limits.hang_timeout ||
           (in_word_list("MPI_Init MPI_Finalize", rank_call_name(rank)) &&
            is_left_behind(summary->record, rank));
}

/* Ranks in one call, with the same functions in their backtraces, share a position. Where they spin within the
 * innermost few does not count. */
static char *position_key(const Rank *rank) {
    const char *backtrace = rank->head->exit.backtrace, *call = rank_call_name(rank);
    const char *caller = call[0] ? strstr(backtrace, call) : nullptr,
               *line_end = strchr(caller ? caller : backtrace, '\n');
    return text_format("%s %s %s", rank_phase_name(rank, rank->head->phase), call,
                       line_end && (caller || !call[0]) ? line_end : "");
}

static void add_positions(const Record *record, Finding *finding) {
    finding->positions = text_calloc(MOST_POSITIONS, sizeof(Position));
    Index keys = {};
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        if (rank->head->exit.state == RANK_FINISHED)
            continue;
        char *key = position_key(rank);
        const size_t number = index_add(&keys, key, strlen(key));
        if (number == finding->position_count && number < MOST_POSITIONS)
            finding->positions[finding->position_count++] = death_position(rank);
        if (number < MOST_POSITIONS)
            numbers_add(&finding->positions[number].ranks, rank->head->rank);
        free(key);
    }
    index_free(&keys);
}

/* A rank that got through the call at fault goes on, and waits for the others in a later one. */
static int lateness(const Rank *rank) {
    const char *call = rank_call_name(rank);
    if (rank->head->exit.state == RANK_FINISHED || streq(call, "MPI_Finalize"))
        return 3;
    if (rank->head->routine != LOG_NONE)
        return 0;
    return streq(call, "MPI_Barrier") || streq(basename(rank_phase_name(rank, rank->head->phase)), "agree") ? 2
                                                                                                            : 1;
}

static const Rank *furthest_behind(const Record *record, const Rank *first) {
    const Rank *behind = first;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (lateness(rank) < lateness(behind))
            behind = rank;
    return behind;
}

/* `opening` is NULL for the words of the watchdog. */
static void report_hang(const Summary *summary, Findings *findings, const Rank *first, const char *opening) {
    const Record *record = summary->record;
    const Rank *witness = furthest_behind(record, first);
    Numbers ranks = {};
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (is_stuck(summary, rank)) {
            witness = ranks.count ? witness : rank;
            numbers_add(&ranks, rank->head->rank);
        }
    Finding *finding = finding_add(findings, "hang", ranks);
    Text *text = &finding->message;
    if (opening)
        text_add(text, "%s ", opening);
    else
        text_add(text, "The watchdog ended the job: %s. ",
                 (was_hung(witness) ? witness : first)->head->exit.message);
    if (ranks.count)
        text_add(text, "Stuck without waiting for another rank: %s, %s.", numbers_as_ranks(&ranks).s,
                 rank_position(witness).s);
    else
        text_add(text, "%s, rank %lld %s.",
                 witness->head->exit.state == RANK_LOOPING ? "MPI calls went on completing"
                 : record->rank_count < summary->run.ranks ? "Every rank whose journal is here waits in MPI"
                                                           : "Every rank waits in MPI",
                 (long long)witness->head->rank, rank_position(witness).s);
    /* A watched program knows only of the routine that it called. */
    if (phase_is_routine(rank_phase_name(witness, witness->head->phase)) && witness->head->routine != LOG_NONE)
        finding_locate(finding, nullptr, witness->routines[witness->head->routine].name);
    finding->next = finding_advice(summary, "hang");
    death_locate(summary, finding, witness);
    add_positions(record, finding);
}

void hang_report_ended(const Summary *summary, Findings *findings) {
    const Rank *lowest = summary->record->ranks; /* so that reruns read alike */
    while (!was_hung(lowest))
        lowest++;
    report_hang(summary, findings, lowest, nullptr);
}

static double newest_heartbeat(const Record *record) {
    double newest = 0;
    for (int64_t i = 0; i < record->rank_count; i++)
        newest = fmax(newest, record->ranks[i].head->heartbeat);
    return newest;
}

/* watch ends no job, so its hang is read from the journals, while the job stands still or after it was killed.
 */
bool hang_report_standstill(const Summary *summary, Findings *findings) {
    const Record *record = summary->record;
    double progress = 0;
    for (int64_t i = 0; i < record->rank_count; i++)
        progress = fmax(progress, record->ranks[i].head->last_progress);
    const double still = newest_heartbeat(record) - progress, timeout = summary->run.limits.hang_timeout;
    if (timeout <= 0 || still < timeout || record->rank_count < summary->run.ranks)
        return false;
    char *opening =
        text_format("No rank completed an MPI call or computed for the last %s.", text_seconds(still).s);
    report_hang(summary, findings, record->ranks, opening);
    free(opening);
    return true;
}
