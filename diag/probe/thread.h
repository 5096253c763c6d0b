#ifndef MINISCF_THREAD_H
#define MINISCF_THREAD_H

/* Starts a detached thread with a modest stack, which takes no signal: those belong to the program's own
 * threads. Returns 0 or an error number. */
int thread_start(void *(*work)(void *));

#endif
