#include "diag/record/logs.h"

#include "diag/base/index.h"
#include "diag/record/format1.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A log may be cut anywhere by a kill, so nothing in it is trusted until it has been checked here. */
#define TIDY(field) tidy(field, sizeof(field))

static void tidy(char *text, size_t size) {
    text[size - 1] = '\0';
    for (; *text; text++)
        if ((*text < ' ' && *text != '\n') || *text > '~')
            *text = '?';
}

static bool well_formed(const RankHead *head, size_t room) {
    return room >= sizeof *head && memcmp(head->magic, LOG_MAGIC, sizeof head->magic) == 0 &&
           head->format == RECORD_FORMAT && head->bytes > 0 && head->bytes % 8 == 0 &&
           (size_t)head->bytes <= room && log_counts_fit(head) &&
           (head->packed ? log_packed_bytes(head) <= (size_t)head->bytes : head->bytes == JOURNAL_SLOT);
}

static int64_t index_or_none(int64_t index, int64_t count) {
    return index >= 0 && index < count ? index : LOG_NONE;
}

static Rank view_of(RankHead *head) {
    const Rank rank = log_view_packed(head);
    TIDY(head->node.host);
    TIDY(head->node.os);
    TIDY(head->node.kernel);
    TIDY(head->node.cpu);
    TIDY(head->node.binding);
    TIDY(head->node.blas_kernel);
    TIDY(head->node.vector_unit);
    TIDY(head->exit.finding);
    TIDY(head->xerbla.routine);
    TIDY(head->solves.wrong_routine);
    TIDY(head->solves.wrong_message);
    TIDY(head->solves.save_error);
    TIDY(head->solves.saved_routine);
    TIDY(head->exit.message);
    TIDY(head->exit.backtrace);
    head->phase = index_or_none(head->phase, head->phase_count);
    head->call = index_or_none(head->call == LOG_NONE ? head->polled_call : head->call, head->call_count);
    head->routine = index_or_none(head->routine, head->routine_count);
    for (int64_t i = 0; i < head->routine_count; i++)
        TIDY(rank.routines[i].name);
    for (int64_t i = 0; i < head->phase_count; i++) {
        TIDY(rank.phases[i].name);
        rank.phases[i].parent = index_or_none(rank.phases[i].parent, i);
    }
    for (int64_t i = 0; i < head->call_count; i++) {
        TIDY(rank.calls[i].name);
        rank.calls[i].phase = index_or_none(rank.calls[i].phase, head->phase_count);
    }
    for (OwnerEntry *owner = rank.owners; owner < rank.owners + head->owner_count; owner++) {
        TIDY(owner->library);
        TIDY(owner->function);
        TIDY(owner->backtrace);
        owner->phase = index_or_none(owner->phase, head->phase_count);
        owner->call = index_or_none(owner->call, head->call_count);
        owner->routine = index_or_none(owner->routine, head->routine_count);
    }
    for (Holding *holding = rank.holdings; holding < rank.holdings + head->holding_count; holding++) {
        TIDY(holding->library);
        TIDY(holding->segment);
        holding->kind = index_or_none(holding->kind, HOLDING_KINDS) == LOG_NONE ? HOLDING_FILE : holding->kind;
    }
    return rank;
}

void logs_index(Record *record) {
    const int64_t ranks = json_integer_value(json_object_get(record->manifest, "ranks"));
    free(record->ranks);
    record->ranks = text_calloc((size_t)ranks, sizeof(Rank));
    for (size_t at = 0; at < record->length;) {
        RankHead *head = (RankHead *)(record->bytes + at);
        if (!well_formed(head, record->length - at) || !head->packed) {
            at += 8;
            continue;
        }
        if (head->run_id == record->run_id && index_or_none(head->rank, ranks) != LOG_NONE)
            record->ranks[head->rank] = view_of(head);
        at += (size_t)head->bytes;
    }
    record->rank_count = 0;
    for (int64_t i = 0; i < ranks; i++)
        if (record->ranks[i].head)
            record->ranks[record->rank_count++] = record->ranks[i];
}

