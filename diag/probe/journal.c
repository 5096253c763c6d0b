#include "diag/probe/journal.h"

#include "diag/probe/peers.h"
#include "diag/probe/probe.h"
#include "diag/probe/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { RESERVE_STEP = 16 << 10, SYNC_EVERY = 5, FLUSH_PATIENCE = 15 };
#define ALL_AREAS ((size_t)area_starts[AREA_COUNT])

static struct {
    JournalPlace place;
    char paths[JOURNAL_FILES][PATH_MAX];
    int64_t slot; /* its number in the node's files */
    uint8_t *areas;
    size_t reserved[AREA_COUNT];
    bool in_file[AREA_COUNT]; /* the area's next pages are mapped from the file */
    bool mapped, copied;
    _Atomic bool stored;
    char note[JOURNAL_NOTE]; /* of a log that is not mapped */
} journal = {.slot = -1};

/* What the copying thread is asked for. */
static struct {
    sem_t bell;
    _Atomic int64_t asked, served;
    _Atomic bool closing, compacting;
} copier;

bool journal_folder_is_local(const char *folder) {
    enum { ZFS_MAGIC = 0x2fc12fc1 };
    static const unsigned local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,  BTRFS_SUPER_MAGIC,     TMPFS_MAGIC,
                                     RAMFS_MAGIC,      F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, ZFS_MAGIC};
    struct statfs system;
    if (statfs(folder, &system) != 0)
        return false;
    for (size_t i = 0; i < sizeof local / sizeof local[0]; i++)
        if ((unsigned)system.f_type == local[i])
            return true;
    return false;
}

