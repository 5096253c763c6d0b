/* report.md: the text to paste into a ticket. Its reader has never heard of miniscf. Whatever came from the
 * user's side stands in indented blocks, where Markdown leaves it as text. */
#ifndef MINISCF_TICKET_H
#define MINISCF_TICKET_H

#include "app/bundle/reproducer.h"

/* All but the report, the reproducer and what is disclosed may be NULL. */
typedef struct {
    const json_t *report, *finding;
    const Reproducer *reproducer;
    const json_t *good,
        *comparison; /* the report of a run without the fault; and of the two, if they are alike */
    const char *caveat, *ompi_info;
    json_t *disclosed;    /* see Censor */
    const json_t *tuning; /* tune's record */
} Ticket;

/* The caller frees it. */
char *ticket_text(const Ticket *ticket);

/* ticket_system.c */
void ticket_add_block(Text *text, const char *lines);
void ticket_add_built(Text *text, Text *block); /* which it frees */
void ticket_add_system(const Ticket *ticket, Text *text);

#endif
