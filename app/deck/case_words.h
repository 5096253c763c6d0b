/* From a run's report back to what would run it again. JSON results are new references. */
#ifndef MINISCF_CASE_WORDS_H
#define MINISCF_CASE_WORDS_H

#include "diag/base/json.h"

/* The keys that the user set, with their values as text. */
json_t *case_keys(const json_t *report);

/* The replay of a watched program takes only the ranks of its solver's grid. */
int64_t case_ranks(const json_t *report);

/* The tuning settings and preloads, as variables and their values. Withheld ones are left out. */
json_t *case_settings(const json_t *report);

/* A deck file with these keys; the caller frees it. */
char *case_deck(const json_t *keys_given);

/* The finding with this id, or the first if `id` is NULL; NULL if there is none. Borrowed. */
const json_t *case_finding(const json_t *report, const char *id);

/* A remark in brackets that names the findings but `chosen`, or nothing. */
Phrase case_other_findings(const json_t *report, const json_t *chosen);

/* Appends a word so that a shell takes it as text. */
void case_add_quoted(Text *text, const char *word);

#endif
