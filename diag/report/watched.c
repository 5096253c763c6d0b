/* What the report of a watched program has beyond a run's. */
#include "diag/base/index.h"
#include "diag/calls/table/seen.h"
#include "diag/record/summary.h"
#include "diag/report/report.h"

static double routine_seconds(const Record *record) {
    double seconds = 0;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        for (int64_t i = 0; i < rank->head->phase_count; i++)
            seconds += phase_is_routine(rank->phases[i].name)
                           ? rank->phases[i].seconds / (double)record->rank_count
                           : 0;
    return seconds;
}

/* Libraries that move data between ranks by their own means, or solve in place of ScaLAPACK. */
static void add_unseen_libraries(const Record *record, json_t *unseen) {
    static const char *const others[][2] = {{"/libnccl", "NCCL"},        {"/librccl", "RCCL"},
                                            {"/liboshmem", "OpenSHMEM"}, {"/libnvshmem", "NVSHMEM"},
                                            {"/libslate", "SLATE"},      {"/libcosma", "COSMA"},
                                            {"/libDLAF", "DLA-Future"},  {"/libcusolverMp", "cuSOLVERMp"}};
    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++) {
        const json_t *library;
        JSON_EACH (json_object_get(json_object_get(record->manifest, "stack"), "libraries"), library) {
            if (json_is_string(library) && strstr(json_string_value(library), others[i][0]))
                break;
        }
        if (library)
            json_array_append_new(
                unseen, json_sprintf("the program loads %s, whose own routines count as the application's",
                                     others[i][1]));
    }
}

/* The routines that were listed without their arguments, and the calls that the log had no room for. */
static void add_unlogged(const Record *record, json_t *unseen) {
    json_t *names = json_array();
    Index known = {};
    bool overflowed = false, unlogged_elpa = false;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        overflowed |= rank->head->latest_turns > 0;
        unlogged_elpa |= rank->head->unreadable_calls > 0;
        for (const RoutineEntry *entry = rank->routines; entry < rank->routines + rank->head->routine_count;
             entry++) {
            const size_t count = known.count;
            Signature signature;
            if (entry->calls == 0 || index_add(&known, entry->name, strlen(entry->name)) < count)
                continue;
            signature_of(entry->name, &signature);
            if (!signature.routine && signature.role != ROLE_LOCAL)
                json_array_append_new(names, json_string(entry->name));
        }
    }
    if (json_array_size(names))
        json_array_append_new(unseen, json_sprintf("these were counted and timed, but their arguments are not "
                                                   "logged and their answers not checked: %s",
                                                   text_names(names).s));
    if (unlogged_elpa)
        json_array_append_new(unseen,
                              json_string("ELPA was counted and timed, but its arguments cannot be read on a "
                                          "device, or from a Fortran compiler other than gfortran"));
    if (overflowed)
        json_array_append_new(unseen, json_string("the log of calls was full, so it holds the run's beginning "
                                                  "and its latest calls, and not those between"));
    index_free(&known);
    json_decref(names);
}

static json_t *unseen_json(const Record *record, bool saw_routines) {
    const json_t *watch = record_watch(record);
    json_t *unseen = json_array();
    if (!saw_routines)
        json_array_append_new(
            unseen, json_string(json_is_true(json_object_get(watch, "shared_scalapack"))
                                    ? "no call of the shared ScaLAPACK or of ELPA was seen, so all time and "
                                      "memory outside MPI count as the application's"
                                    : "the program has no shared ScaLAPACK. If one is linked statically, its "
                                      "calls count as the application's; link the shared library to see them"));
    add_unlogged(record, unseen);
    add_unseen_libraries(record, unseen);
    if (json_number_at(watch, "eigensolves") > 0 && !json_is_true(json_object_get(watch, "verify")))
        json_array_append_new(unseen, json_string("the solver's answers were not checked: --verify does that"));
    if (json_number_at(watch, "unproven_subsets") > 0)
        json_array_append_new(
            unseen, json_sprintf("in %s, it could not be shown that the subset skips no eigenvalue",
                                 text_count(json_number_at(watch, "unproven_subsets"), "eigensolve").s));
    json_array_append_new(
        unseen, json_string("slow ranks and ignored settings need active tests, which only miniscf run makes"));
    return unseen;
}

