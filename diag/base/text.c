#include "diag/base/text.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

enum { SCREEN_WIDTH = 100 };

static void *checked(void *memory) {
    if (memory)
        return memory;
    fputs("miniscf: out of memory\n", stderr);
    _Exit(1);
}

void *text_malloc(size_t bytes) {
    return checked(malloc(bytes ? bytes : 1));
}

void *text_calloc(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

void *text_realloc(void *memory, size_t bytes) {
    return checked(realloc(memory, bytes ? bytes : 1));
}

void text_add_list(Text *text, const char *format, va_list arguments) {
    char *piece = nullptr;
    const int length = vasprintf(&piece, format, arguments);
    checked(length < 0 ? nullptr : piece);
    text->data = text_realloc(text->data, text->length + (size_t)length + 1);
    memcpy(text->data + text->length, piece, (size_t)length + 1);
    text->length += (size_t)length;
    free(piece);
}

void text_add(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

char *text_format(const char *format, ...) {
    Text text = {};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){};
}

Phrase phrase_of(const char *format, ...) {
    Phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.s, sizeof phrase.s, format, arguments);
    va_end(arguments);
    return phrase;
}

Phrase text_phrase(Text *text) {
    Phrase phrase;
    snprintf(phrase.s, sizeof phrase.s, "%s", text->data ? text->data : "");
    text_free(text);
    return phrase;
}

Phrase text_list(const char *const *names, size_t count) {
    Text text = {};
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (i == TEXT_NAMED || text.length + strlen(names[i]) > 96)) {
            text_add(&text, " and %zu more", count - i);
            break;
        }
        text_add(&text, "%s%s", i ? ", " : "", names[i]);
    }
    return text_phrase(&text);
}

Phrase text_bytes(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
    int unit = 0;
    for (; fabs(bytes) >= 1024 && unit < 5; unit++)
        bytes /= 1024;
    Phrase phrase;
    snprintf(phrase.s, sizeof phrase.s, "%.*f %s", unit > 0 && fabs(bytes) < 100, bytes, units[unit]);
    return phrase;
}

Phrase text_seconds(double seconds) {
    const double size = fabs(seconds), scale = size >= 0.1 || size == 0 ? 1 : size >= 1e-4 ? 1e3 : 1e6;
    Phrase phrase;
    snprintf(phrase.s, sizeof phrase.s, "%.*f %s", size * scale < 10 ? 2 : size * scale < 100, seconds * scale,
             scale == 1     ? "s"
             : scale == 1e3 ? "ms"
                            : "us");
    return phrase;
}

Phrase text_duration(double seconds) {
    static const struct {
        double seconds;
        const char *name;
    } units[] = {{365 * 86400, "year"}, {86400, "day"}, {3600, "hour"}, {60, "minute"}};
    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++)
        if (seconds >= 2 * units[i].seconds)
            return text_count(seconds / units[i].seconds, units[i].name);
    return text_seconds(seconds);
}

Phrase text_count(double count, const char *noun) {
    Phrase phrase;
    snprintf(phrase.s, sizeof phrase.s, "%.0f %s%s", count, noun, count == 1 ? "" : "s");
    return phrase;
}

bool in_word_list(const char *list, const char *word) {
    const size_t length = strlen(word);
    for (; *list; list += strspn(list, " ,")) {
        const size_t span = strcspn(list, " ,");
        if (span == length && strncasecmp(list, word, length) == 0)
            return true;
        list += span;
    }
    return false;
}

int text_distance(const char *typed, const char *known) {
    const size_t length = strlen(known);
    int *row = text_calloc(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = (int)j;
    for (; *typed; typed++) {
        int diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const int replace =
                diagonal + (tolower((unsigned char)*typed) != tolower((unsigned char)known[j - 1]));
            const int shift = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replace < shift ? replace : shift;
        }
    }
    const int distance = row[length];
    free(row);
    return distance;
}

void text_print_wrapped(FILE *out, const char *label, int indent, const char *body) {
    const size_t room = (size_t)(SCREEN_WIDTH - indent);
    do {
        size_t length = strlen(body);
        if (length > room) {
            const char *space = memrchr(body, ' ', room + 1);
            length = space ? (size_t)(space - body) : strcspn(body, " ");
        }
        fprintf(out, "%-*s%.*s\n", indent, label, (int)length, body);
        body += length + strspn(body + length, " ");
        label = "";
    } while (*body);
}

FILE *text_stream(char **text, size_t *length) {
    return checked(open_memstream(text, length));
}
