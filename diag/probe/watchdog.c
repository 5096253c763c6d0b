#include "diag/probe/watchdog.h"

#include "diag/probe/exit.h"
#include "diag/probe/journal.h"
#include "diag/probe/peers.h"
#include "diag/probe/probe.h"
#include "diag/probe/thread.h"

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

/* Failed polls in a second of CPU time that leave no room for work between them. */
static const double LEAST_POLL_RATE = 1e5;

/* What the main thread may change is atomic. */
static struct {
    const char *_Atomic folder;
    _Atomic int ranks;
    _Atomic double timeout, tick, longest_phase;
    double started_by;
    clockid_t main_clock;
    bool (*at_tick)(void); /* set where the thread only observes */
} dog = {.longest_phase = HUGE_VAL};

typedef enum { STILL, COMPUTED, COMPLETED_CALL } Activity;

static Activity activity_in_tick(void) {
    static int64_t calls_before, polls_before;
    static double cpu_before;
    struct timespec cpu = {};
    clock_gettime(dog.main_clock, &cpu);
    const double cpu_now = (double)cpu.tv_sec + 1e-9 * (double)cpu.tv_nsec;
    const int64_t calls = __atomic_load_n(&probe.completed_calls, __ATOMIC_RELAXED);
    const bool outside = __atomic_load_n(&probe.log->head.call, __ATOMIC_RELAXED) == LOG_NONE;
    const int64_t polls = __atomic_load_n(&probe.failed_polls, __ATOMIC_RELAXED);
    const bool polling = calls == calls_before && polls > polls_before &&
                         (double)(polls - polls_before) > LEAST_POLL_RATE * (cpu_now - cpu_before);
    probe.log->head.polled_call = polling ? __atomic_load_n(&probe.polled_call, __ATOMIC_RELAXED) : LOG_NONE;
    polls_before = polls;
    Activity activity = STILL;
    if (calls != calls_before)
        activity = COMPLETED_CALL;
    else if (outside && !polling && cpu_now - cpu_before > (dog.at_tick ? 0.02 : 1e-3) * dog.tick)
        activity = COMPUTED;
    calls_before = calls;
    cpu_before = cpu_now;
    return activity;
}

/* Seconds that the main thread has spent in its innermost phase, of which `passed` are new. */
static double phase_age(double passed) {
    static int64_t boundaries_before;
    static double age;
    const int64_t boundaries = __atomic_load_n(&probe.phase_boundaries, __ATOMIC_RELAXED);
    age = boundaries == boundaries_before ? age + passed : 0;
    boundaries_before = boundaries;
    return age;
}

/* Returns the earliest time at which the job can be found hung. */
static double look_for_hang(double now, Activity activity, double age) {
    const Peers peers = dog.folder ? journal_peers(dog.folder) : (Peers){};
    const bool unseen = peers.current + 1 < dog.ranks;
    const double newest = fmax(peers.last_progress, probe.log->head.last_progress);
    double deadline = newest + dog.timeout * (unseen ? UNSEEN_FACTOR : 1) + journal_delay();
    /* A rank that is stuck in its start gets a second to say so before those that wait for it do. */
    if (!dog.folder || unseen)
        deadline = fmax(deadline, dog.started_by + (dog.folder ? 1 : 0));
    if (now < deadline)
        return fmin(deadline, now + dog.timeout);
    /* Not every launcher ends a job that has lost a rank. */
    if (peers.gone)
        exit_hang(RANK_ABANDONED, "another rank had vanished", 2 * dog.tick + 0.1);
    char message[200];
    if (!dog.folder)
        snprintf(message, sizeof message, "the start of MPI was not over after %.3g s", now - newest);
    else if (activity != STILL && age > dog.longest_phase)
        snprintf(message, sizeof message,
                 "one phase had run for %.3g s, and the case's size explains %.3g s at most", age,
                 (double)dog.longest_phase);
    else
        snprintf(message, sizeof message, "no rank%s completed an MPI call or computed for %.3g s",
                 unseen ? " whose journal was in sight" : "", now - newest);
    exit_hang(activity == COMPLETED_CALL ? RANK_LOOPING : RANK_HUNG, message, 2 * dog.tick + 0.1);
}

static void *keep_watch(void *) {
    sigset_t alarm_only; /* which ends a report that takes too long */
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    if (!dog.at_tick)
        pthread_sigmask(SIG_UNBLOCK, &alarm_only, nullptr);
    probe.log->head.last_progress = journal_time();
    for (double next_look = 0;;) {
        const double before = journal_time(), tick = dog.tick;
        usleep((useconds_t)(1e6 * tick));
        RankHead *head = &probe.log->head; /* which moves into the journal */
        const double now = head->heartbeat = journal_time(), timeout = dog.timeout;
        /* A long gap means that the job was suspended, which is no hang. */
        const bool suspended = now - before > 2 * tick + timeout / 2;
        const double age = phase_age(suspended ? 0 : now - before);
        const Activity activity = activity_in_tick();
        if (suspended || (age == 0 && !dog.at_tick) || (activity != STILL && age <= dog.longest_phase))
            head->last_progress = now;
        if (dog.at_tick) {
            if (!dog.at_tick())
                return nullptr;
            continue;
        }
        if (head->exit.stop_signal && head->exit.stop_signal != SIGUSR1 &&
            now - head->exit.stop_time > STOP_GRACE)
            _exit(3);
        const bool watching =
            timeout > 0 && (head->exit.state == RANK_RUNNING || head->exit.state == RANK_FINISHED);
        if (watching && now - head->last_progress >= timeout && now >= next_look)
            next_look = look_for_hang(now, activity, age);
    }
}

int watchdog_start(double timeout, double start_seconds) {
    dog.started_by = journal_time() + start_seconds;
    watchdog_set_timeout(timeout);
    const int error = pthread_getcpuclockid(pthread_self(), &dog.main_clock);
    return error ? error : thread_start(keep_watch);
}

void watchdog_follow(const char *folder, int ranks) {
    dog.ranks = ranks;
    dog.folder = folder;
}

void watchdog_set_timeout(double timeout) {
    probe.log->head.last_progress = journal_time();
    dog.timeout = timeout;
    dog.tick = timeout > 0 ? fmin(fmax(timeout / 10, 0.01), 1) : 1;
}

void watchdog_limit_phases(double seconds) {
    dog.longest_phase = seconds;
}

int watchdog_observe(double timeout, double tick, bool (*at_tick)(void)) {
    dog.timeout = timeout;
    dog.tick = tick;
    dog.at_tick = at_tick;
    dog.main_clock = CLOCK_PROCESS_CPUTIME_ID; /* any of a program's threads may be the one that works */
    return thread_start(keep_watch);
}
