/* Keeps the evidence when a rank crashes, exits, hangs or is asked to stop. Nothing here calls MPI. */
#ifndef MINISCF_ENDING_H
#define MINISCF_ENDING_H

#include <stdbool.h>

/* From now on SIGUSR1, SIGTERM and SIGINT only set the log's stop_signal. Call it before MPI_Init. */
void ending_catch_stop_signals(void);

/* From now on a crash, a call of exit and phase_fatal leave their cause and a backtrace in the log, and end
 * with status 1. Call it after MPI_Init, which installs handlers of its own. `folder` is the record's, whose
 * report the first rank to fail prints; it must stay valid. */
void ending_catch_failures(const char *folder);

/* The run is complete: whatever ends this rank from now on, it exits with `status`. */
void ending_finish(int status);

/* For the watchdog's thread. Takes the main thread's backtrace, lets `patience` seconds pass for the other
 * ranks to do the same, and ends the rank as hung. */
_Noreturn void ending_hang(const char *message, double patience);

/* Starts the thread that keeps the heartbeat, and ends the job after `timeout` seconds (0 for never) in which
 * no rank completed an MPI call or computed outside one. Returns 0 or an error number. */
int watchdog_start(const char *folder, int ranks, double timeout);

/* The same thread for a guest: it keeps the heartbeat and the time of the last progress, and ends nothing. It
 * calls `at_tick` every `tick` seconds, until that returns false. */
int watchdog_observe(double timeout, double tick, bool (*at_tick)(void));

/* Puts this thread's backtrace into the log, from the first frame that is not miniscf's. */
void ending_keep_backtrace(bool in_handler);

#endif
