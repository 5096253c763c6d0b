/* The stand-alone reproducer of a run's finding. `finding` may be NULL. The caller frees the results. */
#ifndef MINISCF_REPRO_H
#define MINISCF_REPRO_H

#include "diag/base/json.h"

/* repro.c. Input files that are not in the bundle must be empty in the report's deck; a generated case of the
 * same size then takes their place. */
char *repro_source(const json_t *report, const json_t *finding);

/* The script that builds and runs it with the recorded settings. */
char *repro_script(const json_t *report);

/* Whether the reproducer can judge this finding by itself. If not, it runs the case and its checks. */
bool repro_can_judge(const json_t *report, const json_t *finding);

#endif