uint8_t *journal_areas(void) {
    if (!journal.areas) {
        void *areas = mmap(nullptr, ALL_AREAS, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        journal.areas = areas == MAP_FAILED ? nullptr : areas;
        if (journal.areas) /* or its first byte would bring in two megabytes */
            madvise(areas, ALL_AREAS, MADV_NOHUGEPAGE);
    }
    return journal.areas;
}

static off_t area_offset(int area) {
    return (off_t)(journal.slot * area_starts[AREA_COUNT] + area_starts[area]);
}

/* Takes the room on the disk now, so that a full one is met here and not later as a bus error. */
static bool allocate(int area, size_t from, size_t to) {
    const int file = open(journal.paths[JOURNAL_AREAS], O_RDWR | O_CLOEXEC);
    const bool done =
        file >= 0 && posix_fallocate(file, area_offset(area) + (off_t)from, (off_t)(to - from)) == 0;
    if (file >= 0)
        close(file);
    return done;
}

/* The area goes on in memory, where the end of the run can still save it. */
static void leave_file(int area) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), kept = (journal.reserved[area] + page - 1) / page * page;
    const size_t size = (size_t)(area_starts[area + 1] - area_starts[area]);
    journal.in_file[area] = false;
    if (kept < size && mmap(journal.areas + area_starts[area] + kept, size - kept, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
        phase_fatal("memory-limit", "no memory could be mapped for the log of calls");
}

void journal_reserve(int area, size_t bytes) {
    const size_t from = journal.reserved[area];
    if (bytes <= from)
        return;
    const int saved_errno = errno;
    const size_t to = (bytes + RESERVE_STEP - 1) / RESERVE_STEP * RESERVE_STEP;
    if (journal.in_file[area] && !allocate(area, from, to))
        leave_file(area);
    journal.reserved[area] = to;
    errno = saved_errno;
}

/* An append finds this rank a slot with no lock and no message. */
static bool claim_slot(void) {
    mkdir(journal.place.folder, 0777); /* which may be local to this node */
    const int file = open(journal.paths[JOURNAL_SLOTS], O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    char *slot = file < 0
                     ? MAP_FAILED
                     : mmap(nullptr, JOURNAL_SLOT, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slot != MAP_FAILED) {
        memcpy(slot, probe.log, sizeof(RankLog));
        memset(((RankHead *)slot)->areas, 0, sizeof probe.log->head.areas); /* they are not in their file yet */
        errno = ENOSPC;                                                     /* what a short write means */
        const bool whole = write(file, slot, JOURNAL_SLOT) == JOURNAL_SLOT;
        const off_t end = lseek(file, 0, SEEK_CUR);
        if (whole && end % JOURNAL_SLOT == 0)
            journal.slot = end / JOURNAL_SLOT - 1;
        munmap(slot, JOURNAL_SLOT);
    }
    const int error = errno;
    if (file >= 0)
        close(file);
    errno = error;
    journal.stored = journal.slot >= 0;
    return journal.slot >= 0;
}

static void *map_file(JournalFile kind, size_t bytes, off_t offset) {
    const int file = open(journal.paths[kind], O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    if (file >= 0)
        close(file);
    return memory == MAP_FAILED ? nullptr : memory;
}

static bool map_log(void) {
    RankLog *slot = map_file(JOURNAL_SLOTS, JOURNAL_SLOT, (off_t)journal.slot * JOURNAL_SLOT);
    if (!slot)
        return false;
    uint8_t *before = journal.areas, *areas = map_file(JOURNAL_AREAS, ALL_AREAS, area_offset(0));
    if (areas) {
        journal.areas = areas;
        for (int area = 0; area < AREA_COUNT; area++) {
            const size_t bytes = probe.log->head.areas[area].bytes;
            journal.reserved[area] = 0;
            journal.in_file[area] = true;
            journal_reserve(area, bytes);
            if (bytes > 0)
                memcpy(areas + area_starts[area], before + area_starts[area], bytes);
        }
        if (before)
            munmap(before, ALL_AREAS);
    }
    slot->head = probe.log->head;
    probe.log = slot;
    return true;
}

static bool write_at(int file, const void *bytes, size_t length, off_t offset) {
    return length == 0 || pwrite(file, bytes, length, offset) == (ssize_t)length;
}

/* Only what is new, unless an area of latest calls has been begun again. */
static bool copy_areas(const RankHead *head, bool sync) {
    static uint32_t copied[AREA_COUNT];
    static int64_t turns;
    if (head->latest_turns != turns)
        copied[AREA_LATEST] = copied[AREA_LATEST + 1] = 0;
    turns = head->latest_turns;
    const int file = open(journal.paths[JOURNAL_AREAS], O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    bool written = file >= 0;
    for (int area = 0; written && area < AREA_COUNT; area++) {
        const uint32_t from = copied[area], to = head->areas[area].bytes;
        written = to <= from ||
                  write_at(file, journal.areas + area_starts[area] + from, to - from, area_offset(area) + from);
        copied[area] = to;
    }
    written = written && (!sync || fdatasync(file) == 0);
    written = file >= 0 && close(file) == 0 && written;
    if (!written)
        memset(copied, 0, sizeof copied);
    return written;
}

/* The head goes last, and is from before the rest, so it never counts what the file lacks. The files are opened
 * anew each time, which also recovers from a stale handle. */
static bool copy_out(bool sync) {
    if (journal.slot < 0 && !claim_slot())
        return false;
    const RankLog *log = probe.log;
    RankHead head = log->head;
    if (!copy_areas(&head, sync))
        memset(head.areas, 0, sizeof head.areas);
    const int file = open(journal.paths[JOURNAL_SLOTS], O_WRONLY | O_CLOEXEC);
    const struct {
        const void *start;
        size_t bytes;
    } parts[] = {{log->phases, (size_t)head.phase_count * sizeof(PhaseEntry)},
                 {log->calls, (size_t)head.call_count * sizeof(CallEntry)},
                 {log->routines, (size_t)head.routine_count * sizeof(RoutineEntry)},
                 {log->samples, (size_t)head.sample_count * sizeof(StepSample)},
                 {log->owners, (size_t)head.owner_count * sizeof(OwnerEntry)},
                 {log->holdings, (size_t)head.holding_count * sizeof(Holding)},
                 {log->open[0], (size_t)head.open_bytes[0]},
                 {log->open[1], (size_t)head.open_bytes[1]}};
    const off_t slot = (off_t)journal.slot * JOURNAL_SLOT;
    bool written = file >= 0 && write_at(file, journal.note, strlen(journal.note), slot + (off_t)sizeof *log);
    for (size_t i = 0; written && i < sizeof parts / sizeof parts[0]; i++)
        written = write_at(file, parts[i].start, parts[i].bytes,
                           slot + ((const char *)parts[i].start - (const char *)log));
    written = written && write_at(file, &head, sizeof head, slot) && (!sync || fdatasync(file) == 0);
    return file >= 0 && close(file) == 0 && written;
}

/* Or the stale log would read as that of a rank that was killed. */
static void mark_cut_off(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" RECORD_CUT_OFF, journal.place.folder);
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0)
        close(file);
}

static void unlink_files(void) {
    unlink(journal.paths[JOURNAL_SLOTS]);
    unlink(journal.paths[JOURNAL_AREAS]);
}

static bool append_packed(void) {
    RankHead *packed = journal_pack();
    const int file =
        packed ? open(journal.paths[JOURNAL_PACKED], O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    bool written = file >= 0 && write(file, packed, (size_t)packed->bytes) == packed->bytes;
    written = file >= 0 && close(file) == 0 && written;
    free(packed);
    return written;
}

static void compact(void) {
    probe.log->head.compacted = append_packed();
    if (journal.copied && journal.slot >= 0)
        copy_out(true);
    if (probe.log->head.compacted && journal_peers_in(journal.paths[JOURNAL_SLOTS]).uncompacted == 0)
        unlink_files();
}

static void *keep_copying(void *) {
    for (int64_t turn = 0;; turn++) {
        const int64_t asked = copier.asked;
        const bool closing = copier.closing;
        if (closing && copier.compacting)
            compact();
        const bool current =
            probe.log->head.compacted || copy_out(asked > copier.served || turn % SYNC_EVERY == 0);
        if (closing && !current)
            mark_cut_off();
        copier.served = closing ? INT64_MAX : asked;
        if (closing)
            return nullptr;
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec++;
        sem_timedwait(&copier.bell, &until);
    }
}

bool journal_open(const JournalPlace *place) {
    RankHead *head = &probe.log->head;
    journal.place = *place;
    memcpy(head->magic, LOG_MAGIC, sizeof head->magic);
    head->format = RECORD_FORMAT;
    head->bytes = JOURNAL_SLOT;
    head->run_id = place->run_id;
    head->rank = place->rank;
    head->ranks = place->ranks;
    process_identify(head);
    head->heartbeat = journal_time();
    if (head->exit.state == RANK_RUNNING)
        head->last_progress = head->heartbeat;
    for (int kind = 0; kind < JOURNAL_FILES; kind++)
        snprintf(journal.paths[kind], PATH_MAX, "%s/" JOURNAL_STEM "%s", place->folder, head->node.host,
                 (long long)place->run_id, journal_endings[kind]);
    if (place->local && !claim_slot())
        return false;
    journal.mapped = place->local && map_log();
    if (journal.mapped)
        return true;
    errno = sem_init(&copier.bell, 0, 0) ? errno : thread_start(keep_copying);
    return journal.copied = errno == 0;
}

bool journal_is_open(void) {
    return journal.place.folder != nullptr;
}

bool journal_is_stored(void) {
    return journal.stored;
}

double journal_delay(void) {
    return journal.copied ? JOURNAL_MOST_DELAY : 0;
}

void journal_flush(void) {
    if (!journal.copied)
        return;
    const int64_t ticket = ++copier.asked;
    sem_post(&copier.bell);
    for (const double end = phase_clock() + FLUSH_PATIENCE; copier.served < ticket && phase_clock() < end;)
        nanosleep(&(struct timespec){.tv_nsec = 500000}, nullptr);
}

void journal_close(void) {
    copier.closing = true;
    journal_flush();
}

void journal_remove(void) {
    journal_close();
    unlink_files();
}

void journal_remove_if_spent(void) {
    journal_close();
    if (journal_peers_in(journal.paths[JOURNAL_SLOTS]).unfinished == 0)
        unlink_files();
}

void journal_compact(void) {
    copier.compacting = true;
    if (journal.copied)
        journal_close();
    else if (journal_is_open())
        compact();
}

void journal_keep_note(const char *text) {
    if (strlen(text) < JOURNAL_NOTE)
        memcpy(journal.mapped ? (char *)(probe.log + 1) : journal.note, text, strlen(text) + 1);
}

RankHead *journal_pack(void) {
    RankHead head = probe.log->head; /* which the watchdog's thread may change */
    Rank rank = log_view(probe.log, journal.areas);
    rank.head = &head;
    RankHead *packed = malloc(log_packed_bytes(&head));
    if (packed)
        log_pack(&rank, packed);
    return packed;
}
