/* The files of --save. Each is written as a draft, so that a kill never leaves half of one. A failure goes into
 * the log. */
#ifndef MINISCF_DRAFT_H
#define MINISCF_DRAFT_H

#include <stdio.h>

/* Rank 0 alone writes. Elsewhere this gives NULL, and the others do nothing. */
FILE *draft_open(const char *name);

/* Whether the draft is whole. */
bool draft_close(FILE *file, const char *name);

/* Gives the draft its name, or removes it. */
void draft_settle(const char *name, bool keep);

#endif
