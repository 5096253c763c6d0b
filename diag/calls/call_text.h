/* The text form of one call (docs/calls.md). */
#ifndef MINISCF_CALL_TEXT_H
#define MINISCF_CALL_TEXT_H

#include "diag/calls/call.h"

/* It stands behind a routine whose arguments could not be read, or were too long for the log. */
#define CALL_UNKNOWN_ARGUMENTS "arguments=unknown"

/* What a wildcard matched. */
typedef struct {
    bool known;
    int64_t source, tag;
} Match;

/* That of a blocking call, which has its own status. */
Match call_match(const Call *call);

void call_text(const Call *call, Match match, Text *text);

/* The first count or displacement that is negative, as "displs[3]=-5"; false if there is none. */
bool call_find_negative(const Call *call, Text *text);

#endif
