#include "diag/findings/findings.h"

/* In the order of the report. shrink and bundle take the first finding, so those about the surroundings come
 * last. rule_failure and rule_death give whichever finding ended the run, and rule_xerbla adds to it. */
static const FindingKind kinds[] = {
    {"wrong-result", rule_failure,
     .expected = "A routine that reports success returns an answer that is right to rounding."},
    {"not-converged"},
    {"mixed-mpi", .dies = true},
    {"crash", rule_death, .dies = true},
    {"hang", .dies = true, .expected = "Every call returns, or reports an error."},
    {"killed"},
    {"library-error", rule_xerbla, .dies = true},
    {"memory-growth", rule_growth,
     .expected = "Once warmed up, repeating the same calls takes no more memory."},
    {"memory-limit", rule_memory_limit},
    {"slow-setup", rule_slow_setup, .warning = true,
     .expected = "Making a grid or communicator takes milliseconds."},
    {"slow-rank", rule_slow_rank, .warning = true},
    {"setting-ignored", rule_settings, .warning = true,
     .expected = "A setting takes effect, or the library says why it does not."},
    {"not-reproducible", rule_reproducible, .warning = true,
     .expected = "The same calls on the same data give the same bits."},
    {"mixed-nodes", rule_mixed_nodes, .warning = true},
    {"oversubscribed", rule_oversubscribed, .warning = true},
    {"blas-kernel", rule_blas_kernel, .warning = true},
    {"scaling-cliff", .warning = true},
};

FindingKind finding_kind(const char *id) {
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        if (streq(kinds[i].id, id))
            return kinds[i];
    return (FindingKind){id};
}

void findings_grade(json_t *findings, const char *fail_on) {
    size_t faults = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        const char *id = json_text_at(finding, "id");
        if (fail_on ? finding_kind(id).warning && !in_word_list(fail_on, id)
                    : streq(json_text_at(finding, "severity"), "warning")) {
            json_object_set_new(finding, "severity", json_string("warning"));
            continue;
        }
        json_array_insert(findings, faults++, finding);
        json_array_remove(findings, i + 1);
    }
}

bool findings_have_fault(const json_t *findings) {
    return streq(json_text_at(json_array_get(findings, 0), "severity"), "fault");
}

json_t *findings_of(const Summary *summary) {
    json_t *findings = json_array(), *finding;
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        if (kinds[i].rule)
            kinds[i].rule(summary, findings);
    JSON_EACH (findings, finding) {
        json_object_set_new(finding, "hosts", finding_hosts(summary, json_object_get(finding, "ranks")));
    }
    findings_grade(findings, json_text_at(json_object_get(summary->record->manifest, "deck"), "fail_on"));
    return findings;
}
