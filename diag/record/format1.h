/* The migration of a log of format 1. */
#ifndef MINISCF_FORMAT1_H
#define MINISCF_FORMAT1_H

#include "diag/probe/log.h"

/* The structs that format 2 has changed. The others are as in log.h. */
enum { USE_HEAP, USE_MAPPED, USE_ANONYMOUS, USE_KINDS };

typedef struct {
    int64_t entry[offsetof(PhaseEntry, step_seconds) / sizeof(int64_t)];
    int64_t growth[USE_KINDS]; /* over the traced steps */
} OldPhase;

typedef struct {
    int64_t step;
    double seconds;
    int64_t resident, own;
    int64_t use[USE_KINDS];
    int64_t handles[HANDLE_REQUEST + 1];
} OldSample;

typedef struct {
    char name[24];
    int64_t phase, calls, bytes;
    double seconds, first_seconds, longest_seconds;
    int64_t growth[USE_KINDS];
} OldCall;

typedef struct {
    int64_t state;
    int64_t signal; /* of a crash; under watch, OLD_EXITED plus the status once exit was called */
    double time;
    int64_t stop_signal;
    double stop_time;
    char id[24]; /* the finding, for RANK_FATAL; else the routine and argument that ScaLAPACK complained of */
    char message[256], backtrace[1536];
} OldExit;
enum { OLD_EXITED = 256, OLD_PEAKS_SAMPLED = 1, OLD_PHASES = 64, OLD_CALLS = 384 };

typedef struct {
    char magic[8];
    int64_t format;
    int64_t bytes, calls_at, samples_at;
    int64_t phase_count, call_count, sample_count;
    int64_t run_id, rank;
    int64_t pid, pid_start, kernel_id;
    double heartbeat, last_progress;
    int64_t step, phase, call;
    int64_t peak_bytes, own_peak_bytes, flags;
    int64_t traced_steps;
    int64_t share; /* entries or cells owned; under watch, the solves that marked steps */
    double work_seconds, cpu_seconds, queue_seconds;
    Ledger ledger[LEDGER_POINTS];
    NodeInfo node;
    OldExit exit;
} OldHead;
static_assert(sizeof(OldHead) == 2768 && sizeof(OldPhase) == 160 && sizeof(OldCall) == 96 &&
                  sizeof(OldSample) == 88,
              "a struct that format 1 shares has changed, and needs a copy here");

/* From the manifest. Some fields meant one thing in a run, and another under watch. */
typedef struct {
    bool watched;
    double growth_threshold;
} OldRun;

/* Returns the length of the log at `bytes`, or 0 if no sound one of format 1 is there. */
size_t format1_migrate(const char *bytes, size_t room, const OldRun *run, RankLog *log);

/* Format 1 knew no owners, but traced growth to a phase and a call. A log whose memory grew gets one owner
 * without a name. `log` has all else already. */
void format1_add_owner(const OldHead *old, const OldRun *run, RankLog *log);

#endif
