#include "app/preload/steps.h"

#include "diag/probe/ledger.h"
#include "diag/probe/probe.h"
#include "diag/probe/timeline.h"
#include "diag/probe/watch_names.h"
#include "diag/probe/watchdog.h"
#include "diag/stack/stack.h"

/* Recursive, for a program whose signal handler calls MPI_Finalize. */
static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Marker marker;
static bool finished, solving;
static void (*also_at_tick)(void);
static double began, solved_at, ran_before, queued_before;

static void note_time(void) {
    probe.log->head.work_seconds = phase_clock() - began;
}

/* A program may solve only while it sets up. The steps of solves stay if it has hung.
 */
static bool solves_are_over(const RankHead *head) {
    return marker != MARK_CLOCK && !solving && head->work_seconds > 1 + 3 * solved_at &&
           head->last_progress == head->heartbeat;
}

static bool tick(void) {
    RankHead *head = &probe.log->head;
    pthread_mutex_lock(&turn);
    if (!finished) {
        note_time();
        phase_sample();
        if (solves_are_over(head)) {
            marker = MARK_CLOCK;
            head->solves.step_solves = 0;
        }
        if (marker == MARK_CLOCK)
            head->step = (int64_t)(head->work_seconds / WATCH_TICK);
    }
    pthread_mutex_unlock(&turn);
    timeline_tick();
    also_at_tick();
    return __atomic_load_n(&head->exit.state, __ATOMIC_RELAXED) != RANK_FINISHED;
}

int steps_start(double hang_timeout, void (*at_tick)(void)) {
    also_at_tick = at_tick;
    stack_read_schedule(&ran_before, &queued_before);
    began = phase_clock();
    phase_begin(WATCH_ROOT);
    phase_begin(WATCH_APPLICATION);
    return watchdog_observe(hang_timeout, WATCH_TICK, tick);
}

void steps_finish(void) {
    RankHead *head = &probe.log->head;
    pthread_mutex_lock(&turn);
    finished = true;
    phase_unwind(0);
    note_time();
    pthread_mutex_unlock(&turn);
    stack_read_schedule(&head->cpu_seconds, &head->queue_seconds);
    head->cpu_seconds -= ran_before;
    head->queue_seconds -= queued_before;
    stack_read_blas(&head->node); /* the program may have chosen its threads since */
    if (head->ledger[LEDGER_STEADY].resident == 0)
        ledger_take(LEDGER_STEADY);
    timeline_finish();
}

void steps_switch(const char *phase) {
    pthread_mutex_lock(&turn);
    if (!finished) {
        phase_end();
        phase_begin(phase ? phase : WATCH_APPLICATION);
    }
    pthread_mutex_unlock(&turn);
}

void steps_solving(void) {
    pthread_mutex_lock(&turn);
    solving = true;
    pthread_mutex_unlock(&turn);
}

void steps_solved(Marker kind, int64_t count) {
    RankHead *head = &probe.log->head;
    pthread_mutex_lock(&turn);
    solving = false;
    solved_at = phase_clock() - began;
    if (kind > marker && count >= 2) {
        marker = kind;
        if (head->ledger[LEDGER_STEADY].resident == 0)
            ledger_take(LEDGER_STEADY);
    }
    if (kind == marker && !finished)
        head->step = head->solves.step_solves = count;
    pthread_mutex_unlock(&turn);
    timeline_solved();
}
