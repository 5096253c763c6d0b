/* The report of a run. It is built once, as JSON (docs/report.md), and every other format is drawn from that.
 */
#ifndef MINISCF_REPORT_H
#define MINISCF_REPORT_H

#include "diag/record/record.h"

/* A new reference. */
json_t *report_build(const Record *record);

/* A new reference: the ledger of these ranks together, at each point at which it was taken. */
json_t *report_footprint(const Rank *const *ranks, int64_t count);

/* New references: the steady footprint of these ranks by owner, largest first; and the samples of the rank
 * whose resident size rose most. */
json_t *report_owners(const Rank *const *ranks, int64_t count);
json_t *report_trend(const Record *record);

/* Adds what is particular to a watched program. */
void report_add_watch(const Record *record, json_t *report);

/* 1 for a fault, 3 for a run that stopped early or still runs, else 0. */
int report_exit_status(const json_t *report);

void report_print_json(const json_t *report, FILE *out);

/* One screen, verdict first; `full` adds the details. */
void report_print_text(const json_t *report, bool full, FILE *out);

/* The same as a string, which the caller frees. */
char *report_text(const json_t *report, bool full);

/* Parts of the text report, whose labels stand in the margin. */
enum { MARGIN = 9 };
void report_print_findings(const json_t *findings, FILE *out);
void report_print_stack_changes(const json_t *changes, FILE *out);
void report_print_notes(const json_t *report, FILE *out);
void report_print_memory(const json_t *report, FILE *out);
void report_print_watch(const json_t *report, FILE *out);
void report_print_details(const json_t *report, FILE *out);
void report_describe_time(const json_t *report, Text *text); /* where it went; nothing if no phase has any */

/* The owners that make up the difference between two footprints; and each one's share of a rank, at the points
 * of a sweep. */
void report_print_owner_changes(const json_t *point, FILE *out);
void report_print_owner_scaling(const json_t *points, FILE *out);

/* Prints a labelled paragraph and frees `text`. Prints nothing if it is empty. */
void report_print_line(FILE *out, const char *label, Text *text);

/* Other kinds of report, and other formats. `record` is NULL unless the report is of a run. */
void report_print_study(const json_t *report, FILE *out);
void report_print_tune(const json_t *report, FILE *out);
void report_print_check(const json_t *report, FILE *out);
void report_print_check_comparison(const json_t *report, FILE *out);
void report_print_html(const json_t *report, const Record *record, FILE *out);
void report_print_run_charts(const Record *record, const json_t *report, FILE *out);
void report_print_study_charts(const json_t *report, FILE *out);
void report_print_csv(const json_t *report, FILE *out);
void report_print_junit(const json_t *report, FILE *out);
void report_print_extrap(const json_t *study, FILE *out, FILE *notes);

/* Prints text so that it stays text in HTML or XML, attributes included. */
void report_print_markup(const char *text, FILE *out);

/* A new reference: the names of a sweep's innermost phases that take the largest share at any point. */
json_t *report_heaviest_phases(const json_t *points, size_t most);

#endif
