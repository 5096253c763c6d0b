/* A search for the faults of a stack (docs/check.md), and what its files share. */
#ifndef MINISCF_CHECK_H
#define MINISCF_CHECK_H

#include "app/search/check/areas.h"
#include "app/search/check/known.h"
#include "app/search/remedies.h"
#include "app/search/trial.h"

typedef struct {
    const char *name;
    int64_t tried, passed;
    int64_t skipped; /* as likely to meet a fault that has been found, or as refused by the library */
} Tally;

/* An area's cases on one count of ranks. */
typedef struct {
    const Area *area;
    Tally *tally;
    int64_t ranks, next;
    double seconds;
} Lane;

typedef struct {
    Phrase key; /* tells it from other faults, in any check */
    Symptom symptom;
    Phrase routine, area;
    int64_t ranks, index; /* of the case that met it first; the index is negative for a known fault's */
    Pairs settings;       /* that were forced */
    Index also;           /* other routines or operations that meet it */
    int64_t hits;
    const Known *known;
    Phrase record; /* its folder's name */
    bool is_shrunk;
} Fault;

enum { CHECK_LANES = 5 * AREAS_MOST, TALLY_KNOWN = AREAS_MOST, TALLY_SCF, TALLIES };

typedef struct {
    const char *folder, *launcher;
    int64_t seed, most_ranks;
    double budget;
    bool no_known;

    char *scratch;
    double started, patience; /* seconds: on phase_clock, and for a hang */
    json_t *reference;        /* the report of the SCF, which tells of the stack */
    Area areas[AREAS_MOST];
    int area_count;
    Tally tallies[TALLIES];
    Lane lanes[CHECK_LANES];
    int lane_count;
    KnownFaults known;
    Remedies remedies;
    Fault *faults;
    size_t fault_count, fault_room;
    Index failing_operations; /* "OP TYPE" */
    Index troubles;           /* kinds of case that have failed */
    Numbers trouble_costs;
    Index unconfirmed; /* routines that failed once, and not again */
    int64_t launches;
    bool finished;
} Check;

/* The check must have its first six members. Returns 0, or 1 for bad input. */
int check_run(Check *check);
void check_free(Check *check);

/* check.c */

/* attempt.c */
double check_time_left(const Check *check);

typedef struct {
    json_t *report; /* NULL if the launch left no record */
    char *folder;
    const json_t *fault; /* its first, or NULL */
} Attempt;
Attempt attempt_run(Check *check, const Candidate *candidate, double seconds, bool hurries);
void attempt_free(Attempt *attempt); /* its record too, unless that has been moved */

/* faults.c */
typedef struct {
    const char *area, *routine, *op, *type;
    int64_t index;
    const Known *known;
} Origin;
Phrase fault_key(const Symptom *symptom, const char *routine, const char *op, const Pairs *settings);
Fault *fault_find(Check *check, const char *key);
bool fault_count_again(Check *check, const Symptom *symptom, const Origin *origin, const Pairs *settings);
void fault_add(Check *check, const Attempt *attempt, const Candidate *candidate, const Origin *origin);
bool fault_confirm(Check *check, const Symptom *symptom, const Candidate *candidate, const Origin *origin);
double faults_shrinking_seconds(const Check *check);
void faults_shrink(Check *check);

/* batch.c: one launch of the lane's next cases. */
void lane_advance(Check *check, Lane *lane, double seconds);

/* outcome.c: writes the check's record. */
bool check_save(const Check *check, Text *error);

#endif
