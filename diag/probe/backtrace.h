/* Backtraces as text, and the evidence of a rank's end in its log. */
#ifndef MINISCF_BACKTRACE_H
#define MINISCF_BACKTRACE_H

#include <signal.h>

/* Loads the unwinder, which a signal handler must not do. */
void backtrace_prepare(void);

/* A line for each frame that fits: symbol+offset (file). */
void backtrace_print(void *const *frames, int count, char *text, size_t room);

/* This thread's frames, from the first that is not miniscf's. */
void backtrace_keep(bool in_handler);

/* The signal, and its description as the message. */
void backtrace_keep_signal(int number, const siginfo_t *info);

#endif
