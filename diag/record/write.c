#include "diag/probe/journal.h"
#include "diag/record/record.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DRAFT "%s/.%s.new"

static bool system_error(Text *error, const char *action, const char *path) {
    text_add(error, "cannot %s %s: %s", action, path, strerror(errno));
    return false;
}

bool folder_has(const char *folder, const char *name) {
    char *path = text_format("%s/%s", folder, name);
    const bool there = access(path, F_OK) == 0;
    free(path);
    return there;
}

bool record_make_folder(const char *folder) {
    if (mkdir(folder, 0777) == 0 || errno == EEXIST)
        return true;
    const char *slash = strrchr(folder, '/');
    if (errno != ENOENT || !slash || slash == folder)
        return false;
    char *path = text_format("%s", folder);
    for (char *end = strchr(path + 1, '/'); end; end = strchr(end + 1, '/')) {
        *end = '\0';
        mkdir(path, 0777); /* a parent that cannot be made shows in the last call */
        *end = '/';
    }
    free(path);
    return mkdir(folder, 0777) == 0 || errno == EEXIST;
}

bool record_write_file(const char *folder, const char *name, const void *bytes, size_t length, Text *error) {
    char *path = text_format("%s/%s", folder, name), *draft = text_format(DRAFT, folder, name);
    FILE *file = fopen(draft, "wbe");
    bool written = file && fwrite(bytes, 1, length, file) == length;
    written = file && fclose(file) == 0 && written && rename(draft, path) == 0;
    if (!written) {
        system_error(error, "write", path);
        unlink(draft);
    }
    free(draft);
    free(path);
    return written;
}

bool record_write_json(const char *folder, const char *name, const json_t *json, Text *error) {
    char *text = nullptr;
    size_t length = 0;
    FILE *memory = text_stream(&text, &length);
    const bool dumped = json_dumpf(json, memory, JSON_INDENT(1)) == 0;
    const bool written = fclose(memory) == 0 && dumped ? record_write_file(folder, name, text, length, error)
                                                       : system_error(error, "write", name);
    free(text);
    return written;
}

/* A run's own journals may be there first. */
static bool holds_files(const char *folder, int64_t run_id) {
    char ours[40];
    snprintf(ours, sizeof ours, JOURNAL_STEM ".*", "*", (long long)run_id);
    DIR *directory = opendir(folder);
    const struct dirent *entry = nullptr;
    while (directory && (entry = readdir(directory)) &&
           (entry->d_name[0] == '.' || fnmatch(ours, entry->d_name, 0) == 0))
        continue;
    if (directory)
        closedir(directory);
    return entry != nullptr;
}

static char *pick_folder(const struct tm *now) {
    char stem[40];
    strftime(stem, sizeof stem, "miniscf-%Y%m%d-%H%M%S", now);
    char *folder = text_format("%s", stem);
    for (int i = 2; mkdir(folder, 0777) != 0 && errno == EEXIST; i++) {
        free(folder);
        folder = text_format("%s-%d", stem, i);
    }
    return folder;
}

static bool refuse_taken(const char *folder, const char *name, Text *error) {
    text_add(error, "%s already holds %s, and a record is never overwritten: give -o a new folder", folder,
             folder_has(folder, name) ? "a record" : "files");
    return false;
}

bool record_admits(const char *folder, int64_t run_id, Text *error) {
    if (!record_make_folder(folder))
        return system_error(error, "make the folder", folder);
    char *path = text_format("%s/%s", folder, RECORD_MANIFEST);
    json_t *manifest = json_load_file(path, 0, nullptr);
    const bool taken = manifest && json_integer_value(json_object_get(manifest, "id")) != run_id;
    json_decref(manifest);
    free(path);
    return !taken || refuse_taken(folder, RECORD_MANIFEST, error);
}

/* Of two runs that are given one folder, only the one that creates the manifest's draft goes on. */
static bool claim_folder(const char *folder, const char *name, int64_t run_id, Text *error) {
    if (!record_make_folder(folder))
        return system_error(error, "make the folder", folder);
    char *draft = text_format(DRAFT, folder, name);
    const int file =
        holds_files(folder, run_id) ? -2 : open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file == -1 && errno != EEXIST)
        system_error(error, "write in the folder", folder);
    else if (file < 0 || folder_has(folder, name))
        refuse_taken(folder, name, error);
    if (file >= 0)
        close(file);
    if (file >= 0 && error->length)
        unlink(draft);
    free(draft);
    return error->length == 0;
}

bool record_claim(const char *folder, const char *name, Text *error) {
    return claim_folder(folder, name, 0, error);
}

bool record_create(const char *folder, json_t *manifest, Record *record, Text *error) {
    const double now = journal_time();
    const time_t seconds = (time_t)now;
    struct tm local, universal;
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &universal));
    *record =
        (Record){.run_id = json_object_get(manifest, "id") ? json_integer_value(json_object_get(manifest, "id"))
                                                           : (int64_t)(now * 1e6),
                 .made_folder = !folder || access(folder, F_OK) != 0};
    record->folder = folder ? text_format("%s", folder) : pick_folder(localtime_r(&seconds, &local));
    record->manifest = json_pack("{s:i, s:I, s:s}", "format", RECORD_FORMAT, "id", (json_int_t)record->run_id,
                                 "started", started);
    json_object_update_new(record->manifest, manifest);
    if (!claim_folder(record->folder, RECORD_MANIFEST, record->run_id, error))
        return false;
    if (record_write_json(record->folder, RECORD_MANIFEST, record->manifest, error))
        return true;
    record_discard(record);
    return false;
}

bool record_save(const Record *record, Text *error) {
    return record_write_file(record->folder, RECORD_LOGS, record->bytes, record->length, error) &&
           record_write_json(record->folder, RECORD_MANIFEST, record->manifest, error);
}

bool record_copy(const Record *record, const char *folder, Text *error) {
    char *bytes = text_malloc(record->length);
    size_t length = 0;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        memcpy(bytes + length, rank->head, (size_t)rank->head->bytes);
        length += (size_t)rank->head->bytes;
    }
    const bool written = record_write_file(folder, record_gathered(record) ? RECORD_LOGS : "node-all.bin",
                                           bytes, length, error) &&
                         record_write_json(folder, RECORD_MANIFEST, record->manifest, error);
    free(bytes);
    return written;
}

bool record_copy_file(const char *from, const char *folder, const char *name, Text *error) {
    char *to = text_format("%s/%s", folder, name), block[1 << 16];
    FILE *in = fopen(from, "r"), *out = in ? fopen(to, "w") : nullptr;
    bool copied = out != nullptr;
    while (copied && !feof(in)) {
        const size_t length = fread(block, 1, sizeof block, in);
        copied = !ferror(in) && fwrite(block, 1, length, out) == length;
    }
    if ((out && fclose(out) != 0) || !copied) {
        text_add(error, "cannot copy %s to %s: %s", from, to, strerror(errno));
        copied = false;
    }
    if (in)
        fclose(in);
    free(to);
    return copied;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

void record_remove_tree(const char *folder) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void record_discard(const Record *record) {
    char *path = text_format("%s/%s", record->folder, RECORD_MANIFEST);
    unlink(path);
    free(path);
    if (record->made_folder)
        rmdir(record->folder);
}