/* Under watch the manifest has only the launcher's word for the number of ranks. */
static void add_log(Record *record, const Rank *rank) {
    const RankHead *head = rank->head;
    const size_t bytes = log_packed_bytes(head);
    if (head->run_id != record->run_id)
        return;
    if (json_object_get(record->manifest, "defaults") && head->ranks > 0 && head->ranks <= RECORD_MOST_RANKS)
        json_object_set_new(record->manifest, "ranks", json_integer(head->ranks));
    RESERVE(record->bytes, record->room, record->length + bytes);
    log_pack(rank, record->bytes + record->length);
    record->length += bytes;
}

/* An area may hold less than its head counts, after a full disk. */
static void add_slot(Record *record, RankLog *log, int areas_file, off_t slot) {
    Rank rank = log_view(log, nullptr);
    for (int area = 0; area < AREA_COUNT; area++) {
        AreaFill *fill = &log->head.areas[area];
        rank.areas[area] = text_malloc(fill->bytes);
        const ssize_t got = pread(areas_file, rank.areas[area], fill->bytes,
                                  slot * area_starts[AREA_COUNT] + area_starts[area]);
        if (got != fill->bytes)
            *fill = (AreaFill){got > 0 ? (uint32_t)got : 0};
    }
    add_log(record, &rank);
    for (int area = 0; area < AREA_COUNT; area++)
        free(rank.areas[area]);
    if (log->head.rank == 0 && log->head.run_id == record->run_id && !record->note)
        record->note = text_format("%.*s", JOURNAL_NOTE, (const char *)(log + 1));
}

static void add_logs(Record *record, char *bytes, size_t length, int areas_file) {
    const OldRun old_run = {record_watch(record) != nullptr,
                            json_number_at(json_object_get(record->manifest, "deck"), "growth_threshold")};
    RankLog *migrated = text_malloc(sizeof *migrated);
    for (size_t at = 0, taken; at < length; at += taken) {
        RankHead *head = (RankHead *)(bytes + at);
        if (well_formed(head, length - at)) {
            const Rank packed = head->packed ? log_view_packed(head) : (Rank){nullptr};
            taken = (size_t)head->bytes;
            if (head->packed)
                add_log(record, &packed);
            else
                add_slot(record, (RankLog *)head, areas_file, (off_t)(at / JOURNAL_SLOT));
        } else if ((taken = format1_migrate(bytes + at, length - at, &old_run, migrated)) > 0) {
            const Rank rank = log_view(migrated, nullptr);
            add_log(record, &rank);
        } else {
            taken = 8;
        }
    }
    free(migrated);
}

bool logs_read_file(Record *record, const char *name, Text *error) {
    char *path = text_format("%s/%s", record->folder, name);
    char *areas_path =
        text_format("%.*s%s", (int)(strlen(path) - strlen(".bin")), path, journal_endings[JOURNAL_AREAS]);
    const int areas_file = open(areas_path, O_RDONLY | O_CLOEXEC);
    FILE *file = fopen(path, "rbe");
    struct stat status;
    bool read = file && fstat(fileno(file), &status) == 0;
    if (read) {
        char *bytes = text_malloc((size_t)status.st_size);
        add_logs(record, bytes, fread(bytes, 1, (size_t)status.st_size, file) / 8 * 8, areas_file);
        read = !ferror(file);
        free(bytes);
    }
    if (!read)
        text_add(error, "cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    if (areas_file >= 0)
        close(areas_file);
    free(areas_path);
    free(path);
    return read;
}

/* A journal that vanishes while it is listed belongs to ranks that have just finished. */
static void read_kind(Record *record, JournalFile kind) {
    DIR *directory = opendir(record->folder);
    Text ignored = {};
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (journal_file_kind(entry->d_name) == kind)
            logs_read_file(record, entry->d_name, &ignored);
    if (directory)
        closedir(directory);
    text_free(&ignored);
}

void logs_read_journals(Record *record) {
    read_kind(record, JOURNAL_SLOTS);
    read_kind(record, JOURNAL_PACKED);
}
