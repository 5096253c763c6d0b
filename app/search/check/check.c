/* The course of a check: the SCF, the known faults, the search, and the shrinking of what was found. */
#include "app/search/check/check.h"

#include "app/deck/shipped.h"
#include "app/search/launch.h"
#include "diag/probe/phase.h"
#include "diag/study/checks.h"
#include "kernels/failure.h"

#include <math.h>

static const double LONG_BUDGET = 600, MOST_FOR_SHRINKING = 0.4, MOST_FOR_KNOWN = 0.3, PROGRESS_SECONDS = 10;

static void save(const Check *check) {
    Text error = {};
    if (!check_save(check, &error))
        failure_set(BAD_INPUT, nullptr, "%s", error.data);
    text_free(&error);
}

/* Open MPI refuses more ranks than cores unless it is told. */
static Attempt launch_reference(Check *check, Candidate *candidate) {
    Attempt attempt = attempt_run(check, candidate, check->budget, true);
    json_t *output = launch_output(attempt.folder, "not enough slots");
    if (!attempt.report && streq(check->launcher, DEFAULT_LAUNCHER) &&
        starts_with(json_string_value(output), "not enough slots")) {
        check->launcher = "mpirun --oversubscribe -np {ranks}";
        attempt_free(&attempt);
        attempt = attempt_run(check, candidate, check->budget, true);
    }
    json_decref(output);
    return attempt;
}

static double seconds_to_start(const json_t *report) {
    const json_t *phase;
    JSON_EACH (json_object_get(report, "phases"), phase) {
        if (streq(json_text_at(phase, "name"), "mpi_init"))
            break;
    }
    return json_number_at(json_object_get(phase, "seconds"), "max");
}

/* It also shows whether the launcher works, what the stack is, and how long a launch takes. */
static bool run_reference(Check *check) {
    char *geometry = shipped_path("geometries/" CHECK_GEOMETRY);
    Candidate candidate = {.ranks = check->most_ranks};
    pairs_set(&candidate.keys, "", "geometry", "%s", geometry);
    check->patience = 30;
    Attempt attempt = launch_reference(check, &candidate);
    check->reference = attempt.report ? json_incref(attempt.report)
                                      : json_pack("{s:o}", "lost", launch_output(attempt.folder, nullptr));
    check->patience = fmax(1, 3 * seconds_to_start(attempt.report));
    check->tallies[TALLY_SCF].tried = attempt.report != nullptr;
    check->tallies[TALLY_SCF].passed =
        attempt.report && !attempt.fault && !check_energy_is_wrong(attempt.report);
    if (attempt.fault)
        fault_add(check, &attempt, &candidate,
                  &(Origin){check->tallies[TALLY_SCF].name, "the SCF", .index = -1});
    const bool can_go_on = attempt.report && !streq(json_text_at(attempt.fault, "id"), "mixed-mpi") &&
                           json_number_at(attempt.report, "ranks") == (double)check->most_ranks;
    if (attempt.report && !attempt.fault && !can_go_on)
        json_object_set_new(
            check->reference, "lost",
            json_string("the run had another number of ranks: use the launcher of this build's MPI library"));
    attempt_free(&attempt);
    candidate_free(&candidate);
    free(geometry);
    return can_go_on;
}

static void try_known(Check *check, Known *known) {
    Tally *tally = &check->tallies[TALLY_KNOWN];
    Candidate candidate = {.settings = pairs_copy(&known->settings), .ranks = known->ranks};
    const bool is_list = strstr(known->path, ".calls");
    pairs_set(&candidate.keys, "", is_list ? "calls" : "", "%s", known->path);
    if (is_list)
        pairs_set(&candidate.keys, "", "workload", "replay");
    bool fails = false;
    known->passed = true;
    for (int64_t launch = 0; launch < known->launches && !fails; launch++) {
        Attempt attempt =
            attempt_run(check, &candidate, known->slow ? LONG_BUDGET / 4 : 15 * check->patience, true);
        known->passed &= streq(json_text_at(attempt.report, "status"), "ok");
        fails = attempt.fault;
        if (fails)
            fault_add(check, &attempt, &candidate,
                      &(Origin){tally->name, known->routine.s, known->op.s[0] ? known->op.s : nullptr,
                                "the listed type", -1, known});
        attempt_free(&attempt);
    }
    tally->tried += fails || known->passed;
    tally->passed += known->passed;
    tally->skipped += !fails && !known->passed;
    candidate_free(&candidate);
}

/* Another library's settings would change nothing. */
static bool is_for_this_stack(const Check *check, const Known *known) {
    bool offered = known->settings.count == 0;
    for (size_t i = 0; i < check->remedies.count && !offered; i++)
        offered = pairs_get(&check->remedies.items[i].settings, known->settings.items[0].name);
    return offered;
}

