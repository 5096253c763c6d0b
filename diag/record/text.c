#include "diag/record/text.h"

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
    char *piece = NULL;
    const int length = vasprintf(&piece, format, arguments);
    checked(length < 0 ? NULL : piece);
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
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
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

Phrase text_count(double count, const char *noun) {
    Phrase phrase;
    snprintf(phrase.s, sizeof phrase.s, "%.0f %s%s", count, noun, count == 1 ? "" : "s");
    return phrase;
}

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

bool listed(const char *list, const char *word) {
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

const char *get_text(const json_t *object, const char *key) {
    const char *text = json_string_value(get(object, key));
    return text ? text : "";
}

double get_number(const json_t *object, const char *key) {
    return json_number_value(get(object, key));
}

json_t *json_list_at(json_t *object, const char *key) {
    if (!get(object, key))
        json_object_set_new(object, key, json_array());
    return get(object, key);
}

const char *json_largest(json_t *object) {
    const char *name, *largest = NULL;
    const json_t *value;
    json_object_foreach (object, name, value) {
        if (!largest || json_number_value(value) > get_number(object, largest))
            largest = name;
    }
    return largest;
}

FILE *text_stream(char **text, size_t *length) {
    return checked(open_memstream(text, length));
}
