/* The reports of a sweep, a comparison and a nightly history, as JSON (docs/report.md). Each has a "kind", a
 * "status", a "verdict" and "findings". All return new references, or NULL with the reason in `error`. */
#ifndef MINISCF_STUDIES_H
#define MINISCF_STUDIES_H

#include "diag/record/study.h"

/* A sweep, or a run as a study of one point. */
json_t *study_read(const char *folder, Text *error);

json_t *sweep_report(const json_t *study);

/* The medians that a history keeps of a sweep. */
json_t *sweep_summary(const json_t *study);

json_t *compare_report(const json_t *base, const json_t *new, Text *error);

/* The members that differ between two flat objects, as [{"name", "base", "new"}]. */
json_t *compare_members(const json_t *base, const json_t *new);

/* Of the newest night or, with `last_night`, as if that were the newest. */
json_t *history_report(const char *folder, const char *last_night, Text *error);

/* Grades the findings, and sets status and verdict: a fault decides; else `status` and `verdict` stand. */
void study_conclude(json_t *report, const char *fail_on, const char *status, const char *verdict);

#endif
