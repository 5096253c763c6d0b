/* What one rank knows about its run. These structs are also the stored form (docs/record.md): every field is
 * eight bytes or a padded string, and any change to them is a new record format. */
#ifndef MINISCF_LOG_H
#define MINISCF_LOG_H

#include <stdint.h>

#define LOG_MAGIC "miniscf"
enum { RECORD_FORMAT = 1, LOG_PHASES = 64, LOG_CALLS = 384, LOG_SAMPLES = 128, LOG_NONE = -1 };

/* Three views of the memory that is not miniscf's own, in bytes. */
enum { USE_HEAP, USE_MAPPED, USE_ANONYMOUS, USE_KINDS };
enum { HANDLE_COMM, HANDLE_GROUP, HANDLE_TYPE, HANDLE_REQUEST, HANDLE_KINDS };

typedef struct {
    char name[72]; /* the path */
    int64_t parent;
    int64_t calls;
    double seconds, first_seconds, longest_seconds;
    int64_t peak_bytes, first_peak_bytes, own_bytes;
    int64_t growth[USE_KINDS]; /* over the traced steps, without inner phases */
} PhaseEntry;

/* One MPI function in one phase. */
typedef struct {
    char name[24];
    int64_t phase;
    int64_t calls, bytes;
    double seconds, first_seconds, longest_seconds;
    int64_t growth[USE_KINDS]; /* over the traced steps, less what the matching free gave back */
} CallEntry;

typedef struct {
    int64_t step;
    double seconds; /* since the probe started */
    int64_t resident, own;
    int64_t use[USE_KINDS];
    int64_t handles[HANDLE_KINDS];
} StepSample;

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

enum { ENDING_EXITED = 256 };

/* How the rank ended. Times are seconds since 1970. */
typedef struct {
    int64_t state;
    int64_t signal; /* of a crash; under watch, ENDING_EXITED plus the status once exit is called */
    double time;
    int64_t stop_signal; /* a request to stop that reached this rank */
    double stop_time;
    char id[24]; /* the finding, for RANK_FATAL; else the routine and argument that ScaLAPACK first complained
                    of */
    char message[256];
    char backtrace[1536]; /* one frame a line */
} ExitState;

/* The flags of peaks_sampled. */
enum { PEAKS_SAMPLED = 1, HEAP_NOT_WALKED = 2 };

typedef struct {
    char magic[8];
    int64_t format;
    int64_t bytes, calls_at, samples_at; /* size and offsets of the stored form; phases follow the head */
    int64_t phase_count, call_count, sample_count;
    int64_t run_id, rank;
    int64_t pid, pid_start, kernel_id; /* enough to tell whether the process still lives */
    double heartbeat, last_progress;   /* seconds since 1970 */
    int64_t step, phase, call;         /* steps completed; the open phase and MPI call, or LOG_NONE */
    int64_t peak_bytes, own_peak_bytes, peaks_sampled;
    int64_t traced_steps;
    int64_t share; /* entries or cells owned; under watch, solves that marked steps */
    double work_seconds, cpu_seconds, queue_seconds; /* over the workload: wall, running, waiting for a CPU */
    Ledger ledger[LEDGER_POINTS];
    NodeInfo node;
    ExitState exit;
} RankHead;

typedef struct {
    RankHead head;
    PhaseEntry phases[LOG_PHASES];
    CallEntry calls[LOG_CALLS];
    StepSample samples[LOG_SAMPLES];
} RankLog;

#endif
