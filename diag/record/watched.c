#include "diag/record/watched.h"

#include "diag/record/solves.h"
#include "diag/record/stack_json.h"

/* Once one rank is through MPI_Finalize, a launcher may end those that are still in it. */
static void settle_finalize(Record *record) {
    bool through = false;
    for (int64_t i = 0; i < record->rank_count; i++)
        through |= record->ranks[i].head->exit.state == RANK_FINISHED;
    for (const Rank *rank = record->ranks; through && rank < record->ranks + record->rank_count; rank++)
        if (rank->head->exit.state == RANK_RUNNING && rank->head->call != LOG_NONE &&
            streq(rank->calls[rank->head->call].name, "MPI_Finalize"))
            rank->head->exit.state = RANK_FINISHED;
}

static void set_failure(Record *record, const char *id, const char *call, int64_t step, const char *message) {
    if (!json_object_get(record->manifest, "failure"))
        json_object_set_new(record->manifest, "failure",
                            json_pack("{s:s, s:o, s:o, s:s, s:i, s:I}", "id", id, "message", text_json(message),
                                      "phase", json_sprintf("%s%s", call[0] ? WATCH_ROOT "/" : "", call),
                                      "call", call, "rank", -1, "step", (json_int_t)step));
}

static void add_stack(Record *record, const Rank *first) {
    Pairs pairs = {};
    pairs_read(&pairs, (const char *)first->areas[AREA_STACK], first->head->areas[AREA_STACK].bytes);
    json_t *stack = stack_json(&pairs), *watch = record_watch(record);
    const char *program = pairs_get(&pairs, "program"), *mixed = pairs_get(&pairs, "mixed_mpi"),
               *file = pairs_get(&pairs, "scalapack/file");
    if (program) {
        json_object_set_new(watch, "program", text_json(program));
        json_object_set_new(record->manifest, "title", text_json(program));
    }
    json_object_set_new(watch, "shared_scalapack", json_boolean(file && file[0]));
    json_object_set_new(record->manifest, "survey",
                        json_pack("{s:O*}", "transport", json_object_get(stack, "transport")));
    json_object_del(stack, "transport");
    json_object_set_new(record->manifest, "stack", stack);
    if (mixed) {
        char *message = text_format("Two MPI libraries are loaded: %s", mixed);
        set_failure(record, "mixed-mpi", "", 1, message);
        free(message);
    }
    pairs_free(&pairs);
}

/* Each value has the type of its default. */
static json_t *keys_json(const Pairs *keys, const json_t *defaults) {
    json_t *json = json_object();
    PAIRS_EACH (keys, key) {
        const json_t *usual = json_object_get(defaults, key->name);
        json_object_set_new(json, key->name,
                            json_is_integer(usual) ? json_integer(strtoll(key->value, nullptr, 10))
                            : json_is_real(usual)  ? number_json(strtod(key->value, nullptr))
                                                   : text_json(key->value));
    }
    return json;
}

static void add_replay(Record *record, json_t *defaults) {
    RecordedSolve found;
    if (!record_solve(record, false, &found))
        return;
    const Solve *solve = &found.solve;
    json_t *deck = json_copy(defaults), *differences = json_array();
    json_object_update_new(deck, keys_json(&found.keys, defaults));
    json_object_set_new(record->manifest, "deck", deck);
    PAIRS_EACH (&found.keys, key) {
        json_array_append_new(json_list_at(record->manifest, "given"), json_string(key->name));
    }
    for (const char *const *difference = found.differences; *difference; difference++)
        json_array_append_new(differences, json_string(*difference));
    json_object_set_new(record_watch(record), "replay",
                        json_pack("{s:s, s:I, s:f, s:I, s:I, s:o}", "routine", solve->kind.routine, "calls",
                                  (json_int_t)solve->count, "seconds", solve->seconds, "ranks",
                                  (json_int_t)solve->kind.rows * solve->kind.cols, "lwork",
                                  (json_int_t)solve->lwork, "differences", differences));
    pairs_free(&found.keys);
}

static void add_solves(Record *record, const SolveLog *log, const json_t *defaults) {
    json_t *watch = record_watch(record);
    RecordedSolve saved;
    json_object_update_new(watch, json_pack("{s:I, s:I, s:I, s:I}", "verified_routines",
                                            (json_int_t)log->verified_routines, "eigensolves",
                                            (json_int_t)log->eigensolves, "verified", (json_int_t)log->verified,
                                            "unproven_subsets", (json_int_t)log->unproven_subsets));
    if (log->saved_call > 0)
        json_object_set_new(watch, "saved_inputs", text_json(log->saved_routine));
    if (log->save_error[0])
        json_object_set_new(watch, "saved", json_pack("{s:s}", "error", log->save_error));
    if (!record_solve(record, true, &saved))
        return;
    json_t *keys = keys_json(&saved.keys, defaults);
    json_object_del(keys, "steps"); /* these are laid over the replay's deck, whose steps stand */
    json_object_set_new(watch, "saved",
                        json_pack("{s:I, s:b, s:o}", "solve", (json_int_t)log->saved_solve, "reduced",
                                  saved.solve.generalized && !log->saved_overlap, "keys", keys));
    pairs_free(&saved.keys);
}

static void add_wrong_result(Record *record) {
    const SolveLog *first = nullptr;
    for (int64_t i = 0; i < record->rank_count; i++) {
        const SolveLog *log = &record->ranks[i].head->solves;
        if (log->wrong_solve > 0 && (!first || log->wrong_solve < first->wrong_solve))
            first = log;
    }
    if (first)
        set_failure(record, "wrong-result", first->wrong_routine, first->wrong_solve, first->wrong_message);
}

/* Format 1 kept its manifest up to date, and a failure in a file of its own. */
static void add_old_failure(Record *record) {
    char *path = text_format("%s/failure.json", record->folder);
    json_t *failure = json_load_file(path, 0, nullptr);
    if (failure)
        json_object_set_new(record->manifest, "failure", failure);
    free(path);
}

/* A manifest without the deck's defaults is complete already, as a bundle's is. */
void watched_complete(Record *record) {
    json_t *defaults = json_incref(json_object_get(record->manifest, "defaults"));
    settle_finalize(record);
    if (!defaults)
        return add_old_failure(record);
    json_object_del(record->manifest, "defaults");
    json_object_set_new(record->manifest, "finished", json_boolean(record->rank_count > 0));
    if (record->rank_count > 0 && record->ranks[0].head->rank == 0) {
        add_stack(record, record->ranks);
        add_replay(record, defaults);
        add_solves(record, &record->ranks[0].head->solves, defaults);
    }
    add_wrong_result(record);
    json_decref(defaults);
}
