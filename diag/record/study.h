/* A study is a set of points, each launched some number of times: a sweep, or a single run as one point. In
 * memory and on disk it is JSON (docs/record.md): {"title", "axes", "points": [{"label", "at", "ranks", "deck",
 * "launches"}]}. */
#ifndef MINISCF_STUDY_H
#define MINISCF_STUDY_H

#include "diag/record/record.h"

#define SWEEP_MANIFEST "sweep.json"
#define SWEEP_LAUNCHES "launches.jsonl"
#define SWEEP_SUMMARY "summary.json"
#define TUNE_MANIFEST "tune.json"
#define NIGHT_VERDICT "verdict"
#define HISTORY_NIGHTS "nights"

/* A new reference: a sweep with the launches that have ended so far. */
json_t *study_read_sweep(const char *folder, Text *error);

/* A new reference: what a study keeps of a run's report. */
json_t *study_launch(const json_t *report);

/* The sum of a collective's own times, which leave out the checking of its contents; 0 for other workloads. */
double study_table_seconds(const json_t *report);

/* The numbers that a point's completed launches have for one quantity. */
typedef struct {
    double *values; /* ascending; free it */
    size_t count;
} Sample;

/* `key` of each launch or, with a phase, of that phase. */
Sample study_sample(const json_t *point, const char *phase, const char *key);
double study_median(const json_t *point, const char *phase, const char *key);

/* The first launch that completed its work, or NULL. */
const json_t *study_example(const json_t *point);
bool study_completed(const json_t *launch);

/* Whether a launch left no journal, and so says nothing about the stack. A point keeps these apart, under
 * "lost". */
bool study_lost(const json_t *launch);

/* Whether a phase of this launch holds no other. */
bool study_is_leaf(const json_t *launch, const char *phase);

/* Whether two points differ in no coordinate but `axis`. */
bool study_alike_but(const json_t *a, const json_t *b, const char *axis);

#endif
