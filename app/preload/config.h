/* What the watch command tells the library that it preloads, through the environment. */
#ifndef MINISCF_CONFIG_H
#define MINISCF_CONFIG_H

#include "diag/probe/log.h"

#define PRELOAD_LIBRARY "libminiscf-watch.so"

enum { SAVE_NONE = 0, SAVE_LAST = -1 };
#define SAVE_WRONG "wrong"

typedef struct {
    const char *folder;        /* the record's, as an absolute path */
    const char *library;       /* as it stands in LD_PRELOAD */
    const char *mpi;           /* the file of miniscf's own MPI library */
    const char *saved_routine; /* whose inputs are saved, SAVE_WRONG or "" */
    struct {
        int64_t run_id, pid;
        int64_t folder_is_local, had_preload, lists_all_mpi, verify;
        int64_t save;       /* the number of an eigensolve, SAVE_NONE or SAVE_LAST */
        int64_t saved_call; /* the number of that routine's call, or SAVE_LAST */
        int64_t hang_milliseconds;
        int64_t packages, cores, numa_nodes, cache_bytes, memory_bytes; /* on a node's first rank */
    } numbers;
} WatchConfig;

/* False, with errno set, if the environment has no room. */
bool config_export(const WatchConfig *config);

/* False if this process was not started by watch. The texts are copies, which last. */
bool config_import(WatchConfig *config);

/* Gives the program back the environment that it would have had. */
void config_withdraw(const WatchConfig *config);

/* Ends this rank with status 2. A launcher ends all ranks when one leaves, so the others give rank 0 time to
 * speak first. */
[[noreturn]] void watch_refuse(const char *message);

#endif
