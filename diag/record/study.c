#include "diag/record/study.h"

#include "diag/record/statistics.h"

/* A last line that a kill cut short is passed over, and that launch is made again. */
static void attach_launches(const char *folder, json_t *points) {
    char *path = text_format("%s/%s", folder, SWEEP_LAUNCHES), *line = NULL;
    FILE *file = fopen(path, "re");
    for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
        json_t *launch = json_loads(line, 0, NULL);
        json_t *point = json_array_get(points, (size_t)json_integer_value(get(launch, "point")));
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
    json_t *at = get(point, "at"), *value;
    const char *name;
    json_object_foreach (at, name, value) {
        if (json_is_number(value))
            json_object_set_new(at, name, json_sprintf("%.15g", json_number_value(value)));
        else if (!json_is_string(value))
            return false;
    }
    return json_is_object(at) && json_is_string(get(point, "label")) && get_number(point, "ranks") >= 1;
}

json_t *study_read_sweep(const char *folder, Text *error) {
    json_t *study = record_read_json(folder, SWEEP_MANIFEST, error), *point;
    if (!study)
        return NULL;
    if (json_array_size(get(study, "points")) == 0 || get_number(study, "repeat") < 1)
        text_add(error, "%s/" SWEEP_MANIFEST " is damaged: it lacks its points, or how often to repeat them",
                 folder);
    JSON_EACH (get(study, "points"), point) {
        if (!error->length && !accept_point(point))
            text_add(error,
                     "%s/" SWEEP_MANIFEST
                     " is damaged: point %zu lacks a label, its ranks, or words or numbers under \"at\"",
                     folder, point_index + 1);
    }
    if (error->length) {
        json_decref(study);
        return NULL;
    }
    attach_launches(folder, get(study, "points"));
    return study;
}

/* Adds a node's value to those of the other nodes, each distinct one once. */
static void note_distinct(json_t *stack, const char *name, const char *value) {
    const char *known = get_text(stack, name);
    if (value[0] && !strstr(known, value))
        json_object_set_new(stack, name, json_sprintf("%s%s%s", known, known[0] ? "; " : "", value));
}

/* The software under test, and apart from it the machine. */
static void describe_stack(const json_t *report, json_t *software, json_t *machine) {
    static const char *const libraries[] = {"mpi", "scalapack", "blas"};
    const json_t *stack = get(report, "stack"), *build = get(report, "build"), *item;
    for (size_t i = 0; i < sizeof libraries / sizeof libraries[0]; i++)
        json_object_set_new(software, libraries[i],
                            json_sprintf("%s (%s)", get_text(get(stack, libraries[i]), "name"),
                                         get_text(get(stack, libraries[i]), "file")));
    json_object_set_new(software, "miniscf",
                        json_sprintf("%s %s, %s %s", get_text(build, "version"), get_text(build, "commit"),
                                     get_text(build, "compiler"), get_text(build, "cflags")));
    const char *name;
    json_object_foreach (get(stack, "environment"), name, item) {
        if (!starts_with(name, "SLURM_") && !starts_with(name, "PBS_"))
            json_object_set_new(software, name, json_deep_copy(item));
    }
    JSON_EACH (get(report, "settings"), item) {
        if (!same(get_text(item, "source"), "environment"))
            json_object_set(software, get_text(item, "name"), get(item, "asked"));
    }
    JSON_EACH (get(report, "nodes"), item) {
        note_distinct(software, "BLAS kernel", get_text(item, "blas_kernel"));
        note_distinct(software, "BLAS threads", text_count(get_number(item, "blas_threads"), "thread").s);
        note_distinct(software, "OS", get_text(item, "os"));
        note_distinct(software, "kernel", get_text(item, "kernel"));
        note_distinct(machine, "CPU", get_text(item, "cpu"));
    }
}

/* Whether every rank got to its end, so that the run's times are whole. */
static bool has_ended(const json_t *report) {
    const json_t *rank;
    JSON_EACH (get(report, "by_rank"), rank) {
        if (!same(get_text(rank, "state"), "finished"))
            return false;
    }
    return true;
}

json_t *study_launch(const json_t *report) {
    json_t *phases = json_object(), *result = json_object(), *findings = json_array(),
           *software = json_object(), *machine = json_object(), *item;
    JSON_EACH (get(report, "phases"), item) {
        if (!starts_with(get_text(item, "name"), "survey"))
            json_object_set_new(phases, get_text(item, "name"),
                                json_pack("{s:f, s:f, s:f}", "seconds",
                                          get_number(get(item, "seconds"), "mean"), "first_peak_bytes",
                                          get_number(get(item, "first_peak_bytes"), "max"), "peak_bytes",
                                          get_number(get(item, "peak_bytes"), "max")));
    }
    const char *name;
    json_object_foreach (get(report, "result"), name, item) {
        if (!json_is_array(item))
            json_object_set(result, name, item);
    }
    const json_t *values = get(get(report, "result"), "eigenvalues");
    if (values)
        json_object_set(result, "highest_eigenvalue", json_array_get(values, json_array_size(values) - 1));
    JSON_EACH (get(report, "findings"), item) {
        json_t *finding = json_copy(item);
        json_object_del(finding, "backtrace");
        json_array_append_new(findings, finding);
    }
    double peak = 0, gflops = 0;
    JSON_EACH (get(report, "by_rank"), item) {
        peak = get_number(item, "peak_bytes") > peak ? get_number(item, "peak_bytes") : peak;
        gflops += get_number(item, "gflops") / get_number(report, "ranks");
    }
    describe_stack(report, software, machine);
    return json_pack("{s:s, s:f, s:f, s:f, s:I, s:o, s:o, s:o, s:o, s:o, s:O*, s:O*, s:b}", "status",
                     get_text(report, "status"), "seconds", get_number(report, "seconds"), "peak_bytes", peak,
                     "gflops", gflops, "nodes", (json_int_t)json_array_size(get(report, "nodes")), "phases",
                     phases, "result", result, "findings", findings, "software", software, "machine", machine,
                     "footprint", get(get(report, "footprint"), "steady"), "fingerprint",
                     get(report, "fingerprint"), "completed",
                     get_text(report, "summary")[0] && !get(report, "stopped_by") && has_ended(report));
}

bool study_lost(const json_t *launch) {
    return !study_completed(launch) && get_number(launch, "nodes") == 0;
}

bool study_completed(const json_t *launch) {
    return json_is_true(get(launch, "completed"));
}

Sample study_sample(const json_t *point, const char *phase, const char *key) {
    Sample sample = {text_calloc(json_array_size(get(point, "launches")), sizeof(double)), 0};
    const json_t *launch;
    JSON_EACH (get(point, "launches"), launch) {
        const json_t *value = get(phase ? get(get(launch, "phases"), phase) : launch, key);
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
    JSON_EACH (get(point, "launches"), launch) {
        if (study_completed(launch))
            return launch;
    }
    return NULL;
}

bool study_is_leaf(const json_t *launch, const char *phase) {
    const char *name;
    const json_t *unused;
    json_object_foreach (get(launch, "phases"), name, unused) {
        /* A check inside a phase of the workload leaves that phase its own meaning. */
        if (starts_with(name, phase) && name[strlen(phase)] == '/' &&
            !(strchr(phase, '/') && same(name + strlen(phase), "/check")))
            return false;
    }
    return true;
}

bool study_alike_but(const json_t *a, const json_t *b, const char *axis) {
    const char *name;
    const json_t *value;
    json_object_foreach (get(a, "at"), name, value) {
        if (!same(name, axis) && !json_equal(value, get(get(b, "at"), name)))
            return false;
    }
    return true;
}
