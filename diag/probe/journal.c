#include "diag/probe/journal.h"

#include "diag/probe/probe.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(RankLog) <= JOURNAL_SLOT, "a log must fit its slot");

/* Longer than the watchdog's flush period plus a network file system's attribute cache. */
static const double HEARTBEAT_PATIENCE = 90;

static char journal_path[PATH_MAX];

double journal_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void first_line(const char *path, char *text, int size) {
    FILE *file = fopen(path, "re");
    if (!file || !fgets(text, size, file))
        text[0] = '\0';
    if (file)
        fclose(file);
}

/* Equal for processes whose pids mean the same: one boot of one kernel, and one pid namespace. */
static int64_t kernel_id(void) {
    char boot[64];
    struct stat space = {0};
    first_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    stat("/proc/self/ns/pid", &space);
    return (int64_t)(strtoull(boot, NULL, 16) << 31 ^ space.st_ino);
}

/* Field 22 of /proc/PID/stat, which tells a process from a later one with its pid; 0 once it has ended. */
static int64_t process_start(int64_t pid) {
    char path[64], text[1024];
    snprintf(path, sizeof path, "/proc/%" PRId64 "/stat", pid);
    first_line(path, text, sizeof text);
    const char *field = strrchr(text, ')');
    if (!field || field[2] == 'Z' || field[2] == 'X')
        return 0;
    for (int i = 2; field && i < 22; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoll(field, NULL, 10) : 0;
}

bool journal_alive(const RankHead *head) {
    if (head->kernel_id == kernel_id())
        return process_start(head->pid) == head->pid_start;
    return journal_time() - head->heartbeat < HEARTBEAT_PATIENCE;
}

/* An append finds this rank a slot with no lock and no message, and meets a full disk here and not later as a
 * bus error. */
static void *append_slot(int file) {
    char *slot = calloc(1, JOURNAL_SLOT);
    if (!slot)
        return MAP_FAILED;
    memcpy(slot, probe.log, sizeof(RankLog));
    ((RankHead *)slot)->bytes = JOURNAL_SLOT;
    errno = ENOSPC; /* what a short write means */
    const bool whole = write(file, slot, JOURNAL_SLOT) == JOURNAL_SLOT;
    free(slot);
    const off_t end = lseek(file, 0, SEEK_CUR);
    if (!whole || end % JOURNAL_SLOT != 0)
        return MAP_FAILED;
    return mmap(NULL, JOURNAL_SLOT, PROT_READ | PROT_WRITE, MAP_SHARED, file, end - JOURNAL_SLOT);
}

bool journal_open(const char *folder, int64_t run_id, int rank) {
    RankHead *head = &probe.log->head;
    memcpy(head->magic, LOG_MAGIC, sizeof head->magic);
    head->format = RECORD_FORMAT;
    head->bytes = 0; /* until the log is in a file */
    head->calls_at = offsetof(RankLog, calls);
    head->samples_at = offsetof(RankLog, samples);
    head->run_id = run_id;
    head->rank = rank;
    head->pid = getpid();
    head->pid_start = process_start(head->pid);
    head->kernel_id = kernel_id();
    head->heartbeat = journal_time();
    if (head->exit.state == RANK_RUNNING)
        head->last_progress = head->heartbeat;

    snprintf(journal_path, sizeof journal_path, "%s/" JOURNAL_NAME, folder, head->node.host, (long long)run_id);
    const int file = open(journal_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    void *slot = append_slot(file);
    const int error = errno;
    close(file);
    errno = error;
    if (slot != MAP_FAILED)
        probe.log = slot;
    return slot != MAP_FAILED;
}

void journal_flush(void) {
    if (probe.log->head.bytes == JOURNAL_SLOT)
        msync(probe.log, JOURNAL_SLOT, MS_SYNC);
}

void journal_remove(void) {
    unlink(journal_path);
}

/* Opening a file anew makes a network file system fetch it. */
static void count_peers(int folder, const char *name, Peers *peers) {
    const RankHead *mine = &probe.log->head;
    const int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    RankHead head;
    for (off_t at = 0; pread(file, &head, sizeof head, at) == sizeof head; at += JOURNAL_SLOT) {
        if (head.run_id != mine->run_id || head.rank == mine->rank)
            continue;
        peers->seen++;
        peers->last_progress = fmax(peers->last_progress, head.last_progress);
        if (head.exit.state == RANK_FINISHED)
            continue;
        peers->unfinished++;
        peers->failed |= head.exit.state != RANK_RUNNING;
        /* It may have finished and left since its head was read. */
        if (head.exit.state == RANK_RUNNING && !journal_alive(&head))
            peers->gone |=
                pread(file, &head, sizeof head, at) == sizeof head && head.exit.state == RANK_RUNNING;
    }
    if (file >= 0)
        close(file);
}

Peers journal_peers(const char *folder) {
    Peers peers = {0};
    DIR *directory = opendir(folder);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (fnmatch(JOURNAL_PATTERN, entry->d_name, 0) == 0)
            count_peers(dirfd(directory), entry->d_name, &peers);
    if (directory)
        closedir(directory);
    return peers;
}

Peers journal_node_peers(void) {
    Peers peers = {0};
    count_peers(AT_FDCWD, journal_path, &peers);
    return peers;
}

bool journal_keep_note(const char *text) {
    const bool fits = probe.log->head.bytes == JOURNAL_SLOT && strlen(text) < JOURNAL_NOTE;
    if (fits)
        memcpy(probe.log + 1, text, strlen(text) + 1);
    return fits;
}

int64_t journal_pack(const RankLog *log, void *packed) {
    RankHead head = log->head;
    const size_t phases = (size_t)head.phase_count * sizeof(PhaseEntry);
    const size_t calls = (size_t)head.call_count * sizeof(CallEntry);
    const size_t samples = (size_t)head.sample_count * sizeof(StepSample);
    head.calls_at = (int64_t)(sizeof head + phases);
    head.samples_at = head.calls_at + (int64_t)calls;
    head.bytes = head.samples_at + (int64_t)samples;
    char *bytes = packed;
    memcpy(bytes, &head, sizeof head);
    memcpy(bytes + sizeof head, log->phases, phases);
    memcpy(bytes + head.calls_at, log->calls, calls);
    memcpy(bytes + head.samples_at, log->samples, samples);
    return head.bytes;
}
