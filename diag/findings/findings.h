/* Findings (docs/findings.md). Each rule is a pure function of a record that appends to a JSON array. */
#ifndef MINISCF_FINDINGS_H
#define MINISCF_FINDINGS_H

#include "diag/record/summary.h"

/* The choices of the key fail_on. */
#define WARNING_IDS                                                                                            \
    "slow-rank mixed-nodes oversubscribed blas-kernel slow-setup setting-ignored not-reproducible "            \
    "scaling-cliff"

/* A new reference: the findings of every rule, faults first. */
json_t *findings_of(const Summary *summary);

typedef struct {
    const char *id;
    json_t *ranks; /* those at fault, ascending; the finding takes it over. NULL for none in particular */
    const char *phase, *call; /* NULL or "" where unknown */
    const char *next;         /* the next thing to try */
} Finding;

/* Appends a finding, and returns it (a borrowed reference) so that the rule can add its numbers. */
json_t *finding_add(json_t *findings, Finding finding, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Sets each finding's severity, with the warnings in the comma-separated `fail_on` as faults, and puts the
 * faults first. With `fail_on` NULL the severities stay as they are. */
void findings_grade(json_t *findings, const char *fail_on);

bool findings_have_fault(const json_t *findings);

/* A new reference: the names of the hosts on which the listed ranks ran. */
json_t *finding_hosts(const Summary *summary, const json_t *ranks);

/* The next thing to try after a fault that came from the libraries. */
const char *finding_advice(const Summary *summary, const char *id);

/* A new reference: each of the user's settings with its state and the reason. */
json_t *findings_judge_settings(const Record *record);

/* Says why the rank is short of CPU, if it is. */
bool rank_is_crowded(const Host *host, const RankHead *head, Phrase *why);

typedef void Rule(const Summary *summary, json_t *findings);

typedef struct {
    const char *id;
    Rule *rule;           /* NULL where another's rule, or a study's, finds it */
    bool warning;         /* else it is a fault */
    bool dies;            /* a reproducer shows it by not coming to its end */
    const char *expected; /* what a ticket asks of the library; NULL for a clean run and no more */
} FindingKind;

/* An id that is not listed is a plain fault. */
FindingKind finding_kind(const char *id);

Rule rule_failure, rule_death, rule_xerbla, rule_growth, rule_memory_limit, rule_slow_setup, rule_slow_rank,
    rule_mixed_nodes, rule_oversubscribed, rule_blas_kernel, rule_settings, rule_reproducible;

#endif
