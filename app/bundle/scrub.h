/* Takes names out of records before they leave the site. One scrubber gives a name the same stand-in
 * everywhere. */
#ifndef MINISCF_SCRUB_H
#define MINISCF_SCRUB_H

#include "diag/record/record.h"

#include <regex.h>

typedef struct {
    json_t *names;       /* known words, to their stand-ins */
    json_t *found;       /* folders and addresses met so far, to theirs */
    json_t *counts;      /* of the stand-ins of each kind */
    regex_t patterns[2]; /* addresses; host names with a domain */
    bool keep_hosts;
} Scrubber;

/* Starts with this process's user, group, accounts, host and secrets. */
void scrub_start(Scrubber *scrubber, bool keep_hosts);
void scrub_end(Scrubber *scrubber);

/* Learns a record's hosts, owner and input files. Do this for every record before any is scrubbed. */
void scrub_learn(Scrubber *scrubber, const Record *record);

/* The caller frees the result. */
char *scrub_text(Scrubber *scrubber, const char *text);
void scrub_record(Scrubber *scrubber, Record *record);

#endif
