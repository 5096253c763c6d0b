/* Extra-P's JSON Lines. Its parameters are numbers, so the other axes become the root of the call path. It
 * refuses a file unless every call path has a value at every coordinate. */
#include "diag/record/study.h"
#include "diag/report/report.h"

#include <math.h>

static bool is_numeric_axis(const json_t *study, const char *name) {
    const json_t *point;
    JSON_EACH (json_object_get(study, "points"), point) {
        const char *value = json_text_at(json_object_get(point, "at"), name);
        char *end;
        if (!isfinite(strtod(value, &end)) || *end || end == value)
            return false;
    }
    return !starts_with(name, "env.");
}

/* A new reference: {"parameters", "coordinate", "root", "point"} for each point with a completed launch. */
static json_t *measured_points(const json_t *study) {
    json_t *measured = json_array(), *numeric = json_object(), *point, *value;
    const char *name;
    json_object_foreach (json_object_get(json_array_get(json_object_get(study, "points"), 0), "at"), name,
                         value)
        json_object_set_new(numeric, name, json_boolean(is_numeric_axis(study, name)));
    JSON_EACH (json_object_get(study, "points"), point) {
        if (!study_example(point))
            continue;
        json_t *parameters = json_pack("{s:f}", "ranks", json_number_at(point, "ranks"));
        Text root = {};
        json_object_foreach (json_object_get(point, "at"), name, value) {
            if (json_is_true(json_object_get(numeric, name)))
                json_object_set_new(parameters, name, number_json(strtod(json_string_value(value), nullptr)));
            else
                text_add(&root, "%s=%s->", name, json_string_value(value));
        }
        char *coordinate = json_dumps(parameters, JSON_SORT_KEYS);
        json_array_append_new(measured,
                              json_pack("{s:o, s:s, s:s, s:O}", "parameters", parameters, "coordinate",
                                        coordinate, "root", root.length ? root.data : "", "point", point));
        free(coordinate);
        text_free(&root);
    }
    json_decref(numeric);
    return measured;
}

/* The object under `key`, made if it is missing. */
static json_t *set_at(json_t *object, const char *key) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

/* A phase that this launch never entered took no time and no memory. */
static void print_measurements(const json_t *measured, const char *path, const json_t *launch, FILE *out) {
    const json_t *phase = json_object_get(json_object_get(launch, "phases"), path);
    Text callpath = {};
    text_add(&callpath, "%s", json_text_at(measured, "root"));
    for (; *path; path++)
        text_add(&callpath, *path == '/' ? "->" : "%c", *path);
    for (int metric = 0; metric < 2; metric++) {
        json_t *line = json_pack("{s:O, s:s, s:s, s:f}", "params", json_object_get(measured, "parameters"),
                                 "callpath", callpath.data, "metric", metric ? "peak_bytes" : "time", "value",
                                 json_number_at(phase, metric ? "peak_bytes" : "seconds"));
        json_dumpf(line, out, JSON_REAL_PRECISION(12));
        fputc('\n', out);
        json_decref(line);
    }
    text_free(&callpath);
}

void report_print_extrap(const json_t *study, FILE *out, FILE *notes) {
    json_t *all = measured_points(study), *phases_of_root = json_object(), *roots_at = json_object();
    const json_t *measured, *launch, *unused;
    JSON_EACH (all, measured) {
        json_object_set_new(set_at(roots_at, json_text_at(measured, "coordinate")),
                            json_text_at(measured, "root"), json_true());
        json_object_update(set_at(phases_of_root, json_text_at(measured, "root")),
                           json_object_get(study_example(json_object_get(measured, "point")), "phases"));
    }
    size_t printed = 0;
    JSON_EACH (all, measured) {
        if (json_object_size(json_object_get(roots_at, json_text_at(measured, "coordinate"))) <
            json_object_size(phases_of_root))
            continue;
        printed++;
        JSON_EACH (json_object_get(json_object_get(measured, "point"), "launches"), launch) {
            const char *path;
            json_object_foreach (study_completed(launch)
                                     ? json_object_get(phases_of_root, json_text_at(measured, "root"))
                                     : nullptr,
                                 path, unused)
                print_measurements(measured, path, launch, out);
        }
    }
    if (printed < json_array_size(json_object_get(study, "points")))
        fprintf(notes,
                "miniscf: %zu of %zu points are left out: Extra-P needs a completed launch of every variant at "
                "a coordinate\n",
                json_array_size(json_object_get(study, "points")) - printed,
                json_array_size(json_object_get(study, "points")));
    json_decref(roots_at);
    json_decref(phases_of_root);
    json_decref(all);
}
