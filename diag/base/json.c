#include "diag/base/json.h"

#include <math.h>

Phrase text_ranks(const json_t *ranks) {
    Numbers numbers = {};
    const json_t *rank;
    JSON_EACH (ranks, rank) {
        numbers_add(&numbers, json_integer_value(rank));
    }
    const Phrase phrase = numbers_as_ranks(&numbers);
    numbers_free(&numbers);
    return phrase;
}

Phrase text_names(const json_t *names) {
    const char *first[TEXT_NAMED];
    for (size_t i = 0; i < TEXT_NAMED; i++)
        first[i] = json_is_string(json_array_get(names, i)) ? json_string_value(json_array_get(names, i)) : "";
    return text_list(first, json_array_size(names));
}

json_t *numbers_json(const Numbers *numbers) {
    json_t *array = json_array();
    for (size_t i = 0; i < numbers->count; i++)
        json_array_append_new(array, json_integer(numbers->items[i]));
    return array;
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
    const char *name, *largest = nullptr;
    const json_t *value;
    json_object_foreach (object, name, value) {
        if (!largest || json_number_value(value) > json_number_at(object, largest))
            largest = name;
    }
    return largest;
}
