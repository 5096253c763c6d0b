/* Builds the record that may leave the site from a list of typed fields. What is not in the list stays behind.
 */
#ifndef MINISCF_EXPORT_H
#define MINISCF_EXPORT_H

#include "app/bundle/public.h"
#include "diag/record/record.h"

/* Learns a record's hosts, user and account. Do this for every record before any is exported. */
void export_learn(Censor *censor, const Record *record);

/* A new record, for record_free. */
Record export_record(Censor *censor, const Record *record);

#endif
