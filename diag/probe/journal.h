/* Keeps a rank's log in a file that its node shares, so that it outlives a kill. No call communicates. */
#ifndef MINISCF_JOURNAL_H
#define MINISCF_JOURNAL_H

#include "diag/probe/log.h"

#include <stdbool.h>

/* A multiple of every page size in use. */
enum { JOURNAL_SLOT = 65536 };
#define JOURNAL_PATTERN "node-*.bin"
#define JOURNAL_NAME "node-%s-%llx.bin" /* host, run id */
#define RECORD_MANIFEST "run.json"

/* Stamps the log and moves it into the node's file under `folder`. On failure (errno says why) the run goes on
 * with its log in memory. The log's host name must be set. */
bool journal_open(const char *folder, int64_t run_id, int rank);

/* Pushes the log out to the file system, for readers on other nodes. */
void journal_flush(void);

/* Removes the node's file, once the finished record holds its contents. */
void journal_remove(void);

/* The other ranks of this run, as their journals show them. */
typedef struct {
    int seen;
    int unfinished;
    bool failed, gone; /* one of the unfinished says that it has failed, or its process has vanished */
    double last_progress;
} Peers;

/* Those in the folder, and those in this node's file alone. */
Peers journal_peers(const char *folder);
Peers journal_node_peers(void);

/* The end of a slot, after the log, holds a text. Its room on the disk is taken already, so rank 0 keeps the
 * run's outcome there. Returns whether the text was stored. */
enum { JOURNAL_NOTE = JOURNAL_SLOT - sizeof(RankLog) };
bool journal_keep_note(const char *text);

/* Writes the log without its unused entries into `packed`, of sizeof(RankLog) bytes; returns the length. */
int64_t journal_pack(const RankLog *log, void *packed);

/* Seconds since 1970. Safe in a signal handler. */
double journal_time(void);

/* Whether the process behind a stored head is still running: certain on its own machine, and judged by the
 * heartbeat elsewhere. */
bool journal_alive(const RankHead *head);

#endif
