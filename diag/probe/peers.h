/* What the journals show of the run's other ranks. */
#ifndef MINISCF_PEERS_H
#define MINISCF_PEERS_H

#include "diag/probe/log.h"

typedef struct {
    int current; /* those that are finished, or whose heartbeat still arrives */
    int unfinished, uncompacted;
    bool failed, gone; /* one of the unfinished says that it has failed, or its process has vanished */
    double last_progress;
} Peers;

/* Those in a record's folder, and those in one node's journal. */
Peers journal_peers(const char *folder);
Peers journal_peers_in(const char *path);

/* Fills in what tells this process from all others. */
void process_identify(RankHead *head);

/* Whether the process behind a stored head is still running: certain on its own machine, and judged by the
 * heartbeat elsewhere. */
bool process_alive(const RankHead *head);

#endif
