/* crash, and the failures that ended a rank at once; and the choice between those, hang and killed. */
#include "diag/findings/death.h"

/* Of the ranks that ended by themselves, the earliest. */
static const Rank *first_to_fail(const Record *record) {
    const Rank *first = nullptr;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (rank->head->exit.state > RANK_FINISHED && rank->head->exit.state != RANK_ABANDONED &&
            (!first || rank->head->exit.time < first->head->exit.time))
            first = rank;
    return first;
}

static void report_crash(const Summary *summary, Findings *findings, const Rank *rank) {
    const ExitState *ending = &rank->head->exit;
    const bool fatal = ending->state == RANK_FATAL;
    /* MPICH ends a rank by exit when a call fails on a communicator with its default error handler. */
    const char *id = fatal                                          ? ending->finding
                     : ending->state == RANK_EXITED && in_mpi(rank) ? "library-error"
                                                                    : "crash";
    const char *next = finding_advice(summary, id);
    if (ending->state == RANK_EXITED && strstr(ending->backtrace, "mr2d_malloc"))
        next = "p?gemr2d could not allocate its buffer; it counts bytes in 32 bits, so it fails from 2 GiB on "
               "a rank. Use more ranks.";
    if (streq(rank_phase_name(rank, rank->head->phase), WATCH_ROOT "/" WATCH_APPLICATION) && !in_mpi(rank))
        next = ending->state == RANK_CRASHED
                   ? "It crashed outside MPI and ScaLAPACK, so look at the program's own code first: the "
                     "backtrace says where."
                   : "The program ended itself, so look for the reason in its own output.";
    Finding *finding = finding_add(findings, id, numbers_of(rank->head->rank));
    finding->next = next;
    text_add(&finding->message, "Rank %lld on %s was the first to end, %s, %s%s.", (long long)rank->head->rank,
             rank->head->node.host, rank_position(rank).s, fatal ? "because " : "by ", ending->message);
    /* A call that gave a wrong answer or an error has returned by the time that shows, so the message names it.
     */
    if (streq(id, "wrong-result") || strstr(ending->message, " returned info = "))
        snprintf(finding->call.s, sizeof finding->call.s, "%.*s", (int)strcspn(ending->message, " "),
                 ending->message);
    death_locate(summary, finding, rank);
}

/* A log that was cut off can still show a standstill, but not that its rank was killed. */
void rule_death(const Summary *summary, Findings *findings) {
    if (summary->run.finished)
        return;
    const Rank *first = first_to_fail(summary->record);
    if (first && was_hung(first))
        hang_report_ended(summary, findings);
    else if (first)
        report_crash(summary, findings, first);
    else if (!(summary->run.watched && hang_report_standstill(summary, findings)) && !summary->run.cut_off)
        killed_report(summary, findings);
}
