/* Text and JSON helpers for everything outside the measured work. Running out of memory here ends the program.
 */
#ifndef MINISCF_TEXT_H
#define MINISCF_TEXT_H

#include <jansson.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *text_malloc(size_t bytes) __attribute__((returns_nonnull));
void *text_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *text_realloc(void *memory, size_t bytes) __attribute__((returns_nonnull));

/* A growing string; start it as {0}. `data` is NULL until something is added. */
typedef struct {
    char *data;
    size_t length;
} Text;

void text_add(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_list(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
void text_free(Text *text);

/* A stream into a growing string, as open_memstream. */
FILE *text_stream(char **text, size_t *length);

/* A new formatted string, which the caller frees. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* A short phrase by value, to use within one expression: text_bytes(n).s */
typedef struct {
    char s[120];
} Phrase;

Phrase text_bytes(double bytes);
Phrase text_seconds(double seconds);

/* "1 rank", "3 ranks" */
Phrase text_count(double count, const char *noun);

/* "rank 2", or "ranks 0-3,8", from a JSON array of ascending integers; long lists are cut short. */
Phrase text_ranks(const json_t *ranks);

/* "a, b, c and 5 more", from a JSON array of strings. */
Phrase text_names(const json_t *names);

/* Whether `word` is among the words of `list`, which spaces or commas separate. Ignores case. */
bool listed(const char *list, const char *word);

/* Edit distance, ignoring case. */
int text_distance(const char *typed, const char *known);

/* Prints `label` in a margin of `indent` columns, and `body` beside it, wrapped at spaces. */
void text_print_wrapped(FILE *out, const char *label, int indent, const char *body);

/* New references. Bytes that are not UTF-8, and control characters, become '?'; a number that JSON cannot hold
 * becomes null. */
json_t *text_json(const char *text);
json_t *number_json(double value);

/* Members of an object, or "", 0 and NULL where it or they are missing. */
const char *get_text(const json_t *object, const char *key);
double get_number(const json_t *object, const char *key);
#define get json_object_get

/* The array under `key`, made if it is missing; a borrowed reference. */
json_t *json_list_at(json_t *object, const char *key);

/* The key of the largest number in an object, or NULL. */
const char *json_largest(json_t *object);

/* A loop over a JSON array, which may be NULL. */
#define JSON_EACH(array, item)                                                                                 \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

static inline bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
