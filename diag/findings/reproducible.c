/* not-reproducible */
#include "diag/findings/findings.h"

void rule_reproducible(const Summary *summary, json_t *findings) {
    const json_t *differ = json_object_get(summary->record->manifest, "digests_differ");
    const Finding finding = {"not-reproducible",
                             .next = "Fix the BLAS kernel and threads on every node, and turn on the MPI "
                                     "library's reproducible mode or force one reduction algorithm."};
    if (json_number_at(differ, "across_ranks") > 0)
        finding_add(findings, finding,
                    "In step %.0f the ranks held different bits for an answer that all of them share, each "
                    "within the check's tolerance.",
                    json_number_at(differ, "across_ranks"));
    else if (json_number_at(differ, "across_steps") > 0)
        finding_add(findings, finding,
                    "Step %.0f repeated step 1 on the same input and gave different bits, within the check's "
                    "tolerance.",
                    json_number_at(differ, "across_steps"));
}
