/* killed */
#include "diag/findings/death.h"

#include <math.h>
#include <signal.h>

static bool was_told_to_end(const Rank *rank) {
    return rank->head->exit.stop_signal == SIGTERM || rank->head->exit.stop_signal == SIGINT;
}

static void describe_memory(const Rank *rank, Text *text) {
    const StepSample *first = rank->samples, *last = first + rank->head->sample_count - 1;
    text_add(text, " Its peak was %s", text_bytes((double)rank->head->peak_bytes).s);
    if (last > first)
        text_add(text, "; it held %s after step %lld and %s after step %lld",
                 text_bytes((double)first->resident).s, (long long)first->step,
                 text_bytes((double)last->resident).s, (long long)last->step);
    text_add(text, "; the node had %s free at the start.", text_bytes((double)rank->head->node.memory_room).s);
}

/* A launcher sends SIGTERM to the survivors, so the rank that never got one went first. watch does not catch
 * that signal, but its heartbeat is quick enough to tell. */
static bool went_first(const Summary *summary, const Rank *rank, double earliest) {
    if (rank->alive || rank->head->exit.state != RANK_RUNNING)
        return false;
    return summary->run.watched ? rank->head->heartbeat < earliest + 3 * WATCH_TICK : !was_told_to_end(rank);
}

void killed_report(const Summary *summary, Findings *findings) {
    const Record *record = summary->record;
    const char *next =
        "Look for the cause in the batch system's log and in dmesg: a time limit, or the out-of-memory killer.";
    if (summary->run.watched && summary->run.format == 1)
        next = "The watch that made this record caught no signal, so look for the cause in the program's "
               "output, the batch system's log "
               "and dmesg: a crash, an MPI error, a time limit, or the out-of-memory killer.";
    double earliest = HUGE_VAL;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (!rank->alive && rank->head->exit.state == RANK_RUNNING)
            earliest = fmin(earliest, rank->head->heartbeat);
    Numbers ranks = {};
    const Rank *victim = nullptr;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (went_first(summary, rank, earliest)) {
            victim = victim ? victim : rank;
            numbers_add(&ranks, rank->head->rank);
        }
    if (!victim)
        return;
    Finding *finding = finding_add(findings, "killed", ranks);
    Text *text = &finding->message;
    finding->next = next;
    if (ranks.count > 1 && (int64_t)ranks.count == record->rank_count) {
        numbers_free(&finding->ranks);
        text_add(text, "All ranks were killed %s, so which went first is not known.",
                 summary->run.watched ? "at much the same time" : "without warning");
    } else {
        text_add(text, "Killed first%s: %s.", summary->run.watched ? ", by a signal" : ", without warning",
                 numbers_as_ranks(&ranks).s);
    }
    text_add(text, " Rank %lld on %s was %s.", (long long)victim->head->rank, victim->head->node.host,
             rank_position(victim).s);
    describe_memory(victim, text);
    death_locate(summary, finding, victim);
}
