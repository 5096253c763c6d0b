/* A run's record (docs/record.md): a JSON manifest and each rank's log. A function that returns false has put
 * the reason into `error`. */
#ifndef MINISCF_RECORD_H
#define MINISCF_RECORD_H

#include "diag/base/json.h"
#include "diag/probe/journal.h"
#include "diag/probe/watch_names.h"

#define RECORD_LOGS "ranks.bin"
enum { RECORD_MOST_RANKS = 10000000 };

/* A member of the manifest: true if a journal that is left shows how its ranks fared in MPI_Finalize. */
#define RECORD_JOURNALS_KEPT "journals_kept"

typedef struct {
    char *folder;
    int64_t run_id;
    json_t *manifest;
    char *bytes; /* the logs, packed */
    size_t length, room;
    Rank *ranks; /* those whose log is here, ascending: after a kill, a node's local journal may be missing */
    int64_t rank_count;
    char *note; /* of rank 0's journal, or NULL */
    bool made_folder;
} Record;

bool folder_has(const char *folder, const char *name);

/* Makes a folder and its parents, unless it exists. On failure errno says why. */
bool record_make_folder(const char *folder);

/* Makes the folder, and says whether it is free of any run but this one. Any number of ranks may ask at once.
 */
bool record_admits(const char *folder, int64_t run_id, Text *error);

/* Claims a new or empty folder (NULL picks a name) and writes the manifest, which the record takes over. The
 * run's id is the manifest's "id", if it has one. */
bool record_create(const char *folder, json_t *manifest, Record *record, Text *error);

/* Collective. Brings every rank's log into rank 0's record. */
void record_gather(Record *record);

/* Writes the logs, then the manifest. A failure leaves the earlier manifest whole. */
bool record_save(const Record *record, Text *error);

/* Writes the logs that were read, and the manifest, into a folder that exists. */
bool record_copy(const Record *record, const char *folder, Text *error);

/* Copies a file to folder/name. */
bool record_copy_file(const char *from, const char *folder, const char *name, Text *error);

/* Removes a scratch folder with all that is in it. */
void record_remove_tree(const char *folder);

/* Takes back record_create, for input that proves bad only once it is loaded. */
void record_discard(const Record *record);

/* Reads a record, finished or not. On failure there is nothing to free. */
bool record_read(const char *folder, Record *record, Text *error);

void record_free(Record *record);

/* A new reference: the JSON file folder/name, if its format is one that this version reads. */
json_t *record_read_json(const char *folder, const char *name, Text *error);

/* Makes the folder, and reserves it for whoever goes on to write the file `name`. Refuses one that holds files.
 */
bool record_claim(const char *folder, const char *name, Text *error);

/* Replaces folder/name in one step, so that a reader or a kill never meets half a file. */
bool record_write_file(const char *folder, const char *name, const void *bytes, size_t length, Text *error);
bool record_write_json(const char *folder, const char *name, const json_t *json, Text *error);

static inline bool record_finished(const Record *record) {
    return json_is_true(json_object_get(record->manifest, "finished"));
}

/* What `watch` saw of someone's program, or NULL for a run of miniscf's own. */
static inline json_t *record_watch(const Record *record) {
    return json_object_get(record->manifest, "watch");
}

/* Whether the logs are in one file. `watch` sends no message, so its logs stay in the journals, as they do
 * after a full disk. */
static inline bool record_gathered(const Record *record) {
    return record_finished(record) && !record_watch(record) && !json_object_get(record->manifest, "unsaved");
}

#endif