static void run_known(Check *check) {
    for (Known *known = check->known.items; known < check->known.items + check->known.count; known++) {
        if (!is_for_this_stack(check, known))
            continue;
        if (known->ranks > check->most_ranks || (known->slow && check->budget < LONG_BUDGET) ||
            check_time_left(check) < (1 - MOST_FOR_KNOWN) * check->budget)
            check->tallies[TALLY_KNOWN].skipped++;
        else
            try_known(check, known);
    }
}

static bool has_algorithms(const Check *check) {
    for (size_t i = 0; i < check->remedies.count; i++)
        if (streq(check->remedies.items[i].kind.s, "algorithm"))
            return true;
    return false;
}

static void make_lanes(Check *check) {
    for (int i = 0; i < check->area_count; i++) {
        const Area *area = &check->areas[i];
        int64_t before = 0;
        for (int64_t k = 0; k < word_count(area->ranks) && (area->kind != AREA_FORCED || has_algorithms(check));
             k++) {
            const Phrase word = word_at(area->ranks, k);
            const int64_t ranks = streq(word.s, "most") ? check->most_ranks : strtol(word.s, nullptr, 10);
            if (ranks > before && ranks <= check->most_ranks)
                check->lanes[check->lane_count++] = (Lane){area, &check->tallies[i], before = ranks};
        }
    }
}

/* The one that has had the least of its share. One that has had nothing comes first, by its area's order. */
static Lane *next_lane(Check *check) {
    Lane *best = nullptr;
    for (Lane *lane = check->lanes; lane < check->lanes + check->lane_count; lane++) {
        const bool is_through = lane->area->cases > 0 && lane->next >= lane->area->cases;
        const bool goes_first = lane->area->draw == draw_operator_case && lane->seconds < 0.15 * check->budget;
        if (!is_through && goes_first)
            return lane;
        if (!is_through && (!best || lane->seconds / lane->area->share < best->seconds / best->area->share))
            best = lane;
    }
    return best;
}

static void print_progress(const Check *check) {
    int64_t tried = 0;
    for (int i = 0; i < TALLIES; i++)
        tried += check->tallies[i].tried;
    printf("%4.0f s  %s, %s\n", phase_clock() - check->started, text_count((double)tried, "case").s,
           text_count((double)check->fault_count, "fault").s);
    fflush(stdout);
}

static void search(Check *check) {
    double printed = phase_clock();
    for (Lane *lane; (lane = next_lane(check));) {
        const double start = phase_clock();
        const double left =
            check_time_left(check) - fmin(faults_shrinking_seconds(check), MOST_FOR_SHRINKING * check->budget);
        if (left < 3 * check->patience)
            return;
        lane_advance(check, lane, fmin(check->budget / 150, left));
        lane->seconds += phase_clock() - start;
        if (phase_clock() - printed > PROGRESS_SECONDS) {
            printed = phase_clock();
            print_progress(check);
            save(check);
        }
    }
}

static char *stack_names(const json_t *report) {
    const json_t *stack = json_object_get(report, "stack");
    return text_format("%s %s", json_text_at(json_object_get(stack, "mpi"), "name"),
                       json_text_at(json_object_get(stack, "blas"), "name"));
}

int check_run(Check *check) {
    check->started = phase_clock();
    check->scratch = text_format("%s/scratch", check->folder);
    check->area_count = areas_list(check->areas);
    for (int i = 0; i < check->area_count; i++)
        check->tallies[i].name = check->areas[i].name;
    check->tallies[TALLY_KNOWN].name = "known faults";
    check->tallies[TALLY_SCF].name = "SCF energy";
    record_make_folder(check->scratch); /* a failure shows in the first write */
    save(check);
    if (!failure.id[0] && run_reference(check)) {
        char *stack = stack_names(check->reference);
        remedies_read(stack, &check->remedies);
        free(stack);
        make_lanes(check);
        if (!check->no_known)
            run_known(check);
        for (int round = 0; round < 2; round++) {
            search(check);
            faults_shrink(check);
        }
        check->finished = !launch_interrupted();
    }
    record_remove_tree(check->scratch);
    if (!failure.id[0])
        save(check);
    return failure.id[0] != '\0';
}

void check_free(Check *check) {
    for (Fault *fault = check->faults; fault < check->faults + check->fault_count; fault++) {
        pairs_free(&fault->settings);
        index_free(&fault->also);
    }
    free(check->faults);
    free(check->scratch);
    json_decref(check->reference);
    known_free(&check->known);
    remedies_free(&check->remedies);
    index_free(&check->failing_operations);
    index_free(&check->troubles);
    index_free(&check->unconfirmed);
    numbers_free(&check->trouble_costs);
}
