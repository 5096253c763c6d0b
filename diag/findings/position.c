/* Where a rank stood when its run died. */
#include "diag/calls/call_text.h"
#include "diag/findings/death.h"

/* The outermost of a library's frames, before those of miniscf's own code. */
static Phrase routine_in_backtrace(const char *backtrace) {
    Phrase routine = {""};
    for (const char *line = backtrace; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        const int length = (int)strcspn(line, "+\n");
        const bool ours = memmem(line, strcspn(line, "\n"), "(miniscf)", strlen("(miniscf)")) != nullptr;
        if (ours && length > 0 && !starts_with(line, "MPI_") && !starts_with(line, "PMPI_"))
            break;
        if (!ours && length > 0)
            snprintf(routine.s, sizeof routine.s, "%.*s", length - (line[length - 1] == '_'), line);
    }
    return routine;
}

/* The library routine that miniscf, or a watched program, had called. Only a record of format 1, or a routine
 * that is not wrapped, leaves that to the phase or the backtrace. */
static Phrase open_routine(const Summary *summary, const Rank *rank) {
    const char *phase = rank_phase_name(rank, rank->head->phase);
    Phrase routine = {""};
    if (rank->head->routine != LOG_NONE)
        snprintf(routine.s, sizeof routine.s, "%s", rank->routines[rank->head->routine].name);
    else if (phase_is_routine(phase))
        snprintf(routine.s, sizeof routine.s, "%s", basename(phase));
    else if (!summary->run.watched &&
             (summary->run.format == 1 || (rank->head->exit.state != RANK_FATAL && !in_mpi(rank))))
        return routine_in_backtrace(rank->head->exit.backtrace);
    return routine;
}

/* The text of the innermost call that had not returned, and whether a count of it is negative. The caller frees
 * it. */
static char *open_call_text(const Rank *rank, Text *negative) {
    CallReader *reader = call_reader_open(rank);
    const Call *call = call_reader_open_call(reader, OPEN_MPI_CALL);
    Text text = {};
    if (!call)
        call = call_reader_open_call(reader, OPEN_ROUTINE);
    if (call && call->has_arguments) {
        call_text(call, (Match){false}, &text);
        call_find_negative(call, negative);
    }
    call_reader_close(reader);
    return text.data;
}

Position death_position(const Rank *rank) {
    Text negative = {};
    const Position position = {rank_position(rank), open_call_text(rank, &negative),
                               rank->head->exit.backtrace};
    text_free(&negative);
    return position;
}

/* Only the root of a gather has its displacements, and another rank may be the first to die. */
static void note_overflow(const Record *record, const Rank *first, Finding *finding) {
    Text negative = {};
    for (int64_t i = -1; i < record->rank_count && !negative.length; i++) {
        const Rank *rank = i < 0 ? first : &record->ranks[i];
        if (rank->head->open_bytes[OPEN_MPI_CALL] > 0)
            free(open_call_text(rank, &negative));
        if (!negative.length)
            continue;
        text_add(&finding->message,
                 " Rank %lld gave %s %s. A negative count or displacement is likely a 32-bit overflow in the "
                 "caller, and no fault of the library's.",
                 (long long)rank->head->rank, rank_call_name(rank), negative.data);
        finding_text(finding, "negative_argument", negative.data);
        finding->next = "Look at how the program computes that argument. Above 2147483647 it needs a larger "
                        "datatype, several calls, or MPI 4's large counts.";
    }
    text_free(&negative);
}

void death_locate(const Summary *summary, Finding *finding, const Rank *rank) {
    const Phrase routine = open_routine(summary, rank), named = finding->call;
    const char *innermost = in_mpi(rank) ? rank_call_name(rank) : routine.s;
    finding_locate(finding, rank_phase_name(rank, rank->head->phase), named.s[0] ? named.s : innermost);
    finding->at = death_position(rank);
    if (streq(finding->id, "wrong-result") && summary->run.format > 1) /* the call had returned */
        finding->at.backtrace = "";
    finding_count(finding, "step", rank->head->step + 1);
    if (routine.s[0] && !strstr(routine.s, "MPI_")) {
        text_add(&finding->message, " Rank %lld was inside %s.", (long long)rank->head->rank, routine.s);
        finding_text(finding, "routine", routine.s);
    }
    note_overflow(summary->record, rank, finding);
}
