/* Where a rank stood when its run died. */
#include "diag/calls/call_text.h"
#include "diag/findings/death.h"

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
    if (record_watch(record) && !phase_is_routine(rank_phase_name(rank, rank->head->phase)))
        routine.s[0] = '\0'; /* no frame of miniscf's marks where the program's own begin */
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
