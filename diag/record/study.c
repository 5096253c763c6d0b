#include "diag/record/study.h"

#include "diag/base/statistics.h"

/* A last line that a kill cut short is passed over, and that launch is made again. */
static void attach_launches(const char *folder, json_t *points) {
    char *path = text_format("%s/%s", folder, SWEEP_LAUNCHES), *line = nullptr;
    FILE *file = fopen(path, "re");
    for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
        json_t *launch = json_loads(line, 0, nullptr);
        json_t *point = json_array_get(points, (size_t)json_integer_value(json_object_get(launch, "point")));
        if (json_is_object(launch) && json_is_object(point))
            json_array_append(json_list_at(point, study_lost(launch) ? "lost" : "launches"), launch);
        json_decref(launch);
    }
    if (file)
        fclose(file);
    free(line);
    free(path);
}

/* A coordinate is text, but someone who edits the file may well write a number. */
static bool accept_point(json_t *point) {
    json_t *at = json_object_get(point, "at"), *value;
    const char *name;
    json_object_foreach (at, name, value) {
        if (json_is_number(value))
            json_object_set_new(at, name, json_sprintf("%.15g", json_number_value(value)));
        else if (!json_is_string(value))
            return false;
    }
    return json_is_object(at) && json_is_string(json_object_get(point, "label")) &&
           json_number_at(point, "ranks") >= 1;
}

json_t *study_read_sweep(const char *folder, Text *error) {
    json_t *study = record_read_json(folder, SWEEP_MANIFEST, error), *point;
    if (!study)
        return nullptr;
    if (json_array_size(json_object_get(study, "points")) == 0 || json_number_at(study, "repeat") < 1)
        text_add(error, "%s/" SWEEP_MANIFEST " is damaged: it lacks its points, or how often to repeat them",
                 folder);
    JSON_EACH (json_object_get(study, "points"), point) {
        if (!error->length && !accept_point(point))
            text_add(error,
                     "%s/" SWEEP_MANIFEST
                     " is damaged: point %zu lacks a label, its ranks, or words or numbers under \"at\"",
                     folder, point_index + 1);
    }
    if (error->length) {
        json_decref(study);
        return nullptr;
    }
    attach_launches(folder, json_object_get(study, "points"));
    return study;
}

/* Adds a node's value to those of the other nodes, each distinct one once. */
static void note_distinct(json_t *stack, const char *name, const char *value) {
    const char *known = json_text_at(stack, name);
    if (value[0] && !strstr(known, value))
        json_object_set_new(stack, name, json_sprintf("%s%s%s", known, known[0] ? "; " : "", value));
}

/* The software under test, and apart from it the machine. */
static void describe_stack(const json_t *report, json_t *software, json_t *machine) {
    static const char *const libraries[] = {"mpi", "scalapack", "blas"};
    const json_t *stack = json_object_get(report, "stack"), *build = json_object_get(report, "build"), *item;
    for (size_t i = 0; i < sizeof libraries / sizeof libraries[0]; i++)
        json_object_set_new(software, libraries[i],
                            json_sprintf("%s (%s)", json_text_at(json_object_get(stack, libraries[i]), "name"),
                                         json_text_at(json_object_get(stack, libraries[i]), "file")));
    json_object_set_new(software, "miniscf",
                        json_sprintf("%s %s, %s %s", json_text_at(build, "version"),
                                     json_text_at(build, "commit"), json_text_at(build, "compiler"),
                                     json_text_at(build, "cflags")));
    const char *name;
    json_object_foreach (json_object_get(stack, "environment"), name, item) {
        if (!starts_with(name, "SLURM_") && !starts_with(name, "PBS_"))
            json_object_set_new(software, name, json_deep_copy(item));
    }
    JSON_EACH (json_object_get(report, "settings"), item) {
        if (!streq(json_text_at(item, "source"), "environment"))
            json_object_set(software, json_text_at(item, "name"), json_object_get(item, "asked"));
    }
    JSON_EACH (json_object_get(report, "nodes"), item) {
        note_distinct(software, "BLAS kernel", json_text_at(item, "blas_kernel"));
        note_distinct(software, "BLAS threads", text_count(json_number_at(item, "blas_threads"), "thread").s);
        note_distinct(software, "OS", json_text_at(item, "os"));
        note_distinct(software, "kernel", json_text_at(item, "kernel"));
        note_distinct(machine, "CPU", json_text_at(item, "cpu"));
    }
}

/* Whether every rank got to its end, so that the run's times are whole. */
static bool has_ended(const json_t *report) {
    const json_t *rank;
    JSON_EACH (json_object_get(report, "by_rank"), rank) {
        if (!streq(json_text_at(rank, "state"), "finished"))
            return false;
    }
    return true;
}

double study_table_seconds(const json_t *report) {
    const json_t *row;
    double microseconds = 0;
    JSON_EACH (json_object_get(json_object_get(report, "result"), "table"), row) {
        microseconds += json_number_at(row, "t_avg_usec");
    }
    return 1e-6 * microseconds;
}

