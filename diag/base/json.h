/* Helpers for the code that reads or writes a JSON file, and for the printers. */
#ifndef MINISCF_JSON_H
#define MINISCF_JSON_H

#include "diag/base/numbers.h"

#include <jansson.h>

/* numbers_as_ranks and text_list, for JSON arrays. */
Phrase text_ranks(const json_t *ranks);
Phrase text_names(const json_t *names);

/* New references. Bytes that are not UTF-8, and control characters, become '?'; a number that JSON cannot hold
 * becomes null. */
json_t *text_json(const char *text);
json_t *number_json(double value);
json_t *numbers_json(const Numbers *numbers);

/* Members of an object, or "", 0 and NULL where it or they are missing. */
const char *json_text_at(const json_t *object, const char *key);
double json_number_at(const json_t *object, const char *key);

/* The array under `key`, made if it is missing; a borrowed reference. */
json_t *json_list_at(json_t *object, const char *key);

/* The key of the largest number in an object, or NULL. */
const char *json_largest(json_t *object);

/* A loop over a JSON array, which may be NULL. */
#define JSON_EACH(array, item)                                                                                 \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

#endif
