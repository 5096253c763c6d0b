#include "diag/probe/peers.h"
#include "diag/record/logs.h"
#include "diag/record/study.h"
#include "diag/record/watched.h"

json_t *record_read_json(const char *folder, const char *name, Text *error) {
    char *path = text_format("%s/%s", folder, name);
    json_error_t problem;
    json_t *json = json_load_file(path, 0, &problem);
    const json_int_t format = json_integer_value(json_object_get(json, "format"));
    if (!json && json_error_code(&problem) == json_error_cannot_open_file)
        text_add(error, "%s is not a miniscf record: %s", folder, problem.text);
    else if (!json)
        text_add(error, "%s:%d: %s", path, problem.line, problem.text);
    else if (format < 1 || format > RECORD_FORMAT)
        text_add(error, "%s has format %lld, and this miniscf reads 1 to %d", path, format, RECORD_FORMAT);
    free(path);
    if (error->length)
        json_decref(json);
    return error->length ? nullptr : json;
}

/* Says what a folder without a run's manifest is, where that can be told. */
static bool is_something_else(const char *folder, Text *error) {
    if (folder_has(folder, RECORD_MANIFEST) || !folder_has(folder, "."))
        return false;
    if (folder_has(folder, SWEEP_MANIFEST))
        text_add(error, "%s is a sweep: give one of its runs, such as %s/runs/1-1", folder, folder);
    else if (folder_has(folder, HISTORY_NIGHTS) || folder_has(folder, "../../" HISTORY_NIGHTS))
        text_add(error,
                 "%s is a nightly history, or one night of it: give a sweep, HISTORY/nights/NIGHT/CASE, or one "
                 "of its runs",
                 folder);
    else
        text_add(error,
                 "%s is not a miniscf record: it has no " RECORD_MANIFEST
                 ". watch leaves none if the program never calls MPI_Init of a shared MPI library",
                 folder);
    return true;
}

static bool read_manifest(Record *record, Text *error) {
    if (is_something_else(record->folder, error))
        return false;
    record->manifest = record_read_json(record->folder, RECORD_MANIFEST, error);
    const json_int_t ranks = json_integer_value(json_object_get(record->manifest, "ranks"));
    if (record->manifest && (ranks < 1 || ranks > RECORD_MOST_RANKS))
        text_add(error, "%s/%s is not the manifest of a miniscf run", record->folder, RECORD_MANIFEST);
    record->run_id = json_integer_value(json_object_get(record->manifest, "id"));
    return error->length == 0;
}

static bool all_finished(const Record *record) {
    for (int64_t i = 0; i < record->rank_count; i++)
        if (record->ranks[i].head->exit.state != RANK_FINISHED)
            return false;
    return true;
}

/* A run that could not write its last manifest has the outcome in rank 0's journal. */
static void recover_outcome(Record *record) {
    json_t *outcome = record->note ? json_loads(record->note, 0, nullptr) : nullptr;
    if (json_object_update_new(record->manifest, outcome) == 0)
        json_object_set_new(record->manifest, "unsaved", json_true());
}

static bool read_gathered(Record *record, Text *error) {
    record->length = 0;
    if (!logs_read_file(record, RECORD_LOGS, error))
        return false;
    logs_index(record);
    if ((double)record->rank_count != json_number_at(record->manifest, "ranks")) {
        text_add(error, "%s/%s is damaged: it holds %lld of %.0f ranks", record->folder, RECORD_LOGS,
                 (long long)record->rank_count, json_number_at(record->manifest, "ranks"));
        return false;
    }
    if (!json_is_true(json_object_get(record->manifest, RECORD_JOURNALS_KEPT)))
        return true;
    /* A journal takes the place of the rank's gathered log if some rank is not through MPI_Finalize. */
    const size_t gathered = record->length;
    logs_read_journals(record);
    logs_index(record);
    if (all_finished(record)) {
        record->length = gathered;
        logs_index(record);
    }
    return true;
}

bool record_read(const char *folder, Record *record, Text *error) {
    *record = (Record){.folder = text_format("%s", folder)};
    bool read = read_manifest(record, error);
    if (read && folder_has(folder, RECORD_CUT_OFF))
        json_object_set_new(record->manifest, "cut_off", json_true());
    if (read && !record_gathered(record))
        logs_read_journals(record);
    if (read && !record_gathered(record) && !record_watch(record)) {
        json_decref(record->manifest);
        record->manifest = nullptr;
        /* The run may have finished, and removed its journals, meanwhile. */
        read = read_manifest(record, error);
    }
    if (read && record_gathered(record))
        read = read_gathered(record, error);
    else if (read)
        logs_index(record);
    if (!read) {
        record_free(record);
        return false;
    }
    if (record_watch(record))
        watched_complete(record);
    else if (!json_object_get(record->manifest, "result"))
        recover_outcome(record);
    if (!all_finished(record))
        json_object_del(record->manifest, "finished");
    for (Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        rank->alive = rank->head->exit.state == RANK_RUNNING && process_alive(rank->head);
    return true;
}

void record_free(Record *record) {
    free(record->folder);
    free(record->bytes);
    free(record->note);
    free(record->ranks);
    json_decref(record->manifest);
    *record = (Record){.folder = nullptr};
}
