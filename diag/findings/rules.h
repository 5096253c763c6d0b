/* The rules. Each is a pure function of a record, and has a row in findings.c. */
#ifndef MINISCF_RULES_H
#define MINISCF_RULES_H

#include "diag/findings/finding.h"
#include "diag/record/summary.h"

typedef void Rule(const Summary *summary, Findings *findings);

/* The next thing to try after a fault that came from the libraries. */
const char *finding_advice(const Summary *summary, const char *id);

/* Once a finding has its call: a replay that would lack that call is not advised. */
void finding_fit_advice(const Summary *summary, Finding *finding);

/* Says why the rank is short of CPU, if it is. */
bool rank_is_crowded(const Host *host, const RankHead *head, Phrase *why);

/* `next` is NULL unless the setting is ignored. */
typedef struct {
    const char *state;
    Phrase reason;
    const char *next;
} SettingVerdict;
SettingVerdict setting_judge(const Manifest *run, const Setting *setting);

#endif
