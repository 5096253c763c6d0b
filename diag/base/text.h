/* Text helpers for everything outside the measured work. Running out of memory here ends the program.
 */
#ifndef MINISCF_TEXT_H
#define MINISCF_TEXT_H

#include "diag/base/streq.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *text_malloc(size_t bytes) __attribute__((returns_nonnull));
void *text_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *text_realloc(void *memory, size_t bytes) __attribute__((returns_nonnull));

/* A growing string; start it as {}. `data` is NULL until something is added. */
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

Phrase phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The start of a text, which is freed. */
Phrase text_phrase(Text *text);

/* "a, b, c and 5 more". It reads the first TEXT_NAMED names at most. */
enum { TEXT_NAMED = 4 };
Phrase text_list(const char *const *names, size_t count);

Phrase text_bytes(double bytes);
Phrase text_seconds(double seconds);

/* A rough time, in a unit up to years. */
Phrase text_duration(double seconds);

/* "1 rank", "3 ranks" */
Phrase text_count(double count, const char *noun);

/* Whether `word` is among the words of `list`, which spaces or commas separate. Ignores case. */
bool in_word_list(const char *list, const char *word);

/* Edit distance, ignoring case. */
int text_distance(const char *typed, const char *known);

/* Prints `label` in a margin of `indent` columns, and `body` beside it, wrapped at spaces. */
void text_print_wrapped(FILE *out, const char *label, int indent, const char *body);

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
