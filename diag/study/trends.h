/* What a history's earlier nights add to the newest. `summaries` has one case's summary for each night, or
 * null. */
#ifndef MINISCF_TRENDS_H
#define MINISCF_TRENDS_H

#include "diag/record/study.h"

typedef struct {
    const char *folder;
    json_t *nights; /* names, oldest first */
    size_t baseline;
    json_t *report;
    bool accepted; /* else the newest night stands in for the baseline */
} History;

static inline const char *night_name(const History *history, size_t night) {
    return json_string_value(json_array_get(history->nights, night));
}

/* Adds the case's series to the report, and any drift to `findings`. */
void trends_add(const History *history, const json_t *summaries, const char *name, json_t *findings);

/* Adds to a regression its first bad night, and what changed then. */
void trends_date_finding(const History *history, const json_t *summaries, json_t *finding);

#endif
