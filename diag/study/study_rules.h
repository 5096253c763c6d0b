/* The rules that judge points of a study. They append to `findings`, an array of the study's report. */
#ifndef MINISCF_STUDY_RULES_H
#define MINISCF_STUDY_RULES_H

#include "diag/record/study.h"
#include "diag/report/findings_json.h"

/* The least change that counts, as a share of the old value. */
#define LEAST_TIME_EFFECT 0.05

/* The chance of a false time-regression that a whole comparison accepts. */
#define TIME_ALPHA 0.02

/* The findings of a point's own launches, each id once, but for warnings that `base` (which may be NULL) has
 * too. */
void rule_launches(const json_t *base, const json_t *point, json_t *findings);

/* Between a point and the next with more ranks, whose time should ideally be `ideal` times as long. */
void rule_cliff(const json_t *fewer, const json_t *more, double ideal, json_t *findings);

typedef enum {
    TIME_SAME,
    TIME_FASTER,
    TIME_SLOWER_MACHINE,
    TIME_OPEN,
    TIME_UNKNOWN,
    TIME_REGRESSION
} TimeVerdict;

/* `alpha` is this point's share of TIME_ALPHA. */
TimeVerdict rule_time(const json_t *base, const json_t *point, double alpha, json_t *findings);
void rule_memory(const json_t *base, const json_t *point, json_t *findings);
void rule_result(const json_t *base, const json_t *point, json_t *findings);

/* The name of the number in which two runs' results differ by more than rounding, or NULL. */
const char *result_that_differs(const json_t *expected, const json_t *result);

/* ranking.c. Rivals do the same work on the same ranks. */
bool study_rivals(const json_t *a, const json_t *b);
const char *study_first_fault(const json_t *point); /* its id, or "" */
json_t *study_times_by_size(const json_t *point);   /* a new reference: a collective's median microseconds */
json_t *study_rankings(const json_t *study);        /* a new reference */

/* Whether a peak is higher by more than runs of one stack differ. */
bool memory_rose(double before, double after);

/* The rank test on one quantity of two points. */
double study_p_higher(const json_t *base, const json_t *point, const char *phase, const char *key);

#endif