/* Over all ranks. The calls that a list holds are those that are neither local nor polls in vain, so those that
 * a replay leaves out are counted, and the rest follows. */
static json_t *coverage_json(const Record *record) {
    json_t *left_out = json_array();
    Index names = {};
    int64_t listed = 0, omitted = 0;
    bool cut_short = false;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        listed += rank->head->listed_calls;
        cut_short |= rank->head->latest_turns > 0;
        for (const RoutineEntry *entry = rank->routines; entry < rank->routines + rank->head->routine_count;
             entry++) {
            const bool is_mpi = starts_with(entry->name, "MPI_");
            const int64_t calls =
                rank->head->lists_all_mpi ? is_mpi * (entry->calls + entry->inner_calls) : entry->calls;
            if (calls == 0 || routine_is_replayed(entry->name) || seen_matches(local_routines, entry->name))
                continue;
            const size_t known = names.count;
            omitted += calls;
            if (index_add(&names, entry->name, strlen(entry->name)) == known)
                json_array_append_new(left_out, json_string(entry->name));
        }
    }
    index_free(&names);
    return json_pack("{s:I, s:I, s:o, s:b}", "calls", (json_int_t)listed, "replayed",
                     (json_int_t)(listed > omitted ? listed - omitted : 0), "left_out", left_out, "cut_short",
                     cut_short);
}

void report_add_watch(const Record *record, json_t *report) {
    json_t *watch = json_deep_copy(record_watch(record));
    int64_t status = 0, solves = 0;
    bool all_exited = true;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        status = status ? status : rank->head->exit.exit_status;
        all_exited &= rank->head->exit.called_exit != 0;
        solves = rank->head->solves.step_solves > solves ? rank->head->solves.step_solves : solves;
    }
    const double inside = routine_seconds(record), whole = json_number_at(report, "seconds");
    json_object_update_new(watch,
                           json_pack("{s:s, s:f, s:o}", "steps", solves ? "solves" : "clock", "routine_seconds",
                                     inside, "unseen", unseen_json(record, inside > 0)));
    json_object_set_new(watch, "coverage", coverage_json(record));
    if (solves) /* ranks that make no solve count by the clock */
        json_object_set_new(json_object_get(report, "result"), "steps", json_integer(solves));
    json_object_set_new(report, "watch", watch);
    if (!record_finished(record))
        return;
    json_object_set_new(watch, "exit_status", status || all_exited ? json_integer(status) : json_null());
    Text text = {};
    if (status || all_exited)
        text_add(&text, "exit status %lld", (long long)status);
    else
        text_add(&text, "it got through MPI_Finalize, but not every rank has called exit: some still run, or "
                        "were ended by a signal");
    if (inside > 0 && whole > 0)
        text_add(&text, "; %.0f%% of its time was in ScaLAPACK, BLACS or ELPA", 100 * inside / whole);
    json_object_set_new(report, "summary", json_string(text.data));
    text_free(&text);
}

static void print_solve(const json_t *replay, const json_t *deck, bool finished, FILE *out) {
    Text text = {};
    if (replay)
        text_add(&text, "report --format deck repeats %s (%s%s, %s): n = %.0f, %s, block %.0f, grid %s",
                 json_text_at(replay, "routine"), finished ? "" : "at least ",
                 text_count(json_number_at(replay, "calls"), "call").s,
                 text_seconds(json_number_at(replay, "seconds")).s, json_number_at(deck, "n"),
                 json_text_at(deck, "scalar"), json_number_at(deck, "block"), json_text_at(deck, "grid"));
    if (replay && streq(json_text_at(deck, "workload"), "eigen"))
        text_add(&text, ", %s, %s triangle, %s", json_text_at(deck, "problem"), json_text_at(deck, "triangle"),
                 text_count(json_number_at(deck, "vectors"), "vector").s);
    if (streq(json_text_at(deck, "workspace"), "queried"))
        text_add(&text, ", lwork %.0f%s", json_number_at(replay, "lwork"),
                 json_number_at(deck, "lwork") > 0 ? "" : " as queried");
    const json_t *difference;
    JSON_EACH (json_object_get(replay, "differences"), difference) {
        text_add(&text, "; %s", json_is_string(difference) ? json_string_value(difference) : "");
    }
    report_print_line(out, "solve", &text);
}

