#include "diag/base/json.h"

#include <math.h>

static Phrase phrase_from(Text *text) {
    Phrase phrase;
    snprintf(phrase.s, sizeof phrase.s, "%s", text->data ? text->data : "");
    text_free(text);
    return phrase;
}

Phrase text_ranks(const json_t *ranks) {
    const size_t count = json_array_size(ranks);
    Text text = {0};
    text_add(&text, "rank%s ", count == 1 ? "" : "s");
    for (size_t i = 0, end; i < count; i = end) {
        if (text.length > 48) {
            text_add(&text, " and %zu more", count - i);
            break;
        }
        const json_int_t first = json_integer_value(json_array_get(ranks, i));
        for (end = i + 1;
             end < count && json_integer_value(json_array_get(ranks, end)) == first + (json_int_t)(end - i);)
            end++;
        text_add(&text, "%s%lld", i ? "," : "", first);
        if (end > i + 1)
            text_add(&text, "-%lld", first + (json_int_t)(end - i) - 1);
    }
    return phrase_from(&text);
}

Phrase text_names(const json_t *names) {
    Text text = {0};
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (i > 0 && (i == 4 || text.length + strlen(name ? name : "") > 96)) {
            text_add(&text, " and %zu more", json_array_size(names) - i);
            break;
        }
        text_add(&text, "%s%s", i ? ", " : "", name ? name : "");
    }
    return phrase_from(&text);
}

json_t *text_json(const char *text) {
    json_t *valid = json_string(text);
    char *copy = text_format("%s", text);
    for (unsigned char *c = (unsigned char *)copy; *c; c++)
        if ((*c < ' ' && *c != '\n' && *c != '\t') || *c == 0x7f || (*c > 0x7f && !valid))
            *c = '?';
    json_decref(valid);
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

json_t *number_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

const char *json_text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double json_number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

json_t *json_list_at(json_t *object, const char *key) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

const char *json_largest(json_t *object) {
    const char *name, *largest = NULL;
    const json_t *value;
    json_object_foreach (object, name, value) {
        if (!largest || json_number_value(value) > json_number_at(object, largest))
            largest = name;
    }
    return largest;
}
