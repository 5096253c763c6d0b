#include "diag/record/study.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

/* A log may be cut anywhere by a kill, so nothing in it is trusted until it has been checked here. */
#define TIDY(field) tidy(field, sizeof(field))

static void tidy(char *text, size_t size) {
    text[size - 1] = '\0';
    for (; *text; text++)
        if ((*text < ' ' && *text != '\n') || *text > '~')
            *text = '?';
}

static bool fits(int64_t offset, int64_t count, int64_t most, size_t size, int64_t end) {
    return offset >= 0 && offset <= end && offset % 8 == 0 && count >= 0 && count <= most &&
           offset + count * (int64_t)size <= end;
}

static bool well_formed(const RankHead *head, size_t room) {
    return room >= sizeof *head && memcmp(head->magic, LOG_MAGIC, sizeof head->magic) == 0 &&
           head->format == RECORD_FORMAT && head->bytes > 0 && head->bytes % 8 == 0 &&
           (size_t)head->bytes <= room &&
           fits(head->samples_at, head->sample_count, LOG_SAMPLES, sizeof(StepSample), head->bytes) &&
           fits(head->calls_at, head->call_count, LOG_CALLS, sizeof(CallEntry), head->samples_at) &&
           fits(sizeof *head, head->phase_count, LOG_PHASES, sizeof(PhaseEntry), head->calls_at);
}

static int64_t index_or_none(int64_t index, int64_t count) {
    return index >= 0 && index < count ? index : LOG_NONE;
}

static Rank view_of(char *bytes) {
    RankHead *head = (RankHead *)bytes;
    const Rank rank = {head, (PhaseEntry *)(head + 1), (CallEntry *)(bytes + head->calls_at),
                       (StepSample *)(bytes + head->samples_at), false};
    TIDY(head->node.host);
    TIDY(head->node.os);
    TIDY(head->node.kernel);
    TIDY(head->node.cpu);
    TIDY(head->node.binding);
    TIDY(head->node.blas_kernel);
    TIDY(head->node.vector_unit);
    TIDY(head->exit.id);
    TIDY(head->exit.message);
    TIDY(head->exit.backtrace);
    head->phase = index_or_none(head->phase, head->phase_count);
    head->call = index_or_none(head->call, head->call_count);
    for (int64_t i = 0; i < head->phase_count; i++) {
        TIDY(rank.phases[i].name);
        rank.phases[i].parent = index_or_none(rank.phases[i].parent, i);
    }
    for (int64_t i = 0; i < head->call_count; i++) {
        TIDY(rank.calls[i].name);
        rank.calls[i].phase = index_or_none(rank.calls[i].phase, head->phase_count);
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < head->sample_count; i++)
        if (rank.samples[i].step > (kept ? rank.samples[kept - 1].step : 0))
            rank.samples[kept++] = rank.samples[i];
    head->sample_count = kept;
    return rank;
}

void record_index(Record *record) {
    const int64_t ranks = json_integer_value(json_object_get(record->manifest, "ranks"));
    free(record->ranks);
    record->ranks = text_calloc((size_t)ranks, sizeof(Rank));
    for (size_t at = 0; at < record->length;) {
        const RankHead *head = (const RankHead *)(record->bytes + at);
        if (!well_formed(head, record->length - at)) {
            at += 8;
            continue;
        }
        if (head->run_id == record->run_id && index_or_none(head->rank, ranks) != LOG_NONE)
            record->ranks[head->rank] = view_of(record->bytes + at);
        at += (size_t)head->bytes;
    }
    record->rank_count = 0;
    for (int64_t i = 0; i < ranks; i++)
        if (record->ranks[i].head)
            record->ranks[record->rank_count++] = record->ranks[i];
}

static bool append_file(Record *record, const char *name, Text *error) {
    char *path = text_format("%s/%s", record->folder, name);
    FILE *file = fopen(path, "rbe");
    struct stat status;
    bool read = file && fstat(fileno(file), &status) == 0;
    if (read) {
        const size_t size = (size_t)status.st_size;
        record->bytes = text_realloc(record->bytes, record->length + size);
        record->length += fread(record->bytes + record->length, 1, size, file) / 8 * 8;
        read = !ferror(file);
    }
    if (!read)
        text_add(error, "cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    free(path);
    return read;
}

/* A journal that vanishes while it is listed belongs to a run that has just finished. */
static void append_journals(Record *record) {
    DIR *directory = opendir(record->folder);
    Text ignored = {0};
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (fnmatch(JOURNAL_PATTERN, entry->d_name, 0) == 0)
            append_file(record, entry->d_name, &ignored);
    if (directory)
        closedir(directory);
    text_free(&ignored);
}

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
    return error->length ? NULL : json;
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
                 ". watch leaves none if the program never gets through MPI_Init of a shared MPI library, or "
                 "if a script replaces LD_PRELOAD",
                 folder);
    return true;
}

