/* What one rank knows about its run. These structs are also the stored form (docs/record.md): none has
 * hidden padding, and any change to them is a new record format. */
#ifndef MINISCF_LOG_H
#define MINISCF_LOG_H

#include "diag/calls/routine.h"

#include <stddef.h>

#define LOG_MAGIC "miniscf"
enum { RECORD_FORMAT = 2, LOG_NONE = -1 };
enum { LOG_PHASES = 128, LOG_CALLS = 512, LOG_ROUTINES = 320, LOG_SAMPLES = 128, LOG_OPEN_BYTES = 4096 };

enum { LOG_OWNERS = 6, LOG_HOLDINGS = 40, LOG_TIMED_STEPS = 16 };

typedef struct {
    char name[72]; /* the path */
    int64_t parent;
    int64_t calls;
    double seconds, first_seconds, longest_seconds;
    int64_t peak_bytes, first_peak_bytes, own_bytes;
    float step_seconds[LOG_TIMED_STEPS]; /* in each of the first steps */
} PhaseEntry;

/* One MPI function in one phase. */
typedef struct {
    char name[40];
    int64_t phase;
    int64_t calls, bytes;
    double seconds, first_seconds, longest_seconds;
} CallEntry;

/* One routine of MPI or a library, over the whole run. The log of calls names it by its place among these. */
typedef struct {
    char name[40];
    int64_t calls;       /* by the program itself */
    int64_t inner_calls; /* of an MPI function, from inside a library's routine */
    double seconds;      /* of both */
} RoutineEntry;

/* One moment of a rank's timeline. Sizes are in bytes. */
typedef struct {
    int64_t step;
    double seconds;        /* since the probe started */
    int64_t solves, calls; /* so far: those that mark a watched program's steps, and those of MPI */
    int64_t resident, anonymous, shared, mapped;
    int64_t own, allocated; /* by miniscf's workload, and by all others */
    int32_t descriptors, threads;
    int32_t handles[HANDLE_KINDS];
} StepSample;

/* Whose file it is. */
enum { PARTY_UNKNOWN, PARTY_PROGRAM, PARTY_PRELOAD, PARTY_MPI, PARTY_LIBRARY };

/* A file whose memory has risen, and the place in it that has added most. */
typedef struct {
    char library[56], function[72];
    char backtrace[640];
    int64_t party;
    int64_t shared_pages; /* `bytes` are those in use of its shared segments; else all it has allocated */
    int64_t phase, call, routine; /* that were open, or LOG_NONE */
    int64_t other_thread;         /* than the one that started MPI */
    int64_t block_bytes;          /* of the latest allocation there */
    int64_t bytes[LOG_SAMPLES];   /* at each sample */
} OwnerEntry;

/* A part of the proportional set size at the steady point. */
enum { HOLDING_HEAP, HOLDING_SHARED, HOLDING_FILE, HOLDING_FREED, HOLDING_KINDS };
typedef struct {
    char library[48]; /* that allocated it, mapped it or is it */
    char segment[24]; /* a shared segment's name, without its numbers */
    int64_t kind, bytes;
} Holding;

/* Proportional set size in bytes. The first five add up to the total; pinned pages are among them. */
typedef struct {
    int64_t arrays, workspace, heap, shared, code;
    int64_t pinned, resident;
} Ledger;
enum { LEDGER_BEFORE_INIT, LEDGER_AFTER_INIT, LEDGER_FIRST_CONTACT, LEDGER_STEADY, LEDGER_POINTS };

/* Where the rank ran. */
typedef struct {
    char host[72], os[72], kernel[72], cpu[72];
    char binding[72]; /* the CPUs that it may use, as a list of ranges */
    char blas_kernel[24], vector_unit[8];
    int64_t cpus, bound_cpus, blas_threads;
    int64_t memory_room; /* bytes that the node, or the job's cgroup, had left at the start */
    int64_t room_is_cgroup;
    int64_t packages, cores, numa_nodes, cache_bytes, memory_bytes; /* from hwloc, on the node's lowest rank */
    double gflops; /* the calibration after the workload; 0 if it did not run */
} NodeInfo;

/* A looping rank hung while it went on completing MPI calls. An abandoned one waited for a rank that was gone.
 */
enum {
    RANK_RUNNING,
    RANK_FINISHED,
    RANK_CRASHED,
    RANK_EXITED,
    RANK_HUNG,
    RANK_FATAL,
    RANK_LOOPING,
    RANK_ABANDONED
};

