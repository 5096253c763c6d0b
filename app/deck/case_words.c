#include "app/deck/case_words.h"

#include "diag/stack/stack.h"

json_t *case_keys(const json_t *report) {
    json_t *given = json_object();
    const json_t *name;
    JSON_EACH (json_object_get(report, "given"), name) {
        json_t *value = json_object_get(json_object_get(report, "deck"), json_string_value(name));
        if (value)
            json_object_set_new(given, json_string_value(name),
                                json_is_string(value) ? json_incref(value)
                                                      : json_sprintf("%.15g", json_number_value(value)));
    }
    return given;
}

int64_t case_ranks(const json_t *report) {
    const json_t *replay = json_object_get(json_object_get(report, "watch"), "replay");
    return json_integer_value(json_object_get(replay ? replay : report, "ranks"));
}

static void add_variable(json_t *settings, const char *name, json_t *value) {
    if (json_is_string(value) && !starts_with(json_string_value(value), WITHHELD_START) && name[0] &&
        !name[strspn(name, VARIABLE_CHARACTERS)])
        json_object_set(settings, name, value);
}

json_t *case_settings(const json_t *report) {
    static const char *const not_settings[] = {"SLURM_", "PBS_",  "LOADEDMODULES", "LD_LIBRARY_PATH",
                                               "PRTE_",  "PMIX_", nullptr};
    json_t *settings = json_object(), *item;
    const char *name;
    json_object_foreach (json_object_get(json_object_get(report, "stack"), "environment"), name, item) {
        if (!stack_starts_with_any(name, not_settings) &&
            !stack_steers_launcher(name + (starts_with(name, "OMPI_MCA_") ? strlen("OMPI_MCA_") : 0)))
            add_variable(settings, name, item);
    }
    JSON_EACH (json_object_get(report, "settings"), item) {
        char *variable = text_format("OMPI_MCA_%s", json_text_at(item, "name"));
        if (!streq(json_text_at(item, "source"), "environment"))
            add_variable(settings, variable, json_object_get(item, "asked"));
        free(variable);
    }
    return settings;
}

char *case_deck(const json_t *keys_given) {
    Text text = {};
    const char *name;
    const json_t *value;
    text_add(&text, "# A deck for miniscf run.\n");
    json_object_foreach ((json_t *)keys_given, name, value) {
        if (json_string_length(value) > 0)
            text_add(&text, strchr(json_string_value(value), '#') ? "%s = \"%s\"\n" : "%s = %s\n", name,
                     json_string_value(value));
    }
    return text.data;
}

const json_t *case_finding(const json_t *report, const char *id) {
    const json_t *finding;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        if (!id || streq(json_text_at(finding, "id"), id))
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
