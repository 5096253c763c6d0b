/* The active tests. They come after the workload, which they would otherwise disturb. JSON results are new
 * references. */
#ifndef MINISCF_SURVEY_H
#define MINISCF_SURVEY_H

#include "diag/base/json.h"
#include "diag/probe/phase.h"
#include "diag/stack/stack.h"

#include <mpi.h>

/* Collective. Completes every rank's `place`, and on rank 0 returns the settings, fingerprint and transport. */
json_t *survey_run(NodeInfo *node);

/* Ends the job unless `code` is MPI_SUCCESS. */
static inline void survey_must(int code) {
    if (code != MPI_SUCCESS)
        phase_fatal("library-error", "MPI returned error %d during the survey", code);
}

/* The tuning settings that the user made, by name, each with "asked", "source" and, where the library tells,
 * "read" or "known": false. Costs 0.2 s where MPI_T is needed, so one rank calls it. */
json_t *survey_settings(const NodeInfo *node);

#endif
