/* Keeps a rank's log in files that its node shares, so that it outlives a kill. No call communicates.
 *
 * On a local disk the log is mapped from those files, and is current at any moment. A store into a mapping of a
 * network file system can wait for the server, or end in SIGBUS; so there the log stays in memory, and a thread
 * copies it out every second. */
#ifndef MINISCF_JOURNAL_H
#define MINISCF_JOURNAL_H

#include "diag/probe/journal_files.h"
#include "diag/probe/pack.h"

typedef struct {
    const char *folder; /* must stay valid */
    bool local;         /* as journal_folder_is_local says */
    int64_t run_id;
    int rank, ranks;
} JournalPlace;

/* False for any file system that is not known to be on this node. It may have to wait for a server. */
bool journal_folder_is_local(const char *folder);

/* Stamps the log and starts to keep it. On failure (errno says why) the run goes on with its log in memory. The
 * log's host name must be set. */
bool journal_open(const JournalPlace *place);

/* Whether journal_open has been called; and whether the log has reached its file. */
bool journal_is_open(void);
bool journal_is_stored(void);

/* The start of the log's areas, which moves in journal_open. NULL if there is no memory for them. */
uint8_t *journal_areas(void);

/* Call it before a store into an area, with the number of its bytes that will then be in use. */
void journal_reserve(int area, size_t bytes);

/* Seconds by which other ranks may see this kind of journal late. */
double journal_delay(void);

/* Returns once the files are current, or some seconds later. Safe in a signal handler. */
void journal_flush(void);

/* Flushes for the last time. */
void journal_close(void);

/* Closes, and removes the node's files if no rank on it still needs them, or at all events. */
void journal_remove_if_spent(void);
void journal_remove(void);

/* Closes, and moves the log into the node's file of packed logs. */
void journal_compact(void);

/* The room of a slot's note is taken on the disk already, so rank 0 keeps the run's outcome there. */
void journal_keep_note(const char *text);

/* A new copy of the log in its packed form, which the caller frees; NULL if there is no memory. */
RankHead *journal_pack(void);

#endif
