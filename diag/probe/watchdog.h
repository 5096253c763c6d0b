/* A thread that keeps the log's heartbeat and looks for a hang. It never calls MPI, so the library runs at the
 * thread level that the real application would get. Ranks learn of each other's progress through the journals.
 */
#ifndef MINISCF_WATCHDOG_H
#define MINISCF_WATCHDOG_H

/* Starts the thread, before MPI_Init. It ends the job after `timeout` seconds (0 for never) in which no rank
 * completed an MPI call or computed outside one. Ranks that have no journal yet get `start_seconds` at least.
 * Returns 0 or an error number. */
int watchdog_start(double timeout, double start_seconds);

/* The journals of the job's ranks will be in this folder. */
void watchdog_follow(const char *folder, int ranks);

void watchdog_set_timeout(double timeout);

/* Work in a phase that has lasted longer than this no longer counts as progress. HUGE_VAL for no limit. */
void watchdog_limit_phases(double seconds);

/* The same thread for a guest: it keeps the heartbeat and the time of the last progress, and ends nothing. It
 * calls `at_tick` every `tick` seconds, until that returns false. */
int watchdog_observe(double timeout, double tick, bool (*at_tick)(void));

#endif
