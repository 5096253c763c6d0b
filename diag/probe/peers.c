#include "diag/probe/peers.h"

#include "diag/probe/journal_files.h"
#include "diag/probe/probe.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Longer than a journal's delay plus a network file system's attribute cache. */
static const double HEARTBEAT_PATIENCE = 90;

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
    struct stat space = {};
    first_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    stat("/proc/self/ns/pid", &space);
    return (int64_t)(strtoull(boot, nullptr, 16) << 31 ^ space.st_ino);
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
    return field ? strtoll(field, nullptr, 10) : 0;
}

void process_identify(RankHead *head) {
    head->pid = getpid();
    head->pid_start = process_start(head->pid);
    head->kernel_id = kernel_id();
}

bool process_alive(const RankHead *head) {
    if (head->kernel_id == kernel_id())
        return process_start(head->pid) == head->pid_start;
    return journal_time() - head->heartbeat < HEARTBEAT_PATIENCE;
}

/* Opening a file anew makes a network file system fetch it. */
static void count_peers(int folder, const char *name, Peers *peers) {
    const RankHead *mine = &probe.log->head;
    const int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    RankHead head;
    for (off_t at = 0; pread(file, &head, sizeof head, at) == sizeof head; at += JOURNAL_SLOT) {
        if (head.run_id != mine->run_id || head.rank == mine->rank)
            continue;
        peers->current +=
            head.exit.state != RANK_RUNNING || journal_time() - head.heartbeat < 2 * JOURNAL_MOST_DELAY;
        peers->uncompacted += !head.compacted;
        peers->last_progress = fmax(peers->last_progress, head.last_progress);
        if (head.exit.state == RANK_FINISHED)
            continue;
        peers->unfinished++;
        peers->failed |= head.exit.state != RANK_RUNNING;
        /* It may have finished and left since its head was read. */
        if (head.exit.state == RANK_RUNNING && !process_alive(&head))
            peers->gone |=
                pread(file, &head, sizeof head, at) == sizeof head && head.exit.state == RANK_RUNNING;
    }
    if (file >= 0)
        close(file);
}

Peers journal_peers(const char *folder) {
    Peers peers = {};
    DIR *directory = opendir(folder);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (journal_file_kind(entry->d_name) == JOURNAL_SLOTS)
            count_peers(dirfd(directory), entry->d_name, &peers);
    if (directory)
        closedir(directory);
    return peers;
}

Peers journal_peers_in(const char *path) {
    Peers peers = {};
    count_peers(AT_FDCWD, path, &peers);
    return peers;
}
