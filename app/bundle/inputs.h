#ifndef MINISCF_INPUTS_H
#define MINISCF_INPUTS_H

#include "diag/record/record.h"

/* Copies what belongs to the user (input files; a watched program's name, arguments and saved matrices) into
 * `folder` or, if that is NULL, takes it out of the record, with the numbers that would give it away. Returns
 * whether an input file was left out. */
bool inputs_settle(Record *record, const char *folder, Text *error);

#endif
