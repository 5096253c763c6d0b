#include "app/deck/deck.h"

#include "diag/base/json.h"
#include "kernels/failure.h"
#include "kernels/input/lines.h"

#include <stdarg.h>

typedef struct {
    char s[CASE_PATH + 32];
} Where;

static Where where_is(const Deck *deck, int line) {
    Where where = {"command line"};
    if (line > 0)
        snprintf(where.s, sizeof where.s, "%s:%d", deck->path, line);
    return where;
}

void deck_init(Deck *deck) {
    *deck = (Deck){.path = nullptr};
    for (int i = 0; i < key_count; i++)
        if (keys[i].fallback)
            key_parse(&keys[i], keys[i].fallback, &deck->c, "default");
}

static char *unquoted(char *value) {
    const size_t length = strlen(value);
    if (length < 2 || !strchr("\"'", value[0]) || value[length - 1] != value[0])
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static int assign(Deck *deck, char *text, int line) {
    const Where where = where_is(deck, line);
    char *equals = strchr(text, '=');
    if (!equals)
        return failure_set(BAD_INPUT, nullptr, "%s: expected key = value, and got '%.80s'", where.s, text);
    *equals = '\0';
    const char *name = lines_trim(text), *value = unquoted(lines_trim(equals + 1));
    const Key *key = key_find(name);
    if (!key && in_word_list("ranks np", name))
        return failure_set(BAD_INPUT, nullptr,
                           "%s: %s is no deck key: the launcher sets the ranks, as in mpirun -np 4", where.s,
                           name);
    if (!key)
        return failure_set(BAD_INPUT, nullptr,
                           "%s: unknown key '%.80s'; the nearest is '%s' (miniscf help keys lists all)",
                           where.s, name, key_nearest(name)->name);
    int *set_at = &deck->lines[key - keys];
    if (line > 0 && *set_at > 0)
        return failure_set(BAD_INPUT, nullptr, "%s: %s is already set on line %d", where.s, key->name, *set_at);

    Text full = {};
    const char *slash = line > 0 ? strrchr(deck->path, '/') : nullptr;
    if (key->type == KEY_PATH && slash && value[0] && value[0] != '/')
        text_add(&full, "%.*s/", (int)(slash - deck->path), deck->path);
    text_add(&full, "%s", value);
    Case overruled;
    const bool wins = line == FROM_COMMAND || *set_at != FROM_COMMAND;
    const int status = key_parse(key, full.data, wins ? &deck->c : &overruled, where.s);
    text_free(&full);
    if (wins)
        *set_at = line;
    return status;
}

/* A # inside quotes belongs to a path. */
static void cut_comment(char *line) {
    for (char quote = 0; *line; line++) {
        if (*line == '#' && !quote) {
            *line = '\0';
            return;
        }
        if (quote ? *line == quote : (*line == '"' || *line == '\'') && strchr(line + 1, *line))
            quote = (char)(quote ? 0 : *line);
    }
}

int deck_read(Deck *deck, const char *path) {
    Lines lines;
    deck->path = path;
    int status = lines_open(&lines, path);
    while (!status && lines_next(&lines)) {
        cut_comment(lines.line);
        char *text = lines_trim(lines.line);
        status = *text && assign(deck, text, (int)lines.number);
    }
    if (!status && lines.number == 0)
        lines_fail(&lines, "the deck is empty");
    lines_close(&lines);
    return failure.id[0] != '\0';
}

int deck_assign(Deck *deck, const char *word) {
    Text copy = {};
    text_add(&copy, "%s", word);
    const int status = assign(deck, copy.data, FROM_COMMAND);
    text_free(&copy);
    return status;
}

bool deck_has(const Deck *deck, const char *key) {
    return deck->lines[key_find(key) - keys] != 0;
}

int deck_fail(const Deck *deck, const char *key, const char *format, ...) {
    char message[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const int line = deck->lines[key_find(key) - keys];
    return failure_set(BAD_INPUT, nullptr, "%s%s%s", line > 0 ? where_is(deck, line).s : "",
                       line > 0 ? ": " : "", message);
}

json_t *deck_json(const Deck *deck) {
    json_t *object = json_object();
    for (int i = 0; i < key_count; i++)
        json_object_set_new(object, keys[i].name, key_json(&keys[i], &deck->c));
    return object;
}

json_t *deck_given_json(const Deck *deck) {
    json_t *names = json_array();
    for (int i = 0; i < key_count; i++)
        if (deck->lines[i])
            json_array_append_new(names, json_string(keys[i].name));
    return names;
}