json_t *study_launch(const json_t *report) {
    json_t *phases = json_object(), *result = json_object(), *findings = json_array(),
           *software = json_object(), *machine = json_object(), *item;
    JSON_EACH (json_object_get(report, "phases"), item) {
        if (!starts_with(json_text_at(item, "name"), "survey"))
            json_object_set_new(
                phases, json_text_at(item, "name"),
                json_pack("{s:O*, s:f, s:f, s:f}", "step_seconds", json_object_get(item, "step_seconds"),
                          "seconds", json_number_at(json_object_get(item, "seconds"), "mean"),
                          "first_peak_bytes", json_number_at(json_object_get(item, "first_peak_bytes"), "max"),
                          "peak_bytes", json_number_at(json_object_get(item, "peak_bytes"), "max")));
    }
    const char *name;
    json_object_foreach (json_object_get(report, "result"), name, item) {
        if (!json_is_array(item))
            json_object_set(result, name, item);
    }
    JSON_EACH (json_object_get(json_object_get(report, "result"), "table"), item) {
        if (item_index == 0)
            json_object_set_new(result, "usec_by_bytes", json_object());
        json_object_set(json_object_get(result, "usec_by_bytes"),
                        phrase_of("%.0f", json_number_at(item, "bytes")).s,
                        json_object_get(item, "t_avg_usec"));
    }
    const json_t *values = json_object_get(json_object_get(report, "result"), "eigenvalues");
    if (values)
        json_object_set(result, "highest_eigenvalue", json_array_get(values, json_array_size(values) - 1));
    JSON_EACH (json_object_get(report, "findings"), item) {
        json_t *finding = json_copy(item);
        json_object_del(finding, "backtrace");
        json_object_del(finding, "positions");
        json_array_append_new(findings, finding);
    }
    double peak = 0, gflops = 0;
    JSON_EACH (json_object_get(report, "by_rank"), item) {
        peak = json_number_at(item, "peak_bytes") > peak ? json_number_at(item, "peak_bytes") : peak;
        gflops += json_number_at(item, "gflops") / json_number_at(report, "ranks");
    }
    describe_stack(report, software, machine);
    return json_pack("{s:f, s:s, s:f, s:f, s:f, s:I, s:o, s:o, s:o, s:o, s:o, s:O*, s:O*, s:O*, s:b}",
                     "table_seconds", study_table_seconds(report), "status", json_text_at(report, "status"),
                     "seconds", json_number_at(report, "seconds"), "peak_bytes", peak, "gflops", gflops,
                     "nodes", (json_int_t)json_array_size(json_object_get(report, "nodes")), "phases", phases,
                     "result", result, "findings", findings, "software", software, "machine", machine,
                     "footprint", json_object_get(json_object_get(report, "footprint"), "steady"),
                     "memory_owners", json_object_get(report, "memory_owners"), "fingerprint",
                     json_object_get(report, "fingerprint"), "completed",
                     json_text_at(report, "summary")[0] && !json_object_get(report, "stopped_by") &&
                         has_ended(report));
}

bool study_lost(const json_t *launch) {
    return !study_completed(launch) && json_number_at(launch, "nodes") == 0;
}

bool study_completed(const json_t *launch) {
    return json_is_true(json_object_get(launch, "completed"));
}

Sample study_sample(const json_t *point, const char *phase, const char *key) {
    Sample sample = {text_calloc(json_array_size(json_object_get(point, "launches")), sizeof(double)), 0};
    const json_t *launch;
    JSON_EACH (json_object_get(point, "launches"), launch) {
        const json_t *value =
            json_object_get(phase ? json_object_get(json_object_get(launch, "phases"), phase) : launch, key);
        if (study_completed(launch) && json_is_number(value))
            sample.values[sample.count++] = json_number_value(value);
    }
    statistics_sort(sample.values, sample.count);
    return sample;
}

double study_median(const json_t *point, const char *phase, const char *key) {
    const Sample sample = study_sample(point, phase, key);
    const double median = statistics_median(sample.values, sample.count);
    free(sample.values);
    return median;
}

const json_t *study_example(const json_t *point) {
    const json_t *launch;
    JSON_EACH (json_object_get(point, "launches"), launch) {
        if (study_completed(launch))
            return launch;
    }
    return nullptr;
}

bool study_is_leaf(const json_t *launch, const char *phase) {
    const char *name;
    const json_t *unused;
    json_object_foreach (json_object_get(launch, "phases"), name, unused) {
        /* A check inside a phase of the workload leaves that phase its own meaning. */
        if (starts_with(name, phase) && name[strlen(phase)] == '/' &&
            !(strchr(phase, '/') && streq(name + strlen(phase), "/check")))
            return false;
    }
    return true;
}

bool study_alike_but(const json_t *a, const json_t *b, const char *axis) {
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(a, "at"), name, value) {
        if (!streq(name, axis) && !json_equal(value, json_object_get(json_object_get(b, "at"), name)))
            return false;
    }
    return true;
}
