#include "app/deck/case_words.h"

#include "diag/base/index.h"
#include "diag/findings/findings.h"
#include "diag/stack/stack.h"

Pairs case_keys(const json_t *report) {
    Pairs given = {};
    const json_t *name;
    JSON_EACH (json_object_get(report, "given"), name) {
        const json_t *value = json_object_get(json_object_get(report, "deck"), json_string_value(name));
        if (json_is_string(value))
            pairs_set(&given, "", json_string_value(name), "%s", json_string_value(value));
        else if (value)
            pairs_set(&given, "", json_string_value(name), "%.15g", json_number_value(value));
    }
    return given;
}

int64_t case_ranks(const json_t *report) {
    const json_t *replay = json_object_get(json_object_get(report, "watch"), "replay");
    return json_integer_value(json_object_get(replay ? replay : report, "ranks"));
}

/* A launcher may treat two names of one host as two nodes. */
Numbers case_placement(const Record *record) {
    Numbers counts = {}, open = {}; /* the latter has each host's latest node */
    Index hosts = {};
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        const NodeInfo *node = &rank->head->node;
        const uint32_t host = index_add(&hosts, node->host, strlen(node->host));
        if (host >= open.count)
            numbers_add(&open, -1);
        if (counts.count == 0 || open.items[host] < 0) {
            open.items[host] = (int64_t)counts.count;
            numbers_add(&counts, 0);
        }
        if (++counts.items[open.items[host]] == rank->head->node_ranks)
            open.items[host] = -1;
    }
    numbers_free(&open);
    index_free(&hosts);
    return counts;
}

static void add_variable(Pairs *settings, const char *name, const json_t *value) {
    if (json_is_string(value) && !starts_with(json_string_value(value), WITHHELD_START) && name[0] &&
        !name[strspn(name, VARIABLE_CHARACTERS)])
        pairs_set(settings, "", name, "%s", json_string_value(value));
}

Pairs case_settings(const json_t *report) {
    static const char *const not_settings[] = {"SLURM_", "PBS_",  "LOADEDMODULES", "LD_LIBRARY_PATH",
                                               "PRTE_",  "PMIX_", nullptr};
    Pairs settings = {};
    json_t *item;
    const char *name;
    json_object_foreach (json_object_get(json_object_get(report, "stack"), "environment"), name, item) {
        if (!stack_starts_with_any(name, not_settings) &&
            !stack_steers_launcher(name + (starts_with(name, "OMPI_MCA_") ? strlen("OMPI_MCA_") : 0)))
            add_variable(&settings, name, item);
    }
    JSON_EACH (json_object_get(report, "settings"), item) {
        char *variable = text_format("OMPI_MCA_%s", json_text_at(item, "name"));
        if (!streq(json_text_at(item, "source"), "environment"))
            add_variable(&settings, variable, json_object_get(item, "asked"));
        free(variable);
    }
    return settings;
}

char *case_input_path(const json_t *manifest, const char *path) {
    if (path[0] == '/')
        return text_format("%s", path);
    return text_format("%s/%s", json_text_at(json_object_get(manifest, "private"), "directory"), path);
}

Pairs case_replay_keys(const Pairs *given, const char *file) {
    Pairs replay = {};
    pairs_set(&replay, "", "workload", "replay");
    pairs_set(&replay, "", "calls", "%s", file);
    PAIRS_EACH (given, key)
        if (strstr(key->name, "_threshold") || in_word_list("hang_timeout memory_limit fail_on", key->name))
            pairs_set(&replay, "", key->name, "%s", key->value);
    return replay;
}

char *case_deck(const Pairs *given) {
    Text text = {};
    text_add(&text, "# A deck for miniscf run.\n");
    PAIRS_EACH (given, key)
        if (key->value[0])
            text_add(&text, strchr(key->value, '#') ? "%s = \"%s\"\n" : "%s = %s\n", key->name, key->value);
    return text.data;
}

const json_t *case_finding(const json_t *report, const char *id) {
    const json_t *finding;
    if (!id)
        id = json_string_value(json_object_get(json_object_get(report, "shrink"), "finding"));
    JSON_EACH (json_object_get(report, "findings"), finding) {
        const bool incidental = finding_kind(json_text_at(finding, "id")).incidental &&
                                streq(json_text_at(finding, "severity"), "warning");
        if (id ? streq(json_text_at(finding, "id"), id) : !incidental)
            break;
    }
    return finding;
}

Phrase case_other_findings(const json_t *report, const json_t *chosen) {
    json_t *ids = json_array();
    const json_t *finding;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        if (finding != chosen)
            json_array_append(ids, json_object_get(finding, "id"));
    }
    Phrase phrase = {""};
    if (json_array_size(ids))
        snprintf(phrase.s, sizeof phrase.s, " (--finding can choose %.90s)", text_names(ids).s);
    json_decref(ids);
    return phrase;
}

void case_add_quoted(Text *text, const char *word) {
    const bool plain = word[0] && !word[strspn(word, VARIABLE_CHARACTERS "=/.,:+-")];
    if (plain) {
        text_add(text, "%s", word);
        return;
    }
    text_add(text, "'");
    for (; *word; word++)
        text_add(text, *word == '\'' ? "'\\''" : "%c", *word);
    text_add(text, "'");
}
