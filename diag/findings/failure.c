/* The failure on which the ranks agreed: wrong-result, library-error, not-converged, mixed-mpi. */
#include "diag/findings/findings.h"

void rule_failure(const Summary *summary, json_t *findings) {
    const json_t *manifest = summary->record->manifest, *failure = json_object_get(manifest, "failure");
    if (!failure)
        return;
    const char *id = json_text_at(failure, "id");
    const json_int_t rank = json_integer_value(json_object_get(failure, "rank"));
    const Finding finding = {id, rank >= 0 ? json_pack("[I]", rank) : NULL, json_text_at(failure, "phase"),
                             json_text_at(failure, "call"), finding_advice(summary, id)};
    if (streq(id, "wrong-result") || streq(id, "library-error"))
        finding_add(findings, finding, "In step %.0f, %s.",
                    json_object_get(failure, "step")
                        ? json_number_at(failure, "step")
                        : json_number_at(json_object_get(manifest, "result"), "steps") + 1,
                    json_text_at(failure, "message"));
    else
        finding_add(findings, finding, "%s.", json_text_at(failure, "message"));
}
