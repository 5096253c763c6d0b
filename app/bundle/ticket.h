/* report.md: the text to paste into a ticket. */
#ifndef MINISCF_TICKET_H
#define MINISCF_TICKET_H

#include "diag/base/json.h"

/* All but the report and what is disclosed may be NULL. */
typedef struct {
    const json_t *report, *finding;
    const json_t *good; /* the report of a run without the fault */
    const char *caveat, *ompi_info;
    json_t *disclosed; /* see Censor */
} Ticket;

/* The caller frees it. */
char *ticket_text(const Ticket *ticket);

#endif
