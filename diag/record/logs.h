/* The ranks' logs, from a record's files of any format into its bytes. */
#ifndef MINISCF_LOGS_H
#define MINISCF_LOGS_H

#include "diag/record/record.h"

/* Adds the logs in one file of the folder. */
bool logs_read_file(Record *record, const char *name, Text *error);

/* Adds those of every node, and the packed ones last. */
void logs_read_journals(Record *record);

/* Fills record->ranks from record->bytes, passing over logs that are damaged or belong to another run. A later
 * log of a rank takes the place of an earlier one. */
void logs_index(Record *record);

#endif
