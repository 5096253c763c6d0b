/* What a bundle holds to show its finding again: the list of calls, repro.c and run.sh. */
#ifndef MINISCF_REPRODUCER_H
#define MINISCF_REPRODUCER_H

#include "app/bundle/repro/repro.h"
#include "diag/base/pairs.h"

typedef struct {
    Repro repro;
    Phrase finding; /* its id, or "" */
    bool has_list;
    bool runs_deck;       /* the record is of a run of miniscf's own */
    bool is_proved;       /* the record is of these very calls, on the same data */
    bool lacks_matrices;  /* the list's saved ones stay behind */
    char *calls_at_fault; /* or NULL */
    int64_t ranks;
    Numbers placement; /* the ranks on each node */
    int64_t threads, launches;
    Pairs settings; /* that may leave the site */
    bool lacks_preload, lacks_settings;
} Reproducer;

/* From the record as it was written. The list and its matrices go into `folder`. */
Reproducer reproducer_make(const Record *record, const char *finding_id, bool with_inputs, const char *folder,
                           Text *error);

/* Keeps the settings that the exported record's report still has as they were. A stand-in is no setting. */
void reproducer_clear_settings(Reproducer *reproducer, const json_t *exported);

/* run_script.c. NULL if there is nothing to run; the caller frees it. */
char *reproducer_script(const Reproducer *reproducer);

void reproducer_free(Reproducer *reproducer);

#endif
