/* scaling-cliff, and the findings that a sweep's runs made themselves. */
#include "diag/study/study_rules.h"

#include <math.h>

static const double CLIFF_FACTOR = 3, CLIFF_SECONDS = 0.1, CLIFF_SHARE = 0.1;

/* The first finding with this id among a point's launches, and how many launches have one. */
static const json_t *first_finding(const json_t *point, const char *id, double *count) {
    const json_t *launch, *finding, *first = nullptr;
    JSON_EACH (json_object_get(point, "launches"), launch) {
        JSON_EACH (json_object_get(launch, "findings"), finding) {
            if (streq(json_text_at(finding, "id"), id)) {
                first = first ? first : finding;
                ++*count;
                break;
            }
        }
    }
    return first;
}

/* A warning that many points share is said once. */
static json_t *same_warning(const json_t *findings, const json_t *finding) {
    json_t *other;
    JSON_EACH (streq(json_text_at(finding, "severity"), "warning") ? findings : nullptr, other) {
        if (streq(json_text_at(other, "id"), json_text_at(finding, "id")) &&
            streq(json_text_at(other, "setting"), json_text_at(finding, "setting")))
            return other;
    }
    return nullptr;
}

void rule_launches(const json_t *base, const json_t *point, json_t *findings) {
    const json_t *launch, *finding;
    JSON_EACH (json_object_get(point, "launches"), launch) {
        JSON_EACH (json_object_get(launch, "findings"), finding) {
            double count = 0, in_base = 0;
            const bool fault = streq(json_text_at(finding, "severity"), "fault");
            if (finding != first_finding(point, json_text_at(finding, "id"), &count) ||
                (!fault && first_finding(base, json_text_at(finding, "id"), &in_base)))
                continue;
            json_t *twin = same_warning(findings, finding);
            if (twin) {
                json_array_append(json_list_at(twin, "also_at"), json_object_get(point, "label"));
                continue;
            }
            json_t *copy = json_deep_copy(finding);
            json_object_set(copy, "point", json_object_get(point, "label"));
            json_object_set_new(copy, "message",
                                json_sprintf("At %s, in %.0f of %zu launches (%s): %s",
                                             json_text_at(point, "label"), count,
                                             json_array_size(json_object_get(point, "launches")),
                                             json_text_at(launch, "run"), json_text_at(finding, "message")));
            json_array_append_new(findings, copy);
        }
    }
}

/* Every launch with more ranks must be slower than every one with fewer. */
static double jump_of(const json_t *fewer, const json_t *more, const char *phase, double allowed) {
    const Sample before = study_sample(fewer, phase, "seconds"), after = study_sample(more, phase, "seconds");
    const double old = study_median(fewer, phase, "seconds") * allowed,
                 new = study_median(more, phase, "seconds");
    const bool apart = before.count && after.count && after.values[0] > before.values[before.count - 1];
    free(before.values);
    free(after.values);
    return apart && new >= CLIFF_FACTOR * old &&
                   new - old >= fmax(CLIFF_SECONDS, CLIFF_SHARE * study_median(more, nullptr, "seconds"))
               ? new - old
               : 0;
}

void rule_cliff(const json_t *fewer, const json_t *more, double ideal, json_t *findings) {
    const json_t *launch = study_example(more), *unused;
    const char *name, *phase = nullptr;
    double largest = 0, count = 0;
    json_object_foreach (json_object_get(launch, "phases"), name, unused) {
        const double jump = study_is_leaf(launch, name) ? jump_of(fewer, more, name, fmax(ideal, 1)) : 0;
        if (jump > largest) {
            largest = jump;
            phase = name;
        }
    }
    if (!phase)
        return;
    const double nodes[2] = {study_median(fewer, nullptr, "nodes"), study_median(more, nullptr, "nodes")};
    const json_t *setup = first_finding(more, "slow-setup", &count);
    Text text = {};
    text_add(&text, "%s jumps from %s on %s to %s at %s.", phase,
             text_seconds(study_median(fewer, phase, "seconds")).s,
             text_count(json_number_at(fewer, "ranks"), "rank").s,
             text_seconds(study_median(more, phase, "seconds")).s, json_text_at(more, "label"));
    if (nodes[1] > nodes[0])
        text_add(&text, " That is a node boundary: the job goes from %s to %.0f.",
                 text_count(nodes[0], "node").s, nodes[1]);
    if (first_finding(more, "oversubscribed", &count))
        text_add(&text, " The ranks are short of CPUs there.");
    const StudyFinding finding = {
        "scaling-cliff", phase, strstr(phase, "grid") ? json_text_at(setup, "call") : nullptr,
        nodes[1] > nodes[0] ? "Run one rank on each of two nodes: if the jump stays, it "
                              "is the network or its set-up, not the rank count."
                            : "Sweep the rank counts in between, and the collective "
                              "algorithms, which libraries switch by size."};
    json_object_update_new(study_finding_add(findings, finding, "%s", text.data),
                           json_pack("{s:O, s:O, s:b}", "point", json_object_get(more, "label"), "at_ranks",
                                     json_object_get(more, "ranks"), "node_boundary", nodes[1] > nodes[0]));
    text_free(&text);
}
