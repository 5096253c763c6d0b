/* From a run's record or report back to what would run it again. */
#ifndef MINISCF_CASE_WORDS_H
#define MINISCF_CASE_WORDS_H

#include "diag/base/pairs.h"
#include "diag/record/record.h"

/* The keys that the user set, with their values. */
Pairs case_keys(const json_t *report);

/* The dominant solve of a watched program takes only the ranks of its grid. */
int64_t case_ranks(const json_t *report);

/* How many ranks each node had. */
Numbers case_placement(const Record *record);

/* The tuning settings and preloads, as variables and their values. Withheld ones are left out. */
Pairs case_settings(const json_t *report);

/* A path of the run's deck, as seen from anywhere. The caller frees it. */
char *case_input_path(const json_t *manifest, const char *path);

/* The keys of a replay of the list in this file, with the limits among the `given` keys. */
Pairs case_replay_keys(const Pairs *given, const char *file);

/* A deck file with these keys; the caller frees it. */
char *case_deck(const Pairs *given);

/* The finding with this id, or NULL. Without an id, it is the one that the case was shrunk for, or the first
 * that is not incidental. Borrowed. */
const json_t *case_finding(const json_t *report, const char *id);

/* A remark in brackets that names the findings but `chosen`, or nothing. */
Phrase case_other_findings(const json_t *report, const json_t *chosen);

/* Appends a word so that a shell takes it as text. */
void case_add_quoted(Text *text, const char *word);

#endif
