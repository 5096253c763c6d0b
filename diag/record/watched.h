#ifndef MINISCF_RECORD_WATCHED_H
#define MINISCF_RECORD_WATCHED_H

#include "diag/record/record.h"

/* A watched program only fills its logs. This completes the manifest from them: the stack, the solves, and
 * whether it finished. */
void watched_complete(Record *record);

#endif