static void print_coverage(const json_t *coverage, FILE *out) {
    const double calls = json_number_at(coverage, "calls"), replayed = json_number_at(coverage, "replayed");
    Text text = {};
    if (calls > 0 && replayed == calls)
        text_add(&text, WATCH_REPLAY " repeats all of its %s", text_count(calls, "call").s);
    else if (calls > 0)
        text_add(&text, WATCH_REPLAY " repeats %.0f of its %s, and leaves out %s", replayed,
                 text_count(calls, "call").s, text_names(json_object_get(coverage, "left_out")).s);
    if (json_is_true(json_object_get(coverage, "cut_short")))
        text_add(&text, ", as far as the log of the run's beginning goes");
    report_print_line(out, "replay", &text);
}

static void print_requests(const json_t *watch, FILE *out) {
    const json_t *saved = json_object_get(watch, "saved");
    const double solves = json_number_at(watch, "eigensolves"), verified = json_number_at(watch, "verified");
    Text text = {};
    if (json_is_true(json_object_get(watch, "verify")))
        text_add(&text, "on every grid; on rank 0's, %.0f of %s, and %s to other routines%s", verified,
                 text_count(solves, "eigensolve").s,
                 text_count(json_number_at(watch, "verified_routines"), "call").s,
                 verified < solves ? "; watch.md in the manual says which cannot be checked" : "");
    report_print_line(out, "checked", &text);
    if (json_object_get(saved, "error"))
        text_add(&text, "nothing: %s", json_text_at(saved, "error"));
    else if (saved)
        text_add(&text, "eigensolve %.0f, as " WATCH_MATRIX "%s; " WATCH_SAVED " solves it",
                 json_number_at(saved, "solve"),
                 json_object_get(json_object_get(saved, "keys"), "overlap") ? " and " WATCH_OVERLAP
                 : json_is_true(json_object_get(saved, "reduced")) ? ", already reduced to a standard problem"
                                                                   : "");
    else if (json_object_get(watch, "saved_inputs"))
        text_add(&text, "the matrices of a call of %s, as " WATCH_INPUT "; " WATCH_REPLAY " uses them",
                 json_text_at(watch, "saved_inputs"), json_text_at(watch, "saved_inputs"), "*");
    else if (json_object_get(watch, "save_inputs"))
        text_add(&text, "nothing: rank 0 took part in no such call, or its matrices were not on one grid");
    else if (json_number_at(watch, "save") != 0)
        text_add(&text, "nothing: %s",
                 solves == 0 || solves < json_number_at(watch, "save")
                     ? "rank 0 did not reach that eigensolve"
                     : "that eigensolve is of a kind that cannot be read (see watch.md in the manual)");
    report_print_line(out, "saved", &text);
}

void report_print_watch(const json_t *report, FILE *out) {
    const json_t *watch = json_object_get(report, "watch"), *item;
    if (!watch)
        return;
    Text text = {};
    if (streq(json_text_at(watch, "steps"), "clock"))
        text_add(&text, "solves do not mark its steps, so a step is %g s",
                 json_number_at(watch, "clock_step_seconds"));
    report_print_line(out, "steps", &text);
    print_coverage(json_object_get(watch, "coverage"), out);
    print_solve(json_object_get(watch, "replay"), json_object_get(report, "deck"),
                json_object_get(watch, "exit_status") != nullptr, out);
    print_requests(watch, out);
    JSON_EACH (json_object_get(watch, "unseen"), item) {
        text_add(&text, "%s", json_string_value(item));
        report_print_line(out, item_index ? "" : "unseen", &text);
    }
}
