/* The record of a check, which is its report too, and the comparison of two. Results are new references, or
 * NULL with the reason in `error`. */
#ifndef MINISCF_CHECKS_H
#define MINISCF_CHECKS_H

#include "diag/record/record.h"

#define CHECK_MANIFEST "check.json"

/* The SCF of a check, and its energy in hartree (docs/model.md). */
#define CHECK_GEOMETRY "water-8.xyz"
#define CHECK_ENERGY (-46.469245161)
bool check_energy_is_wrong(const json_t *report);

json_t *check_read(const char *folder, Text *error);

/* Its findings are the faults that came. */
json_t *check_compare(const json_t *base, const json_t *new);

#endif
