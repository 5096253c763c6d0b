#include "app/search/points.h"

#include "app/commands/command.h"
#include "app/deck/resolve.h"
#include "diag/probe/phase.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"

#include <ctype.h>
#include <math.h>

/* A backslash keeps a comma inside a value. */
static json_t *split_values(const char *text, bool whole) {
    json_t *values = json_array();
    char *value = text_malloc(strlen(text) + 1);
    for (size_t length = 0;; text++) {
        if (*text && (*text != ',' || whole)) {
            text += text[0] == '\\' && text[1] == ',';
            value[length++] = *text;
            continue;
        }
        json_array_append_new(values, json_stringn_nocheck(value, length));
        length = 0;
        if (!*text)
            break;
    }
    free(value);
    return values;
}

static int check_axis(const json_t *axes, const char *name, const json_t *values) {
    const json_t *item, *other;
    JSON_EACH (axes, item) {
        if (streq(json_text_at(item, "name"), name))
            return failure_set(BAD_INPUT, nullptr, "%.80s is given twice", name);
    }
    if (starts_with(name, "env.") && (!name[4] || name[4 + strspn(name + 4, VARIABLE_CHARACTERS)]))
        return failure_set(BAD_INPUT, nullptr, "'%.80s' is not the name of a variable", name + 4);
    JSON_EACH (values, item) {
        if (starts_with(name, "env.") && stack_is_secret(name, json_string_value(item)))
            return failure_set(BAD_INPUT, nullptr,
                               "%.80s looks like a secret, and a sweep stores its values: export it instead",
                               name);
        JSON_EACH (values, other) {
            if (other_index < item_index && json_equal(item, other))
                return failure_set(BAD_INPUT, nullptr, "%.80s lists '%.80s' twice", name,
                                   json_string_value(item));
        }
    }
    return 0;
}

/* Ranks go last, so that the points of one scaling curve stand together. */
static int read_axes(int count, char **words, json_t *axes, json_t *fixed) {
    json_t *ranks = json_pack("{s:s, s:[s]}", "name", "ranks", "values", "1");
    for (int i = 0; i < count && !failure.id[0]; i++) {
        json_t *valid = json_string(words[i]);
        if (!valid)
            failure_set(BAD_INPUT, nullptr, "word %d of the sweep is not UTF-8", i + 1);
        else if (!command_is_assignment(words[i]))
            json_array_append(fixed, valid);
        json_decref(valid);
        if (!valid || !command_is_assignment(words[i]))
            continue;
        char *name = text_format("%.*s", (int)strcspn(words[i], "="), words[i]);
        for (char *c = name; *c && (c == name || c[-1] != '.'); c++)
            *c = (char)tolower((unsigned char)*c);
        json_t *values = split_values(strchr(words[i], '=') + 1, streq(name, "fail_on"));
        check_axis(axes, name, values);
        if (streq(name, "ranks"))
            json_object_set(ranks, "values", values);
        else if (json_array_size(values) == 1 && key_find(name))
            json_array_append_new(fixed,
                                  json_sprintf("%s=%s", name, json_string_value(json_array_get(values, 0))));
        else
            json_array_append_new(axes, json_pack("{s:s, s:O}", "name", name, "values", values));
        json_decref(values);
        free(name);
    }
    json_array_append_new(axes, ranks);
    return failure.id[0] != '\0';
}

/* A build is PROGRAM, or PROGRAM:LAUNCHER where it needs a launcher of its own. */
static int apply(json_t *point, const char *name, const char *value) {
    int64_t number = 0;
    if (streq(name, "ranks") || streq(name, "ppn")) {
        TRY(command_count(name, value, 10000000, &number));
        json_object_set_new(point, name, json_integer(number));
    } else if (streq(name, "build")) {
        json_object_set_new(point, "program", json_stringn(value, strcspn(value, ":")));
        if (strchr(value, ':'))
            json_object_set_new(point, "launcher", json_string(strchr(value, ':') + 1));
    } else if (starts_with(name, "env.")) {
        json_object_set_new(json_object_get(point, "environment"), name + 4,
                            value[0] && !streq(value, "unset") ? json_string(value) : json_null());
    } else {
        json_array_append_new(json_object_get(point, "words"), json_sprintf("%s=%s", name, value));
    }
    return 0;
}

static int read_words(const json_t *list, Deck *deck) {
    char **words = text_calloc(json_array_size(list), sizeof *words);
    const json_t *word;
    JSON_EACH (list, word) {
        words[word_index] = (char *)json_string_value(word);
    }
    const int status = command_deck((int)json_array_size(list), words, deck);
    free(words);
    return status;
}

static int check_deck(Deck *deck, int64_t ranks, Resolved *resolved) {
    const int status =
        resolve_case(deck, ranks, resolved) || resolve_index_limits(&deck->c, &resolved->estimate);
    own_free(resolved->geometry.atoms);
    return status;
}

