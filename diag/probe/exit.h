/* Keeps the evidence when a rank crashes, exits, hangs or is asked to stop. Nothing here calls MPI. */
#ifndef MINISCF_EXIT_H
#define MINISCF_EXIT_H

/* From now on SIGUSR1, SIGTERM and SIGINT only set the log's stop_signal. Call it before MPI_Init. */
void exit_catch_stop_signals(void);

/* From now on a crash, a call of exit and phase_fatal leave their cause and a backtrace in the log, and end
 * with status 1. Call it after MPI_Init, which installs handlers of its own. `folder` is the record's, whose
 * report the first rank to fail prints; it must stay valid. */
void exit_catch_failures(const char *folder);

/* The report is out: whatever ends this rank from now on, it exits with `status`. */
void exit_finish(int status);

/* A hang may come before this rank has a journal. `open_journal` is then called, on the watchdog's thread and
 * with the main one stopped. */
void exit_on_early_hang(void (*open_journal)(void));

/* For the watchdog's thread. Takes the main thread's backtrace, lets `patience` seconds pass for the other
 * ranks to do the same, and ends the rank in `state`. */
[[noreturn]] void exit_hang(int state, const char *message, double patience);

/* Prints the record's report, unless another rank does so, and returns once it is out. */
void exit_print_report(void);

#endif
