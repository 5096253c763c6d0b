/* A search among a stack's settings: for one that cures a fault, or for the fastest or leanest. */
#ifndef MINISCF_TUNE_H
#define MINISCF_TUNE_H

#include "app/search/remedies.h"
#include "app/search/trial.h"
#include "diag/record/study.h"

typedef enum { GOAL_CURE, GOAL_TIME, GOAL_MEMORY } Goal;

/* A change to the case, and what it was seen to do. */
typedef struct {
    Phrase kind;
    Pairs settings, keys;
    enum { UNTRIED, WORKS, SHOWS_FAULT, UNAVAILABLE, FAILS, CHANGES_ANSWER, SUPERFLUOUS } state;
    Sample seconds, bytes; /* of the launches that completed */
    bool is_finalist, wins;
} Variant;

typedef struct {
    Search search;
    Goal goal;
    Variant *variants; /* the first changes nothing */
    size_t count, room;
    json_t *result; /* of the case as it is, once it has completed */
} Tuning;

/* variants.c. Failure is bad input. */
int variants_list(Tuning *tuning, const json_t *report);
Variant *variant_add(Tuning *tuning, const char *kind);
bool variant_includes(const Variant *variant, const Variant *other); /* all of its settings */
char *variant_text(const Variant *variant);                          /* the caller frees it */

/* tune.c. The search must have its launcher, folder and deadline. */
int tune_prepare(Tuning *tuning, const Record *record, const json_t *report, const json_t *finding);
void tune_run(Tuning *tuning);
double variant_figure(const Variant *variant, Goal goal);
void tune_free(Tuning *tuning);

/* outcome.c: a new reference, for tune.json. */
json_t *tune_outcome(const Tuning *tuning, const json_t *report);

#endif
