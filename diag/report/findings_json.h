/* Findings as reports, and the files of studies, hold them. */
#ifndef MINISCF_FINDINGS_JSON_H
#define MINISCF_FINDINGS_JSON_H

#include "diag/base/json.h"
#include "diag/findings/finding.h"

/* A new reference. */
json_t *finding_json(const Finding *finding);

/* Appends a finding of a study, and returns it (a borrowed reference) so that the rule can add its numbers. */
typedef struct {
    const char *id, *phase, *call, *next;
} StudyFinding;
json_t *study_finding_add(json_t *findings, StudyFinding finding, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Of a list that has its faults first. */
bool findings_have_fault(const json_t *findings);

#endif
