/* What a run did, in the record's terms. */
#ifndef MINISCF_OUTCOME_H
#define MINISCF_OUTCOME_H

#include "app/deck/deck.h"
#include "app/workloads/job.h"

#include <jansson.h>

/* Why a run may end early, in rising order of weight. */
enum { STOP_TIME = 1, STOP_SIGNAL, STOP_MEMORY };

/* A new reference: the words of a miniscf command. */
json_t *outcome_command(const char *name, int count, char **words);

/* A new reference: the job's results, time, early stop and failure, as members for the manifest. */
json_t *outcome_json(const Job *job, double seconds);

/* A command that launches runs tells each its launcher's template in this variable. */
#define LAUNCHER_VARIABLE "MINISCF_LAUNCHER"

/* A new reference: the working directory and that template, which shrink and bundle need, and the names that a
 * bundle must take out. */
json_t *outcome_private(void);

#endif
