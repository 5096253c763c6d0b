#include "diag/findings/findings.h"

Rule rule_failure, rule_death, rule_xerbla, rule_growth, rule_memory_limit, rule_slow_setup, rule_slow_rank,
    rule_mixed_nodes, rule_oversubscribed, rule_blas_kernel, rule_settings, rule_reproducible;

const char finding_warnings[] = "slow-rank mixed-nodes oversubscribed blas-kernel slow-setup setting-ignored "
                                "not-reproducible scaling-cliff";

/* In the order of the report. shrink and bundle take the first finding, so those about the surroundings come
 * last. rule_failure and rule_death give whichever finding ended the run, and rule_xerbla adds to it. */
static const FindingKind kinds[] = {
    {"wrong-result", rule_failure, SIGN_ANSWER, "reports success and gives a wrong answer",
     "A routine that reports success gives the right answer, to rounding."},
    {"not-converged"},
    {"mixed-mpi"},
    {"crash", rule_death, SIGN_DEATH, "ends the program", "Every call returns, or reports an error."},
    {"hang", nullptr, SIGN_DEATH, "does not return", "Every call returns, or reports an error."},
    {"killed"},
    {"library-error", rule_xerbla, SIGN_ERROR, "fails with an error", "A call with valid arguments succeeds."},
    {"memory-growth", rule_growth, SIGN_GROWTH, "takes ever more memory",
     "Once warmed up, repeating the same calls takes no more memory."},
    {"memory-limit", rule_memory_limit},
    {"slow-setup", rule_slow_setup, SIGN_TIME, "is slow", "Making a grid or communicator takes milliseconds."},
    {"slow-rank", rule_slow_rank},
    {"setting-ignored", rule_settings,
     .expected = "A setting takes effect, or the library says why it does not."},
    {"not-reproducible", rule_reproducible, .expected = "The same calls on the same data give the same bits."},
    {"mixed-nodes", rule_mixed_nodes, .incidental = true},
    {"oversubscribed", rule_oversubscribed, .incidental = true},
    {"blas-kernel", rule_blas_kernel, .incidental = true},
};

FindingKind finding_kind(const char *id) {
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        if (streq(kinds[i].id, id))
            return kinds[i];
    return (FindingKind){id};
}

Findings findings_of(const Summary *summary) {
    Findings findings = {};
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        if (kinds[i].rule)
            kinds[i].rule(summary, &findings);
    for (size_t i = 0, faults = 0; i < findings.count; i++) {
        Finding finding = findings.items[i];
        finding_fit_advice(summary, &finding);
        finding.warning = (finding.warning || in_word_list(finding_warnings, finding.id)) &&
                          !in_word_list(summary->run.limits.fail_on, finding.id);
        const size_t place = finding.warning ? i : faults++;
        memmove(findings.items + place + 1, findings.items + place, (i - place) * sizeof finding);
        findings.items[place] = finding;
    }
    return findings;
}
