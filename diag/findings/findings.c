#include "diag/findings/findings.h"

/* In the order of the report. shrink and bundle take the first finding, so those about the surroundings come
 * last. rule_xerbla adds to what the two before it found. */
static Rule *const rules[] = {rule_failure,      rule_death,       rule_xerbla,         rule_growth,
                              rule_memory_limit, rule_slow_setup,  rule_slow_rank,      rule_settings,
                              rule_reproducible, rule_mixed_nodes, rule_oversubscribed, rule_blas_kernel};

static json_t *text_or_null(const char *text) {
    return text && text[0] ? text_json(text) : json_null();
}

json_t *finding_add(json_t *findings, Finding finding, const char *format, ...) {
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&message, format, arguments);
    va_end(arguments);
    json_t *object = json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o}", "id", text_json(finding.id), "severity",
                               "fault", "message", text_json(message.data), "next", text_or_null(finding.next),
                               "ranks", finding.ranks ? finding.ranks : json_array(), "phase",
                               text_or_null(finding.phase), "call", text_or_null(finding.call));
    text_free(&message);
    json_array_append_new(findings, object);
    return object;
}

void findings_grade(json_t *findings, const char *fail_on) {
    size_t faults = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        const char *id = json_text_at(finding, "id");
        if (fail_on ? in_word_list(WARNING_IDS, id) && !in_word_list(fail_on, id)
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

json_t *finding_hosts(const Summary *summary, const json_t *ranks) {
    const size_t total = (size_t)json_number_at(summary->record->manifest, "ranks");
    bool *listed = text_calloc(total, sizeof *listed);
    const json_t *rank;
    JSON_EACH (ranks, rank) {
        if ((size_t)json_integer_value(rank) < total)
            listed[json_integer_value(rank)] = true;
    }
    json_t *names = json_array();
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++)
        for (int64_t i = 0; i < host->rank_count; i++)
            if (listed[host->ranks[i]->head->rank]) {
                json_array_append_new(names, json_string(host->node->host));
                break;
            }
    free(listed);
    return names;
}

json_t *findings_of(const Summary *summary) {
    json_t *findings = json_array(), *finding;
    for (size_t i = 0; i < sizeof rules / sizeof rules[0]; i++)
        rules[i](summary, findings);
    JSON_EACH (findings, finding) {
        json_object_set_new(finding, "hosts", finding_hosts(summary, json_object_get(finding, "ranks")));
    }
    findings_grade(findings, json_text_at(json_object_get(summary->record->manifest, "deck"), "fail_on"));
    return findings;
}
