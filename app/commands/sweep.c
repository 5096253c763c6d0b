#include "app/commands/command.h"
#include "app/search/points.h"
#include "diag/probe/phase.h"
#include "diag/report/findings_json.h"
#include "diag/report/report.h"
#include "diag/study/studies.h"
#include "kernels/failure.h"
#include "kernels/random.h"

#include <errno.h>
#include <sys/file.h>

/* A new folder gets the manifest. One that holds this very sweep is taken up where it stopped, or gets
 * more launches. */
static int open_sweep(const char *folder, const json_t *manifest, FILE **log) {
    Text error = {};
    json_t *stored =
        folder_has(folder, SWEEP_MANIFEST) ? record_read_json(folder, SWEEP_MANIFEST, &error) : nullptr;
    const bool adds_launches = stored && json_number_at(stored, "repeat") < json_number_at(manifest, "repeat");
    if (adds_launches)
        json_object_set(stored, "repeat", json_object_get(manifest, "repeat"));
    if (stored && !json_equal(stored, manifest))
        text_add(&error,
                 "%s holds another sweep, and a record is never overwritten: give -o a new folder, or repeat "
                 "its command to resume it",
                 folder);
    if (!stored && !error.length && record_claim(folder, SWEEP_MANIFEST, &error))
        record_write_json(folder, SWEEP_MANIFEST, manifest, &error);
    json_decref(stored);
    char *path = text_format("%s/%s", folder, SWEEP_LAUNCHES), *runs = text_format("%s/runs", folder);
    if (!error.length && (!record_make_folder(runs) || !(*log = fopen(path, "ae"))))
        text_add(&error, "cannot write in %s: %s", folder, strerror(errno));
    if (!error.length && flock(fileno(*log), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        text_add(&error, "another miniscf is running the sweep in %s", folder);
    if (adds_launches && !error.length)
        record_write_json(folder, SWEEP_MANIFEST, manifest, &error);
    free(runs);
    free(path);
    return command_fail_with(&error);
}

static json_t *launch_point(const char *folder, const json_t *point, size_t index) {
    char *name = nullptr;
    for (int attempt = 1; !name || folder_has(folder, name); attempt++) {
        free(name);
        name = text_format("runs/%zu-%d.log", index + 1, attempt);
    }
    *strrchr(name, '.') = '\0';
    char *path = text_format("%s/%s", folder, name);
    const Launch launch = points_launch(point);
    json_t *report = launch_run(&launch, path);
    json_t *outcome = report
                          ? study_launch(report)
                          : json_pack("{s:s, s:o}", "status", "lost", "output", launch_output(path, nullptr));
    if (report && json_number_at(report, "ranks") != json_number_at(point, "ranks")) {
        json_object_set_new(outcome, "completed", json_false());
        study_finding_add(
            json_object_get(outcome, "findings"),
            (StudyFinding){"mixed-mpi", .next = "Use the launcher that belongs to this build's MPI library."},
            "The run had %s, not the number asked for.", text_count(json_number_at(report, "ranks"), "rank").s);
    }
    json_object_update_new(outcome, json_pack("{s:I, s:s}", "point", (json_int_t)index, "run", name));
    json_decref(report);
    free(path);
    free(name);
    return outcome;
}

/* Every point is launched once before any is launched again, each round in a new order, so that a slow spell of
 * the machine falls on all points alike. Returns the points' indices. */
static json_t *remaining_order(const json_t *study) {
    json_t *order = json_array();
    const json_t *point;
    uint64_t dice = (uint64_t)(1e6 * journal_time());
    for (size_t round = 0; (double)round < json_number_at(study, "repeat"); round++) {
        const size_t start = json_array_size(order);
        JSON_EACH (json_object_get(study, "points"), point) {
            if (json_array_size(json_object_get(point, "launches")) <= round)
                json_array_insert_new(order,
                                      start + (dice = random_mix(dice)) % (json_array_size(order) - start + 1),
                                      json_integer((json_int_t)point_index));
        }
    }
    return order;
}

static int launch_all(const char *folder, const json_t *study, FILE *log) {
    json_t *order = remaining_order(study), *index;
    const double start = phase_clock(), total = (double)json_array_size(order);
    launch_catch_interrupts();
    JSON_EACH (order, index) {
        json_t *point = json_array_get(json_object_get(study, "points"), (size_t)json_integer_value(index));
        json_t *outcome = launch_point(folder, point, (size_t)json_integer_value(index));
        const double done = (double)index_index + 1;
        /* The line break comes first, to close a line that a kill cut short. */
        if (!launch_interrupted() || study_completed(outcome)) {
            json_array_append(json_list_at(point, study_lost(outcome) ? "lost" : "launches"), outcome);
            if (fputc('\n', log) < 0 || json_dumpf(outcome, log, JSON_COMPACT) != 0 || fflush(log) != 0)
                failure_set(BAD_INPUT, nullptr, "cannot write in %s: %s", folder, strerror(errno));
            printf("%4.0f/%.0f  %s: %s, %s", done, total, json_text_at(point, "label"),
                   json_text_at(outcome, "status"), text_seconds(json_number_at(outcome, "seconds")).s);
            printf(done < total ? "; about %s left\n" : "\n",
                   text_seconds((phase_clock() - start) / done * (total - done)).s);
        }
        json_decref(outcome);
        if (launch_interrupted() || failure.id[0])
            break;
    }
    json_decref(order);
    if (launch_interrupted())
        puts("interrupted: the same command resumes the sweep");
    return failure.id[0] != '\0';
}

static int run_sweep(const char *folder, FILE *log) {
    Text error = {};
    json_t *study = study_read_sweep(folder, &error);
    if (!study || launch_all(folder, study, log)) {
        command_fail_with(&error);
        json_decref(study);
        return command_refuse();
    }
    json_t *summary = sweep_summary(study);
    if (!record_write_json(folder, SWEEP_SUMMARY, summary, &error))
        fprintf(stderr, "miniscf: %s\n", error.data);
    text_free(&error);
    json_decref(summary);
    putchar('\n');
    const int status = command_print(sweep_report(study), nullptr, "text", false);
    json_decref(study);
    return status;
}

static int sweep_main(int count, char **words) {
    const char *folder = nullptr, *launcher = DEFAULT_LAUNCHER, *repeat_text = nullptr;
    bool weak = false, dry = false;
    int64_t repeat = 1;
    const Option options[] = {
        {"-o", &folder, nullptr},   {"--launcher", &launcher, nullptr}, {"--repeat", &repeat_text, nullptr},
        {"--weak", nullptr, &weak}, {"--dry-run", nullptr, &dry},       {0}};
    if (command_options(&count, words, options) || command_count("--repeat", repeat_text, 1000, &repeat) ||
        (!folder && !dry && failure_set(BAD_INPUT, nullptr, "sweep needs -o DIR")))
        return command_refuse();
    json_t *manifest = json_pack("{s:i, s:I}", "format", RECORD_FORMAT, "repeat", (json_int_t)repeat);
    FILE *log = nullptr;
    int status = 0;
    if (points_build(count, words, launcher, weak, manifest) || (!dry && open_sweep(folder, manifest, &log)))
        status = command_refuse();
    else if (dry)
        printf("OK: %s, each to be launched %s\n",
               text_count((double)json_array_size(json_object_get(manifest, "points")), "point").s,
               text_count((double)repeat, "time").s);
    else
        status = run_sweep(folder, log);
    if (log)
        fclose(log);
    json_decref(manifest);
    return status;
}

const Command command_sweep = {
    .name = "sweep",
    .run = sweep_main,
    .usage = "miniscf sweep [DECK] ranks=1,2,4 key=a,b env.NAME=x,y [--repeat N] [--launcher T] -o DIR",
    .summary = "launch a deck over ranks, keys, settings and builds",
    .help = "Launches every combination of the listed values, each repeat as a launch of its own, in\n"
            "shuffled order. The same command resumes an interrupted sweep. Write \\, for a comma within a\n"
            "value.\n\n"
            "  ranks=, ppn=     ranks, and ranks on a node\n"
            "  env.NAME=        values of a variable; `unset` removes it\n"
            "  build=           miniscf programs, each as PROGRAM or PROGRAM:LAUNCHER\n"
            "  --repeat N       launches of each point; 1 by default, and compare wants 7\n"
            "  --weak           grow n with the square root of the ranks\n"
            "  --dry-run        check every point, and launch none\n"
            "  --launcher T     a template with {ranks}, {nodes} and {ppn}; by default\n"
            "                   '" DEFAULT_LAUNCHER "'",
    .takes_keys = true,
};
