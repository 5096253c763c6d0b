#include "kernels/input/lines.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_BUFFER = 4 * LINE_LIMIT };

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

/* Keeps at least a longest line ahead of the reader, until the file ends. */
static int refill(Lines *lines) {
    const size_t left = (size_t)(lines->end - lines->next);
    if (left > LINE_LIMIT + 2 || feof(lines->file))
        return 0;
    memmove(lines->buffer, lines->next, left);
    lines->next = lines->buffer;
    lines->end = lines->buffer + left + fread(lines->buffer + left, 1, LINES_BUFFER - left, lines->file);
    *lines->end = '\0';
    return ferror(lines->file)
               ? failure_set(BAD_INPUT, nullptr, "cannot read %s: %s", lines->path, strerror(errno))
               : 0;
}

int lines_open(Lines *lines, const char *path) {
    *lines = (Lines){.file = fopen(path, "rbe"), .path = path};
    if (!lines->file)
        return failure_set(BAD_INPUT, nullptr, "cannot open %s: %s", path, strerror(errno));
    lines->buffer = lines->next = lines->end = own_workspace(LINES_BUFFER + 1, 1);
    TRY(refill(lines));
    if (strncmp(lines->next, "\xff\xfe", 2) == 0 || strncmp(lines->next, "\xfe\xff", 2) == 0)
        return failure_set(BAD_INPUT, nullptr, "%s:1: the file is UTF-16; save it as UTF-8 or plain text",
                           path);
    if (strncmp(lines->next, "\x1f\x8b", 2) == 0)
        return failure_set(BAD_INPUT, nullptr, "%s:1: the file is compressed; unpack it with gunzip", path);
    if (strncmp(lines->next, "\xef\xbb\xbf", 3) == 0)
        lines->next += 3;
    return 0;
}

void lines_close(Lines *lines) {
    if (lines->file)
        fclose(lines->file);
    own_free(lines->buffer);
    *lines = (Lines){.file = nullptr};
}

bool lines_next(Lines *lines) {
    if (refill(lines) || lines->next == lines->end)
        return false;
    lines->number++;
    lines->line = lines->next;
    char *stop = lines->line + strcspn(lines->line, "\r\n");
    if (stop - lines->line > LINE_LIMIT)
        return !lines_fail(lines, "the line is longer than %d characters", LINE_LIMIT);
    if (*stop == '\0' && stop != lines->end)
        return !lines_fail(lines, "a zero byte: this is not a UTF-8 or plain text file");
    lines->next = stop + (stop != lines->end) + (stop[0] == '\r' && stop[1] == '\n');
    *stop = '\0';
    /* Text pasted from a web page or a PDF brings no-break spaces. */
    for (char *space = strchr(lines->line, '\xc2'); space; space = strchr(space + 1, '\xc2'))
        if (space[1] == '\xa0')
            space[0] = space[1] = ' ';
    return true;
}

bool lines_next_filled(Lines *lines) {
    while (lines_next(lines))
        if (*lines_trim(lines->line))
            return true;
    return false;
}

int lines_fail(const Lines *lines, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return failure_set(BAD_INPUT, nullptr, "%s:%lld: %s", lines->path,
                       (long long)(lines->number ? lines->number : 1), message);
}

char *lines_word(char **cursor) {
    char *word = *cursor;
    while (is_blank(*word))
        word++;
    char *end = word + strcspn(word, " \t\f\v");
    *cursor = end + (*end != '\0');
    *end = '\0';
    return end > word ? word : nullptr;
}

char *lines_trim(char *text) {
    while (is_blank(*text))
        text++;
    for (char *end = text + strlen(text); end > text && is_blank(end[-1]);)
        *--end = '\0';
    return text;
}

bool lines_real(const char *word, double *value) {
    if (!word || strpbrk(word, "xX"))
        return false;
    char *end, copy[128];
    *value = strtod(word, &end);
    /* Fortran writes 1.5D-03, and drops the letter from a three-digit exponent: 1.5-103. */
    const bool letter = *end == 'd' || *end == 'D';
    const bool bare =
        (*end == '-' || *end == '+') && strlen(end) == 4 && memchr(word, '.', (size_t)(end - word));
    if (end > word && (letter || bare) &&
        snprintf(copy, sizeof copy, "%.*se%s", (int)(end - word), word, end + letter) < (int)sizeof copy) {
        word = copy;
        *value = strtod(word, &end);
    }
    return end > word && *end == '\0' && isfinite(*value);
}

bool lines_integer(const char *word, int64_t *value) {
    if (!word)
        return false;
    const char *digit = word + (*word == '-' || *word == '+');
    int count = 0;
    for (*value = 0; count < 18 && digit[count] >= '0' && digit[count] <= '9'; count++)
        *value = 10 * *value + (digit[count] - '0');
    if (*word == '-')
        *value = -*value;
    return count > 0 && digit[count] == '\0';
}
