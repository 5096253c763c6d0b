/* The migration of a log of format 1. */
#ifndef MINISCF_FORMAT1_H
#define MINISCF_FORMAT1_H

#include "diag/probe/log.h"

/* Returns the length of the log at `bytes`, or 0 if no sound one of format 1 is there. Some of its fields meant
 * one thing in a run, and another under watch. */
size_t format1_migrate(const char *bytes, size_t room, bool watched, RankLog *log);

#endif