/* How the rank ended. Times are seconds since 1970. */
typedef struct {
    int64_t state;
    double time;
    int64_t signal;                   /* of a crash */
    int64_t called_exit, exit_status; /* of a watched program */
    int64_t stop_signal;              /* a request to stop that reached this rank */
    double stop_time;
    char finding[24]; /* for RANK_FATAL */
    char message[512];
    char backtrace[2048]; /* one frame a line */
} ExitState;

/* The first argument that ScaLAPACK said was illegal. */
typedef struct {
    char routine[16];
    int64_t argument;
} Xerbla;

/* What watch has seen of the program's solves, and done with them. */
typedef struct {
    int64_t eigensolves;
    int64_t step_solves; /* those that mark the steps; 0 while the clock does */
    int64_t verified, unproven_subsets;
    int64_t verified_routines; /* products, factorisations and linear solves */
    int64_t wrong_solve;       /* the number of the first that failed its check, or 0 */
    char wrong_routine[40], wrong_message[320];
    int64_t saved_solve, saved_overlap; /* its number or 0; whether S was saved too */
    char save_error[160];
    int64_t saved_call;     /* the place among the listed calls, from 1, of that whose inputs are saved */
    int64_t saved_matrices; /* a bit for each of its arguments that is */
    char saved_routine[40];
} SolveLog;

/* The areas that lie beside a log, each of a fixed size. The first holds pairs of texts about the stack. The
 * others hold streams of calls (diag/calls/stream.h): the run's beginning, and then its latest calls, in two
 * areas that take turns. */
enum { AREA_STACK, AREA_BEGINNING, AREA_LATEST, AREA_COUNT = AREA_LATEST + 2 };
static const int64_t area_starts[AREA_COUNT + 1] = {0, 256 << 10, 17 << 18, 21 << 18, 25 << 18};

/* One store keeps both in step, whenever the process is killed. */
typedef struct {
    alignas(8) uint32_t bytes;
    uint32_t foreseen; /* calls after those bytes */
} AreaFill;

enum { OPEN_ROUTINE, OPEN_MPI_CALL, OPEN_KINDS };

typedef struct {
    char magic[8];
    int64_t format;
    int64_t bytes;  /* of the stored form */
    int64_t packed; /* else it is a journal's slot */
    int64_t phase_count, call_count, routine_count, sample_count, owner_count, holding_count;
    int64_t open_bytes[OPEN_KINDS]; /* of the entries for the calls that have not returned */
    AreaFill areas[AREA_COUNT];
    int64_t latest_turns;     /* how often an area of latest calls was begun */
    int64_t listed_calls;     /* with those that the areas no longer hold */
    int64_t lists_all_mpi;    /* and no library routine; else the outermost calls of either */
    int64_t unreadable_calls; /* by a convention whose arguments the probe cannot read */
    int64_t compacted;        /* the node's file of packed logs holds this one */
    int64_t run_id, rank, ranks;
    int64_t elpa_is_generic; /* its two-stage solver has used the kernel without vector instructions */
    int64_t node_ranks;      /* by the launcher's count; 0 if it does not say */
    int64_t pid, pid_start, kernel_id; /* enough to tell whether the process still lives */
    double heartbeat, last_progress;   /* seconds since 1970 */
    int64_t step;                      /* completed */
    int64_t phase, call, routine;      /* the open phase, MPI call and library routine, or LOG_NONE */
    int64_t polled_call;               /* that the rank does nothing but repeat in vain, or LOG_NONE */
    int64_t peak_bytes, own_peak_bytes;
    int64_t peaks_sampled;
    int64_t samples_by_clock;                        /* else one follows each step */
    int64_t allocations_seen;                        /* no other malloc stands in front of the probe's */
    int64_t resident_judged;                         /* no sanitizer or valgrind adds memory of its own */
    int64_t share;                                   /* entries or cells owned */
    double work_seconds, cpu_seconds, queue_seconds; /* over the workload: wall, running, waiting for a CPU */
    Ledger ledger[LEDGER_POINTS];
    NodeInfo node;
    ExitState exit;
    Xerbla xerbla;
    SolveLog solves;
} RankHead;

typedef struct {
    RankHead head;
    PhaseEntry phases[LOG_PHASES];
    CallEntry calls[LOG_CALLS];
    RoutineEntry routines[LOG_ROUTINES];
    StepSample samples[LOG_SAMPLES];
    OwnerEntry owners[LOG_OWNERS];
    Holding holdings[LOG_HOLDINGS];
    uint8_t open[OPEN_KINDS][LOG_OPEN_BYTES];
} RankLog;

#endif
