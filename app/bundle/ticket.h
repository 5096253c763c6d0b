#ifndef MINISCF_TICKET_H
#define MINISCF_TICKET_H

#include "diag/record/text.h"

/* The Markdown report for a support ticket; the caller frees it. `finding`, `good` and `caveat` may be NULL. */
char *ticket_text(const json_t *report, const json_t *finding, const json_t *good, const char *caveat);

#endif
