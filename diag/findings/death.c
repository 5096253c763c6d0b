/* crash, hang and killed, and the failures that ended a rank at once: why a run has no result. */
#include "diag/findings/findings.h"

#include <math.h>
#include <signal.h>

static bool in_mpi(const Rank *rank) {
    return rank->head->call != LOG_NONE;
}

static bool was_told_to_end(const Rank *rank) {
    return rank->head->ending.stop_signal == SIGTERM || rank->head->ending.stop_signal == SIGINT;
}

/* Adds the frames, and returns in `routine` the library routine that miniscf, or a watched program, had called.
 */
static json_t *backtrace_json(const Rank *rank, Phrase *routine) {
    const char *phase = rank_phase_name(rank, rank->head->phase);
    json_t *frames = json_array();
    bool inside_library = !starts_with(phase, WATCH_ROOT);
    snprintf(routine->s, sizeof routine->s, "%s", phase_is_routine(phase) ? basename(phase) : "");
    for (const char *line = rank->head->ending.backtrace; *line;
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

static void add_death(json_t *findings, Finding finding, const Rank *rank, const char *message) {
    Phrase routine;
    json_t *frames = backtrace_json(rank, &routine);
    finding.phase = rank_phase_name(rank, rank->head->phase);
    finding.call = in_mpi(rank) ? rank_call_name(rank) : routine.s;
    const bool named = routine.s[0] && !strstr(routine.s, "MPI_");
    Text text = {0};
    text_add(&text, "%s", message);
    if (named)
        text_add(&text, " Rank %lld was inside %s.", (long long)rank->head->rank, routine.s);
    json_object_update_new(finding_add(findings, finding, "%s", text.data),
                           json_pack("{s:o, s:I, s:s*}", "backtrace", frames, "step",
                                     (json_int_t)rank->head->step + 1, "routine", named ? routine.s : NULL));
    text_free(&text);
}

/* Of the ranks that ended by themselves, the earliest. */
static const Rank *first_to_fail(const Record *record) {
    const Rank *first = NULL;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (rank->head->ending.state > RANK_FINISHED &&
            (!first || rank->head->ending.time < first->head->ending.time))
            first = rank;
    return first;
}

static void report_crash(const Summary *summary, json_t *findings, const Rank *rank) {
    const Ending *ending = &rank->head->ending;
    const bool fatal = ending->state == RANK_FATAL;
    /* MPICH ends a rank by exit when a call fails on a communicator with its default error handler. */
    const char *id = fatal                                          ? ending->id
                     : ending->state == RANK_EXITED && in_mpi(rank) ? "library-error"
                                                                    : "crash";
    const char *next = finding_advice(summary, id);
    if (ending->state == RANK_EXITED && strstr(ending->backtrace, "mr2d_malloc"))
        next = "p?gemr2d could not allocate its buffer; it counts bytes in 32 bits, so it fails from 2 GiB on "
               "a rank. Use more ranks.";
    char *message =
        text_format("Rank %lld on %s was the first to end, %s, %s%s.", (long long)rank->head->rank,
                    rank->head->place.host, rank_position(rank).s, fatal ? "because " : "by ", ending->message);
    add_death(findings, (Finding){id, json_pack("[I]", (json_int_t)rank->head->rank), .next = next}, rank,
              message);
    free(message);
}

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
    add_death(findings, (Finding){"hang", ranks, .next = finding_advice(summary, "hang")}, witness, text.data);
    text_free(&text);
}

static void report_watchdog(const Summary *summary, json_t *findings, const Rank *first) {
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
static bool report_standstill(const Summary *summary, json_t *findings) {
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

static void describe_memory(const Rank *rank, Text *text) {
    const StepSample *first = rank->samples, *last = first + rank->head->sample_count - 1;
    text_add(text, " Its peak was %s", text_bytes((double)rank->head->peak_bytes).s);
    if (last > first)
        text_add(text, "; it held %s after step %lld and %s after step %lld",
                 text_bytes((double)first->resident).s, (long long)first->step,
                 text_bytes((double)last->resident).s, (long long)last->step);
    text_add(text, "; the node had %s free at the start.", text_bytes((double)rank->head->place.memory_room).s);
}

/* A launcher sends SIGTERM to the survivors, so the rank that never got one went first. watch catches no
 * signal, but its heartbeat is quick enough to tell. */
static bool went_first(const Record *record, const Rank *rank, double earliest) {
    if (rank->alive || rank->head->ending.state != RANK_RUNNING)
        return false;
    return record_watch(record)
               ? rank->head->heartbeat < earliest + 3 * get_number(record_watch(record), "clock_step_seconds")
               : !was_told_to_end(rank);
}

static void report_kill(const Record *record, json_t *findings) {
    const char *next = record_watch(record)
                           ? "watch catches no signal, so look for the cause in the program's output, the "
                             "batch system's log and dmesg: a crash, a time limit, or the out-of-memory killer."
                           : "Look for the cause in the batch system's log and in dmesg: a time limit, or the "
                             "out-of-memory killer.";
    double earliest = HUGE_VAL;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (!rank->alive && rank->head->ending.state == RANK_RUNNING)
            earliest = fmin(earliest, rank->head->heartbeat);
    json_t *ranks = json_array();
    const Rank *victim = NULL;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (went_first(record, rank, earliest)) {
            victim = victim ? victim : rank;
            json_array_append_new(ranks, json_integer(rank->head->rank));
        }
    if (!victim) {
        json_decref(ranks);
        if (record->rank_count == 0)
            finding_add(
                findings, (Finding){"killed", .next = next},
                "The run left no result and no journal: it was killed at its start, or the disk was full.");
        return;
    }
    Text text = {0};
    if (json_array_size(ranks) > 1 && (int64_t)json_array_size(ranks) == record->rank_count) {
        json_array_clear(ranks);
        text_add(&text, "All ranks were killed %s, so which went first is not known.",
                 record_watch(record) ? "at much the same time" : "without warning");
    } else {
        text_add(&text, "Killed first%s: %s.", record_watch(record) ? ", by a signal" : ", without warning",
                 text_ranks(ranks).s);
    }
    text_add(&text, " Rank %lld on %s was %s.", (long long)victim->head->rank, victim->head->place.host,
             rank_position(victim).s);
    describe_memory(victim, &text);
    add_death(findings, (Finding){"killed", ranks, .next = next}, victim, text.data);
    text_free(&text);
}

void rule_death(const Summary *summary, json_t *findings) {
    if (record_finished(summary->record))
        return;
    const Rank *first = first_to_fail(summary->record);
    if (!first && record_watch(summary->record) && report_standstill(summary, findings))
        return;
    if (!first)
        report_kill(summary->record, findings);
    else if (first->head->ending.state == RANK_HUNG)
        report_watchdog(summary, findings, first);
    else
        report_crash(summary, findings, first);
}
