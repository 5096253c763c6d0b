/* A thread that never calls MPI, so the library runs at the thread level that the real application would get.
 * Ranks learn of each other's progress through the journals. */
#include "diag/probe/ending.h"
#include "diag/probe/journal.h"
#include "diag/probe/probe.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Seconds after SIGTERM or SIGINT for the step to end; Slurm's default KillWait is 30. */
static const double STOP_GRACE = 20;

/* A rank whose journal is out of sight may be computing while all that are in sight wait for it. */
static const double UNSEEN_FACTOR = 3;

static struct {
    int folder;
    int ranks;
    double timeout, tick, flush_period;
    clockid_t main_clock;
    bool (*at_tick)(void); /* set where the thread only observes */
} dog;

static bool made_progress(void) {
    static int64_t calls_before;
    static double cpu_before;
    struct timespec cpu = {0};
    clock_gettime(dog.main_clock, &cpu);
    const double cpu_now = (double)cpu.tv_sec + 1e-9 * (double)cpu.tv_nsec;
    const int64_t calls = __atomic_load_n(&probe.completed_calls, __ATOMIC_RELAXED);
    const bool outside = __atomic_load_n(&probe.log->head.call, __ATOMIC_RELAXED) == LOG_NONE;
    const bool progress =
        calls != calls_before || (outside && cpu_now - cpu_before > (dog.at_tick ? 0.02 : 1e-3) * dog.tick);
    calls_before = calls;
    cpu_before = cpu_now;
    return progress;
}

/* When any rank in sight last made progress. Opening a file anew makes a network file system fetch it. */
static double newest_progress(int *seen) {
    const RankHead *mine = &probe.log->head;
    double newest = mine->last_progress;
    char pattern[64];
    glob_t files = {0};
    snprintf(pattern, sizeof pattern, "/proc/self/fd/%d/" JOURNAL_PATTERN, dog.folder);
    *seen = 1;
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const int file = open(files.gl_pathv[i], O_RDONLY | O_CLOEXEC);
        RankHead head;
        for (off_t at = 0; pread(file, &head, sizeof head, at) == sizeof head; at += JOURNAL_SLOT)
            if (head.run_id == mine->run_id && head.rank != mine->rank) {
                ++*seen;
                newest = fmax(newest, head.last_progress);
            }
        if (file >= 0)
            close(file);
    }
    globfree(&files);
    return newest;
}

/* Returns the earliest time at which the job can be found hung. */
static double look_for_hang(double now) {
    int seen;
    const double newest = newest_progress(&seen);
    const double deadline = newest + dog.timeout * (seen < dog.ranks ? UNSEEN_FACTOR : 1);
    if (now < deadline)
        return deadline;
    char message[200];
    snprintf(message, sizeof message, "no rank%s completed an MPI call or computed for %.3g s",
             seen < dog.ranks ? " whose journal was in sight" : "", now - newest);
    ending_hang(message, 2 * dog.tick + 0.1);
}

static void *keep_watch(void *unused) {
    (void)unused;
    RankHead *head = &probe.log->head;
    for (double flushed = journal_time(), next_look = 0;;) {
        const double before = journal_time();
        usleep((useconds_t)(1e6 * dog.tick));
        const double now = head->heartbeat = journal_time();
        /* A long gap means that the job was suspended, which is no hang. */
        if (made_progress() || now - before > 2 * dog.tick + dog.timeout / 2)
            head->last_progress = now;
        if (now - flushed > dog.flush_period) {
            journal_flush();
            flushed = now;
        }
        if (dog.at_tick) {
            if (!dog.at_tick())
                return NULL;
            continue;
        }
        if (head->ending.stop_signal && head->ending.stop_signal != SIGUSR1 &&
            now - head->ending.stop_time > STOP_GRACE)
            _exit(3);
        const bool watching =
            dog.timeout > 0 && (head->ending.state == RANK_RUNNING || head->ending.state == RANK_FINISHED);
        if (watching && now - head->last_progress >= dog.timeout && now >= next_look)
            next_look = look_for_hang(now);
    }
}

/* By default a thread reserves all of ulimit -s, which Fortran users set to gigabytes. Only a program with more
 * thread-local data than the modest size needs that. */
static int create_modest(pthread_t *thread) {
    pthread_attr_t modest;
    int error = pthread_attr_init(&modest);
    if (error)
        return error;
    error = pthread_attr_setstacksize(&modest, 8 << 20) || pthread_create(thread, &modest, keep_watch, NULL);
    pthread_attr_destroy(&modest);
    return error ? pthread_create(thread, NULL, keep_watch, NULL) : 0;
}

/* Signals belong to the program's own threads. */
static int start_thread(void) {
    sigset_t all, usual;
    sigfillset(&all);
    if (!dog.at_tick)
        sigdelset(&all, SIGALRM); /* which ends a report that takes too long */
    pthread_t thread;
    int error = pthread_getcpuclockid(pthread_self(), &dog.main_clock);
    if (dog.at_tick) /* any of a program's threads may be the one that works */
        dog.main_clock = CLOCK_PROCESS_CPUTIME_ID;
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    if (!error)
        error = create_modest(&thread);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return error ? error : pthread_detach(thread);
}

int watchdog_start(const char *folder, int ranks, double timeout) {
    dog.folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    dog.ranks = ranks;
    dog.timeout = timeout;
    dog.tick = timeout > 0 ? fmin(fmax(timeout / 10, 0.01), 1) : 1;
    dog.flush_period = timeout > 0 ? fmin(timeout / 4, 10) : 10;
    return start_thread();
}

int watchdog_observe(double timeout, double tick, bool (*at_tick)(void)) {
    dog.timeout = timeout;
    dog.tick = tick;
    dog.flush_period = 10;
    dog.at_tick = at_tick;
    return start_thread();
}
