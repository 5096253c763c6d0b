/* Deck values, from text into a Case and from a Case into JSON. */
#include "app/deck/keys.h"
#include "diag/base/json.h"
#include "kernels/failure.h"
#include "kernels/input/lines.h"

#include <ctype.h>
#include <math.h>

typedef struct {
    const char *name;
    double factor;
} Unit;

static const Unit time_units[] = {{"", 1},     {"ms", 1e-3}, {"s", 1},     {"sec", 1},  {"m", 60},
                                  {"min", 60}, {"h", 3600},  {"d", 86400}, {nullptr, 0}};
/* A bare letter is binary, as in Slurm. */
static const Unit byte_units[] = {{"", 1},         {"b", 1},        {"k", 0x1p10},   {"kib", 0x1p10},
                                  {"kb", 1e3},     {"m", 0x1p20},   {"mib", 0x1p20}, {"mb", 1e6},
                                  {"g", 0x1p30},   {"gib", 0x1p30}, {"gb", 1e9},     {"t", 0x1p40},
                                  {"tib", 0x1p40}, {"tb", 1e12},    {nullptr, 0}};

static bool parse_with_unit(char *text, const Unit *units, double *value) {
    char *suffix = text + strlen(text);
    while (suffix > text && isalpha((unsigned char)suffix[-1]))
        suffix--;
    while (units->name && !streq(units->name, suffix))
        units++;
    *suffix = '\0';
    if (!units->name || !lines_real(lines_trim(text), value))
        return false;
    *value *= units->factor;
    return true;
}

/* H:MM:SS only: batch systems disagree on what two fields mean. */
static bool parse_clock(char *text, double *value) {
    *value = 0;
    for (int field = 0; field < 3; field++) {
        int64_t part;
        if (!lines_integer(strsep(&text, ":"), &part) || part < 0)
            return false;
        *value = 60 * *value + (double)part;
    }
    return text == nullptr;
}

static bool parse_number(const Key *key, char *text, void *field) {
    double value;
    if (key->type == KEY_TIME
            ? !(strchr(text, ':') ? parse_clock(text, &value) : parse_with_unit(text, time_units, &value))
        : key->type == KEY_BYTES ? !parse_with_unit(text, byte_units, &value)
                                 : !lines_real(text, &value))
        return false;
    if (value < key->least || value > key->most || (key->type == KEY_INTEGER && value != floor(value)))
        return false;
    if (key->type == KEY_INTEGER || key->type == KEY_BYTES)
        *(int64_t *)field = (int64_t)value;
    else
        *(double *)field = value;
    return true;
}

static bool parse_grid(const Key *key, char *text, GridShape *grid) {
    char *rows = strsep(&text, "x");
    return text && lines_integer(lines_trim(rows), &grid->rows) &&
           lines_integer(lines_trim(text), &grid->cols) && grid->rows >= 1 && grid->cols >= 1 &&
           (double)grid->rows * (double)grid->cols <= key->most;
}

static bool parse_list(const Key *key, char *text, char *list) {
    list[0] = '\0';
    for (const char *word; (word = strsep(&text, ", \t"));) {
        if (!*word || in_word_list(list, word))
            continue;
        if (!in_word_list(key->choices, word))
            return false;
        const size_t used = strlen(list);
        snprintf(list + used, CASE_LIST - used, "%s%s", used ? "," : "", word);
    }
    return true;
}

static bool parse_value(const Key *key, char *text, void *field) {
    switch (key->type) {
    case KEY_SWITCH:
        *(bool *)field = in_word_list("on yes true 1 t .true.", text);
        return *(bool *)field || in_word_list("off no false 0 f .false.", text);
    case KEY_CHOICE:
        return in_word_list(key->choices, text) && snprintf(field, CASE_WORD, "%s", text) < CASE_WORD;
    case KEY_LIST:
        return parse_list(key, text, field);
    case KEY_PATH:
        return snprintf(field, CASE_PATH, "%s", text) < CASE_PATH;
    case KEY_GRID:
        return parse_grid(key, text, field);
    default:
        return parse_number(key, text, field);
    }
}

static void describe_expected(const Key *key, Text *text) {
    switch (key->type) {
    case KEY_INTEGER:
    case KEY_REAL:
        text_add(text, "a %snumber from %.10g to %.10g", key->type == KEY_INTEGER ? "whole " : "", key->least,
                 key->most);
        break;
    case KEY_TIME:
        text_add(text, "a time such as 30s, 10m, 2h or 1:30:00, from %g s to %.10g s", key->least, key->most);
        break;
    case KEY_BYTES:
        text_add(text, "a size such as 64KiB or 2GiB, from %s to %s", text_bytes(key->least).s,
                 text_bytes(key->most).s);
        break;
    case KEY_SWITCH:
        text_add(text, "on or off");
        break;
    case KEY_PATH:
        text_add(text, "a path of under %d characters", CASE_PATH);
        break;
    case KEY_GRID:
        text_add(text, "rows x columns, such as 2x3");
        break;
    default:
        text_add(text, "%s of: %s", key->type == KEY_LIST ? "any" : "one", key->choices);
    }
}

int key_parse(const Key *key, const char *text, Case *c, const char *where) {
    Text scratch = {};
    text_add(&scratch, "%s", text);
    for (char *letter = scratch.data; *letter && key->type != KEY_PATH; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const bool valid = parse_value(key, scratch.data, (char *)c + key->offset);
    if (!valid) {
        scratch.length = 0;
        describe_expected(key, &scratch);
        failure_set(BAD_INPUT, nullptr, "%s: %s is '%.200s', and must be %s", where, key->name, text,
                    scratch.data);
    }
    text_free(&scratch);
    return !valid;
}

json_t *key_json(const Key *key, const Case *c) {
    const void *field = (const char *)c + key->offset;
    const GridShape *grid = field;
    switch (key->type) {
    case KEY_INTEGER:
    case KEY_BYTES:
        return json_integer(*(const int64_t *)field);
    case KEY_REAL:
    case KEY_TIME:
        return json_real(*(const double *)field);
    case KEY_SWITCH:
        return json_string(*(const bool *)field ? "on" : "off");
    case KEY_GRID:
        return json_sprintf("%lldx%lld", (long long)grid->rows, (long long)grid->cols);
    default:
        return text_json(field);
    }
}
