/* A node's files in a record's folder (docs/record.md). */
#ifndef MINISCF_JOURNAL_FILES_H
#define MINISCF_JOURNAL_FILES_H

#include "diag/probe/log.h"

#include <fnmatch.h>
#include <time.h>

#define RECORD_MANIFEST "run.json"

/* An empty file that says a rank's last log could not be written. It takes no room, so it may get through. */
#define RECORD_CUT_OFF "cut-off"

#define JOURNAL_STEM "node-%s-%llx" /* host, run id */
typedef enum { JOURNAL_AREAS, JOURNAL_PACKED, JOURNAL_SLOTS, JOURNAL_FILES } JournalFile;
static const char *const journal_endings[JOURNAL_FILES] = {".calls.bin", ".packed.bin", ".bin"};

/* A multiple of every page size in use. The end of a slot, after the log, holds a note. */
enum { JOURNAL_SLOT = 192 << 10, JOURNAL_NOTE = JOURNAL_SLOT - sizeof(RankLog) };
static_assert(JOURNAL_NOTE >= 4096, "a log must leave room in its slot");

/* Seconds by which other nodes may see a journal late, on a network file system. */
enum { JOURNAL_MOST_DELAY = 7 };

/* JOURNAL_FILES for any other name. */
static inline JournalFile journal_file_kind(const char *name) {
    if (fnmatch("node-*.calls.bin", name, 0) == 0)
        return JOURNAL_AREAS;
    if (fnmatch("node-*.packed.bin", name, 0) == 0)
        return JOURNAL_PACKED;
    return fnmatch("node-*.bin", name, 0) == 0 ? JOURNAL_SLOTS : JOURNAL_FILES;
}

/* Seconds since 1970. Safe in a signal handler. */
static inline double journal_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
