/* Text files as people save them: any line ending, a byte-order mark, tabs, Fortran exponents. Needs no MPI. */
#ifndef MINISCF_LINES_H
#define MINISCF_LINES_H

#include <stdint.h>
#include <stdio.h>

enum { LINE_LIMIT = 1 << 16 };

typedef struct {
    FILE *file;
    const char *path;
    int64_t number; /* of the current line, from 1 */
    char *line;     /* without its ending; valid until the next lines_next */

    char *buffer, *next, *end;
} Lines;

/* Fails with bad input. `path` must outlive the reader. Close it whether or not it opened. */
int lines_open(Lines *lines, const char *path);
void lines_close(Lines *lines);

/* False at the end of the file, or after setting a failure. */
bool lines_next(Lines *lines);

/* The same, passing over blank lines. */
bool lines_next_filled(Lines *lines);

/* Bad input, as "path:line: message". Returns 1. */
int lines_fail(const Lines *lines, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For lines_fail: the same file at an earlier line. */
#define LINES_AT(lines, line) (&(Lines){.path = (lines)->path, .number = (line)})

/* Cuts the next blank-separated word out of *cursor; NULL when none is left. */
char *lines_word(char **cursor);

/* Strips blanks from both ends, in place. */
char *lines_trim(char *text);

/* Whether the whole word (which may be NULL) is a finite decimal number, or a whole number. */
bool lines_real(const char *word, double *value);
bool lines_integer(const char *word, int64_t *value);

#endif