int points_check(const json_t *words, int64_t ranks) {
    Deck deck;
    Resolved resolved;
    return read_words(words, &deck) || check_deck(&deck, ranks, &resolved);
}

/* For weak scaling n grows so that a rank's share of the matrix stays the same. */
static int resolve_point(json_t *point, double first_ranks, json_t *manifest) {
    json_t *list = json_object_get(point, "words");
    Deck deck;
    Resolved resolved;
    int status = read_words(list, &deck);
    if (!status && first_ranks > 0) {
        if (deck.c.geometry[0] || deck.c.matrix[0])
            return failure_set(BAD_INPUT, nullptr, "--weak needs a generated case, whose n it can choose");
        json_array_append_new(
            list,
            json_sprintf("n=%.0f", (double)deck.c.n * sqrt(json_number_at(point, "ranks") / first_ranks)));
        status = deck_assign(&deck, json_string_value(json_array_get(list, json_array_size(list) - 1)));
        json_object_set_new(manifest, "work_exponent",
                            json_integer(in_word_list("scf eigen linear", deck.c.workload) ? 3 : 2));
    }
    TRY(status || check_deck(&deck, json_integer_value(json_object_get(point, "ranks")), &resolved));
    json_object_set_new(point, "deck", deck_json(&deck));
    if (!json_object_get(manifest, "title")) {
        *strrchr(resolved.title, ',') = '\0'; /* the grid differs from point to point */
        Text title = {};
        const json_t *axis;
        text_add(&title, "%s", resolved.title);
        JSON_EACH (json_object_get(manifest, "axes"), axis) {
            if (json_array_size(json_object_get(axis, "values")) > 1)
                text_add(&title, "%s %s", strstr(title.data, "; varying") ? "," : "; varying",
                         json_text_at(axis, "name"));
        }
        json_object_set_new(manifest, "title", text_json(title.data));
        text_free(&title);
    }
    const Launch launch = points_launch(point);
    return launch_check(&launch);
}

static int add_point(size_t index, size_t stride, const json_t *fixed, const char *launcher, json_t *manifest) {
    json_t *point = json_pack("{s:{}, s:o, s:{}, s:o}", "at", "words", json_deep_copy(fixed), "environment",
                              "launcher", text_json(launcher));
    json_array_append_new(json_object_get(manifest, "points"), point);
    Text label = {};
    const json_t *axis;
    JSON_EACH (json_object_get(manifest, "axes"), axis) {
        const char *name = json_text_at(axis, "name");
        const size_t count = json_array_size(json_object_get(axis, "values"));
        json_t *value = json_array_get(json_object_get(axis, "values"), index / (stride /= count) % count);
        json_object_set(json_object_get(point, "at"), name, value);
        if (count > 1 || streq(name, "ranks"))
            text_add(&label, "%s%s=%s", label.length ? " " : "", name + (starts_with(name, "env.") ? 4 : 0),
                     json_string_value(value));
        apply(point, name, json_string_value(value));
    }
    json_object_set_new(point, "label", json_string(label.data));
    text_free(&label);
    return failure.id[0] != '\0';
}

int points_build(int count, char **words, const char *launcher, bool weak, json_t *manifest) {
    json_t *fixed = json_array(), *axes = json_list_at(manifest, "axes"),
           *points = json_list_at(manifest, "points"), *axis;
    int status = read_axes(count, words, axes, fixed);
    double total = 1;
    JSON_EACH (axes, axis) {
        total *= (double)json_array_size(json_object_get(axis, "values"));
    }
    if (total * json_number_at(manifest, "repeat") > SWEEP_MOST_LAUNCHES)
        status = failure_set(BAD_INPUT, nullptr, "the sweep has %.0f launches, and the most is %d",
                             total * json_number_at(manifest, "repeat"), SWEEP_MOST_LAUNCHES);
    for (size_t i = 0; !status && i < (size_t)total; i++)
        status = add_point(i, (size_t)total, fixed, launcher, manifest) ||
                 resolve_point(json_array_get(points, i),
                               weak ? json_number_at(json_array_get(points, 0), "ranks") : 0, manifest);
    json_decref(fixed);
    return status;
}

Launch points_launch(const json_t *point) {
    return (Launch){json_text_at(point, "launcher"),
                    json_string_value(json_object_get(point, "program")),
                    json_integer_value(json_object_get(point, "ranks")),
                    json_integer_value(json_object_get(point, "ppn")),
                    json_object_get(point, "environment"),
                    json_object_get(point, "words"),
                    json_number_at(json_object_get(point, "deck"), "hang_timeout") > 0
                        ? 30 + json_number_at(json_object_get(point, "deck"), "hang_timeout")
                        : 0};
}