static bool read_manifest(Record *record, Text *error) {
    if (is_something_else(record->folder, error))
        return false;
    record->manifest = record_read_json(record->folder, RECORD_MANIFEST, error);
    const json_int_t ranks = json_integer_value(json_object_get(record->manifest, "ranks"));
    if (record->manifest && (ranks < 1 || ranks > 10000000))
        text_add(error, "%s/%s is not the manifest of a miniscf run", record->folder, RECORD_MANIFEST);
    record->run_id = json_integer_value(json_object_get(record->manifest, "id"));
    return error->length == 0;
}

/* Rank 0 calls a watched run finished as it enters MPI_Finalize, and cannot know about the others. Once one
 * rank is through, a launcher may end those that are still in that call. */
static void settle_watched(Record *record) {
    bool through = false;
    for (int64_t i = 0; i < record->rank_count; i++)
        through |= record->ranks[i].head->exit.state == RANK_FINISHED;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        ExitState *ending = &rank->head->exit;
        if (through && ending->state == RANK_RUNNING && rank->head->call != LOG_NONE &&
            streq(rank->calls[rank->head->call].name, "MPI_Finalize"))
            ending->state = RANK_FINISHED;
    }
    char *path = text_format("%s/%s", record->folder, RECORD_FAILURE);
    json_t *failure = json_load_file(path, 0, NULL);
    if (failure)
        json_object_set_new(record->manifest, "failure", failure);
    free(path);
}

static bool all_finished(const Record *record) {
    for (int64_t i = 0; i < record->rank_count; i++)
        if (record->ranks[i].head->exit.state != RANK_FINISHED)
            return false;
    return true;
}

/* A run that could not write its last manifest has the outcome in rank 0's journal. */
static void recover_outcome(Record *record) {
    const RankHead *head = record->rank_count ? record->ranks[0].head : NULL;
    if (!head || head->rank != 0 || head->bytes != JOURNAL_SLOT)
        return;
    const char *note = (const char *)head + sizeof(RankLog);
    json_t *outcome = json_loadb(note, strnlen(note, JOURNAL_NOTE), 0, NULL);
    if (json_object_update_new(record->manifest, outcome) == 0)
        json_object_set_new(record->manifest, "unsaved", json_true());
}

static bool read_gathered(Record *record, Text *error) {
    record->length = 0;
    if (!append_file(record, RECORD_LOGS, error))
        return false;
    record_index(record);
    if ((double)record->rank_count != json_number_at(record->manifest, "ranks")) {
        text_add(error, "%s/%s is damaged: it holds %lld of %.0f ranks", record->folder, RECORD_LOGS,
                 (long long)record->rank_count, json_number_at(record->manifest, "ranks"));
        return false;
    }
    if (!json_is_true(json_object_get(record->manifest, RECORD_JOURNALS_KEPT)))
        return true;
    /* A journal takes the place of the rank's gathered log if some rank is not through MPI_Finalize. */
    const size_t gathered = record->length;
    append_journals(record);
    record_index(record);
    if (all_finished(record)) {
        record->length = gathered;
        record_index(record);
    }
    return true;
}

bool record_read(const char *folder, Record *record, Text *error) {
    *record = (Record){.folder = text_format("%s", folder)};
    bool read = read_manifest(record, error);
    if (read && !record_gathered(record)) {
        append_journals(record);
        json_decref(record->manifest);
        record->manifest = NULL;
        /* The run may have finished, and removed its journals, meanwhile. */
        read = read_manifest(record, error);
    }
    if (read && record_gathered(record))
        read = read_gathered(record, error);
    else if (read)
        record_index(record);
    if (!read) {
        record_free(record);
        return false;
    }
    if (record_watch(record))
        settle_watched(record);
    else if (!json_object_get(record->manifest, "result"))
        recover_outcome(record);
    if (!all_finished(record))
        json_object_del(record->manifest, "finished");
    for (Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        rank->alive = rank->head->exit.state == RANK_RUNNING && journal_alive(rank->head);
    return true;
}

void record_free(Record *record) {
    free(record->folder);
    free(record->bytes);
    free(record->ranks);
    json_decref(record->manifest);
    *record = (Record){.folder = NULL};
}
