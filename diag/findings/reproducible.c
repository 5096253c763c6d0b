/* not-reproducible */
#include "diag/findings/rules.h"

void rule_reproducible(const Summary *summary, Findings *findings) {
    const Manifest *run = &summary->run;
    if (run->ranks_differ <= 0 && run->steps_differ <= 0)
        return;
    Finding *finding = finding_add(findings, "not-reproducible", (Numbers){});
    finding->next = "Fix the BLAS kernel and threads on every node, and turn on the MPI library's reproducible "
                    "mode or force one reduction algorithm.";
    if (run->ranks_differ > 0)
        text_add(&finding->message,
                 "In step %lld the ranks held different bits for an answer that all of them share, each within "
                 "the check's tolerance.",
                 (long long)run->ranks_differ);
    else
        text_add(&finding->message,
                 "Step %lld repeated step 1 on the same input and gave different bits, within the check's "
                 "tolerance.",
                 (long long)run->steps_differ);
}
