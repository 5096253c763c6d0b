/* crash, and the failures that ended a rank at once; and the choice between those, hang and killed. */
#include "diag/findings/death.h"

#include "diag/calls/call_text.h"

/* Adds the frames, and returns in `routine` the library routine that miniscf, or a watched program, had called.
 */
static json_t *backtrace_json(const Rank *rank, Phrase *routine) {
    const char *phase = rank_phase_name(rank, rank->head->phase);
    json_t *frames = json_array();
    bool inside_library = !starts_with(phase, WATCH_ROOT);
    snprintf(routine->s, sizeof routine->s, "%s", phase_is_routine(phase) ? basename(phase) : "");
    for (const char *line = rank->head->exit.backtrace; *line;
         line += strcspn(line, "\n"), line += *line == '\n') {
        json_t *frame = json_stringn(line, strcspn(line, "\n"));
        const char *text = json_string_value(frame);
        const int length = (int)strcspn(text, "+");
        const bool ours = strstr(text, "(miniscf)") != NULL;
        if (ours && length > 0 && !starts_with(text, "MPI_") && !starts_with(text, "PMPI_"))
            inside_library = false;
        if (inside_library && !ours && length > 0)
            snprintf(routine->s, sizeof routine->s, "%.*s", length - (text[length - 1] == '_'), text);
        json_array_append_new(frames, frame);
    }
    return frames;
}

/* The text of the innermost call that had not returned, and whether a count of it is negative. The caller frees
 * it. */
static char *open_call_text(const Rank *rank, Text *negative) {
    CallReader *reader = call_reader_open(rank);
    const Call *call = call_reader_open_call(reader, OPEN_MPI_CALL);
    Text text = {0};
    if (!call)
        call = call_reader_open_call(reader, OPEN_ROUTINE);
    if (call && call->has_arguments) {
        call_text(call, (Match){false}, &text);
        call_find_negative(call, negative);
    }
    call_reader_close(reader);
    return text.data;
}

json_t *death_position(const Rank *rank) {
    Phrase routine;
    Text negative = {0};
    char *open_call = open_call_text(rank, &negative);
    json_t *position = json_pack("{s:s, s:s*, s:o}", "position", rank_position(rank).s, "open_call", open_call,
                                 "backtrace", backtrace_json(rank, &routine));
    free(open_call);
    text_free(&negative);
    return position;
}

/* Only the root of a gather has its displacements, and another rank may be the first to die. */
static json_t *find_overflow(const Record *record, const Rank *first, Text *text) {
    json_t *found = NULL;
    for (int64_t i = -1; i < record->rank_count && !found; i++) {
        const Rank *rank = i < 0 ? first : &record->ranks[i];
        Text negative = {0};
        if (rank->head->open_bytes[OPEN_MPI_CALL] > 0)
            free(open_call_text(rank, &negative));
        if (negative.length) {
            text_add(text,
                     " Rank %lld gave %s %s. A negative count or displacement is likely a 32-bit overflow in "
                     "the caller, and no fault of the library's.",
                     (long long)rank->head->rank, rank_call_name(rank), negative.data);
            found = json_string(negative.data);
        }
        text_free(&negative);
    }
    return found;
}

json_t *death_add(const Record *record, json_t *findings, Finding finding, const Rank *rank,
                  const char *message) {
    Phrase routine;
    json_decref(backtrace_json(rank, &routine));
    if (rank->head->routine != LOG_NONE)
        snprintf(routine.s, sizeof routine.s, "%s", rank->routines[rank->head->routine].name);
    const bool named = routine.s[0] && !strstr(routine.s, "MPI_");
    finding.phase = rank_phase_name(rank, rank->head->phase);
    if (!finding.call)
        finding.call = in_mpi(rank) ? rank_call_name(rank) : routine.s;
    Text text = {0};
    text_add(&text, "%s", message);
    if (named)
        text_add(&text, " Rank %lld was inside %s.", (long long)rank->head->rank, routine.s);
    json_t *overflow = find_overflow(record, rank, &text);
    if (overflow)
        finding.next = "Look at how the program computes that argument. Above 2147483647 it needs a larger "
                       "datatype, several calls, or MPI 4's large counts.";
    json_t *added = finding_add(findings, finding, "%s", text.data), *position = death_position(rank);
    json_object_update_new(
        added, json_pack("{s:O, s:I, s:s*, s:O*, s:o*}", "backtrace", json_object_get(position, "backtrace"),
                         "step", (json_int_t)rank->head->step + 1, "routine", named ? routine.s : NULL,
                         "open_call", json_object_get(position, "open_call"), "negative_argument", overflow));
    json_decref(position);
    text_free(&text);
    return added;
}

/* Of the ranks that ended by themselves, the earliest. */
static const Rank *first_to_fail(const Record *record) {
    const Rank *first = NULL;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (rank->head->exit.state > RANK_FINISHED && rank->head->exit.state != RANK_ABANDONED &&
            (!first || rank->head->exit.time < first->head->exit.time))
            first = rank;
    return first;
}

static void report_crash(const Summary *summary, json_t *findings, const Rank *rank) {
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
    char *message =
        text_format("Rank %lld on %s was the first to end, %s, %s%s.", (long long)rank->head->rank,
                    rank->head->node.host, rank_position(rank).s, fatal ? "because " : "by ", ending->message);
    /* An MPI call that delivered the wrong data has returned by the time that shows, so the message names it.
     */
    char *call = text_format("%.*s", (int)strcspn(ending->message, " "), ending->message);
    death_add(summary->record, findings,
              (Finding){id, json_pack("[I]", (json_int_t)rank->head->rank),
                        .call = streq(id, "wrong-result") ? call : NULL, .next = next},
              rank, message);
    free(call);
    free(message);
}

void rule_death(const Summary *summary, json_t *findings) {
    if (record_finished(summary->record))
        return;
    const Rank *first = first_to_fail(summary->record);
    if (!first && json_object_get(summary->record->manifest, "cut_off"))
        return;
    if (!first && record_watch(summary->record) && hang_report_standstill(summary, findings))
        return;
    if (!first)
        killed_report(summary->record, findings);
    else if (was_hung(first))
        hang_report_ended(summary, findings);
    else
        report_crash(summary, findings, first);
}
