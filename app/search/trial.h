/* The launches of a search for a smaller case. Each tries one candidate, and keeps it if it shows the fault. */
#ifndef MINISCF_TRIAL_H
#define MINISCF_TRIAL_H

#include "app/deck/symptom.h"
#include "diag/base/index.h"
#include "diag/base/pairs.h"
#include "diag/record/record.h"

typedef struct {
    Pairs keys, settings;
    int64_t ranks, nodes;
    char *calls;  /* the text of its list, or NULL for one of miniscf's own workloads */
    Phrase about; /* its list in a few words */
} Candidate;

Candidate candidate_copy(const Candidate *candidate);
void candidate_free(Candidate *candidate);

/* The caller frees it. */
char *candidate_text(const Candidate *candidate);

/* The run that showed the fault last. */
typedef struct {
    char *folder; /* NULL until there is one */
    Symptom symptom;
    int64_t n, steps;
    double seconds; /* of its launch */
} Showing;

typedef struct {
    const char *launcher, *folder; /* the latter for the trials' records */
    double deadline;               /* on phase_clock */
    FILE *progress;                /* gets a line for each trial, unless it is NULL */
    bool keeps_settings;           /* they are known to be needed */
    Symptom wanted;
    Pairs settings; /* the original's: those that a candidate lacks are taken out of its environment */
    Candidate best;
    Showing showing;
    int64_t tries;            /* for each candidate: more than one if the fault does not show every time */
    int64_t trials, recorded; /* and those of them that left a record */
    Index tried;
    Index passing; /* the texts of the candidates that ended well */
} Search;

/* Makes the record's own case the best. `finding` is of its `report`, or NULL. */
void search_start(Search *search, const Record *record, const json_t *report, const json_t *finding);

/* That of the sweep or check which made the record, or one that keeps its ranks on a node. */
const char *search_usual_launcher(const Record *record, const json_t *report);

bool search_is_over(const Search *search);

/* Takes the candidate over. One that has been tried before does not count. `change` says how it differs from
 * the best, and may be NULL. */
bool search_try(Search *search, Candidate candidate, const char *change);

/* The same for a candidate that is only to be looked at: it does not become the best. Returns its record's
 * folder, which the caller frees, if it shows the fault. */
char *search_look_at(Search *search, Candidate candidate, const char *change);

/* One launch, of which nothing is kept. Returns a new reference to its report, or NULL. */
json_t *search_measure(Search *search, const Candidate *candidate, bool *shows);

/* Runs the best again, and returns whether it shows the fault. */
bool search_repeat(Search *search);

/* Leaves out each setting in turn. */
void search_fewer_settings(Search *search);

void search_free(Search *search);

#endif
