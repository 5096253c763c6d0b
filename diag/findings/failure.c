/* The failure on which the ranks agreed: wrong-result, library-error, not-converged, mixed-mpi. */
#include "diag/findings/rules.h"

void rule_failure(const Summary *summary, Findings *findings) {
    const AgreedFailure *failure = &summary->run.failure;
    if (!failure->id[0])
        return;
    Finding *finding = finding_add(findings, failure->id, (Numbers){});
    if (failure->rank >= 0)
        numbers_add(&finding->ranks, failure->rank);
    finding_locate(finding, failure->phase, failure->call);
    finding->next = finding_advice(summary, failure->id);
    if (in_word_list("wrong-result library-error", failure->id))
        text_add(&finding->message, "In step %lld, ", (long long)failure->step);
    text_add(&finding->message, "%s.", failure->message);
}
