/* Many cases in one launch. Each is a step of the replay, so the step at which the run ends names the case. */
#include "app/deck/tied_list.h"
#include "app/search/check/check.h"
#include "app/search/launch.h"

#include <math.h>

/* A kind of case is left out once it has cost this many failed launches. A hang counts for more. */
enum { TROUBLE_LIMIT = 4, COST_OF_DEATH = 2 };

typedef struct {
    Check *check;
    Lane *lane;
    int64_t block;
    bool safe; /* workspaces have room to spare */
    Draw *cases;
    size_t count;
} Batch;

/* The block's number chooses each routine's algorithm. `routine` is NULL for all. */
static Pairs forced_settings(const Batch *batch, const char *routine) {
    const Remedies *remedies = &batch->check->remedies;
    Pairs settings = {};
    for (size_t first = 0, end; batch->lane->area->kind == AREA_FORCED && first < remedies->count;
         first = end) {
        const Remedy *remedy = &remedies->items[first];
        for (end = first + 1; end < remedies->count && streq(remedies->items[end].calls, remedy->calls);)
            end++;
        if (streq(remedy->kind.s, "algorithm") && (!routine || in_word_list(remedy->calls, routine)))
            PAIRS_EACH (&remedy[(size_t)batch->block % (end - first)].settings, setting)
                pairs_set(&settings, "", setting->name, "%s", setting->value);
    }
    return settings;
}

static int64_t *trouble_of(const Batch *batch, const CheckCase *made) {
    Check *check = batch->check;
    Pairs settings = forced_settings(batch, made->routine.s);
    char *forced = settings_text(&settings);
    const bool of_library = made->routine.s[0] == 'p';
    char *name = text_format("%s %lld %d %s", made->routine.s + 2 * of_library,
                             of_library ? (long long)batch->lane->ranks : 0, batch->safe, forced);
    const uint32_t number = index_add(&check->troubles, name, strlen(name));
    if (number == check->trouble_costs.count)
        numbers_add(&check->trouble_costs, 0);
    free(name);
    free(forced);
    pairs_free(&settings);
    return &check->trouble_costs.items[number];
}

static Phrase operation_of(const CheckCase *made) {
    return phrase_of("%.50s %.50s", made->op.s, made->type.s);
}

static bool is_of_operators(const Batch *batch) {
    return batch->lane->area->draw == draw_operator_case;
}

static bool is_worth_trying(const Batch *batch, const CheckCase *made) {
    const Phrase operation = operation_of(made);
    return is_of_operators(batch) ||
           (index_find(&batch->check->failing_operations, operation.s, strlen(operation.s)) < 0 &&
            *trouble_of(batch, made) < TROUBLE_LIMIT);
}

static bool has_algorithm(const Batch *batch, const CheckCase *made) {
    Pairs settings = forced_settings(batch, made->routine.s);
    const bool has = settings.count > 0;
    pairs_free(&settings);
    return has;
}

/* Up to the end of the block. */
static void draw_cases(Batch *batch) {
    const Lane *lane = batch->lane;
    const Area *area = lane->area;
    batch->cases = text_calloc((size_t)area->block, sizeof *batch->cases);
    for (int64_t index = lane->next; index < (batch->block + 1) * area->block; index++) {
        Draw draw = area_draw(area, batch->check->seed, lane->ranks, index);
        if ((area->kind != AREA_FORCED || has_algorithm(batch, &draw.made)) &&
            is_worth_trying(batch, &draw.made))
            batch->cases[batch->count++] = draw;
        else
            draw_free(&draw);
    }
}

/* A routine that has a fault may spoil a later call, though its own answer is right. */
static bool is_suspect(const Batch *batch, size_t place) {
    const Check *check = batch->check;
    const char *routine = batch->cases[place].made.routine.s;
    for (const Fault *fault = check->faults; fault < check->faults + check->fault_count; fault++)
        if (index_find(&fault->also, routine, strlen(routine)) >= 0)
            return true;
    return false;
}

/* Cases `first` to `end` - 1. To confirm a fault, only one routine's algorithm is forced, and the suspects
 * before the last case are left out. */
static Candidate candidate_of(Batch *batch, size_t first, size_t end, const char *forced_routine) {
    const Lane *lane = batch->lane;
    Candidate candidate = {pairs_copy(&batch->cases[first].made.keys), forced_settings(batch, forced_routine),
                           lane->ranks, 1};
    const bool in_steps = lane->area->kind != AREA_ALONE && end - first > 1;
    if (candidate.keys.count)
        return candidate;
    Text text = {};
    text_add(&text, "ranks %lld\n", (long long)lane->ranks);
    for (size_t i = first; i < end; i++)
        if (!forced_routine || i + 1 == end || !is_suspect(batch, i))
            text_add(&text, in_steps ? "repeat 1\n%send\n" : "%s", batch->cases[i].made.calls.data);
    candidate.calls = text.data;
    if (in_steps)
        pairs_set(&candidate.keys, "", "step", "every");
    if (lane->area->kind != AREA_ALONE)
        pairs_set(&candidate.keys, "", "growth_threshold", "1GiB");
    if (batch->safe)
        pairs_set(&candidate.keys, "", "workspace", "safe");
    return candidate;
}

/* Takes the candidate over. */
static bool confirm(const Batch *batch, const Symptom *symptom, Candidate candidate, const Origin *origin) {
    const bool shows = fault_confirm(batch->check, symptom, &candidate, origin);
    candidate_free(&candidate);
    return shows;
}

/* A fault is looked for alone and under default settings, then under its own routine's, and last after the
 * cases that went before it. */
static void follow_up(Batch *batch, size_t failed, const json_t *finding) {
    Check *check = batch->check;
    const CheckCase *made = &batch->cases[failed].made;
    const Symptom symptom = symptom_of(finding);
    const bool by_operation = is_of_operators(batch);
    const Origin origin = {batch->lane->area->name, made->routine.s, by_operation ? made->op.s : nullptr,
                           made->type.s, batch->cases[failed].index};
    const Phrase operation = operation_of(made);
    *trouble_of(batch, made) += symptom.sign == SIGN_DEATH ? COST_OF_DEATH : 1;
    if (by_operation)
        index_add(&check->failing_operations, operation.s, strlen(operation.s));
    Origin series = origin; /* the last of a series may only meet the damage that another did */
    series.routine = "a series of calls";
    series.op = nullptr;
    Pairs settings = forced_settings(batch, made->routine.s);
    const bool explained =
        fault_count_again(check, &symptom, &origin, &settings) ||
        confirm(batch, &symptom, candidate_of(batch, failed, failed + 1, "none"), &origin) ||
        (settings.count > 0 &&
         confirm(batch, &symptom, candidate_of(batch, failed, failed + 1, made->routine.s), &origin)) ||
        (failed > 0 && confirm(batch, &symptom, candidate_of(batch, 0, failed + 1, "none"), &series)) ||
        (failed > 0 && settings.count > 0 &&
         confirm(batch, &symptom, candidate_of(batch, 0, failed + 1, made->routine.s), &series));
    bool follows_suspect = false;
    for (size_t i = 0; i < failed; i++)
        follows_suspect |= is_suspect(batch, i);
    if (!explained && !follows_suspect)
        index_add(&check->unconfirmed, made->routine.s, strlen(made->routine.s));
    pairs_free(&settings);
}

/* A replay that a routine has refused leaves no record, and names the line. Returns that line's case, or the
 * first. */
static size_t refused_case(const Batch *batch, const char *folder) {
    json_t *output = launch_output(folder, CASE_CALLS ":");
    const char *place = strstr(json_string_value(output), CASE_CALLS ":");
    int64_t line = place ? strtoll(place + strlen(CASE_CALLS ":"), nullptr, 10) - 1 : 0;
    json_decref(output);
    for (size_t i = 0; i < batch->count; i++) {
        for (const char *c = batch->cases[i].made.calls.data; c && *c; c++)
            line -= *c == '\n';
        line -= 2; /* its repeat and end */
        if (line <= 0)
            return i;
    }
    return 0;
}

/* The case that the run had come to, or their count if it was through. */
static size_t case_reached(const Batch *batch, const Attempt *attempt) {
    const json_t *report = attempt->report;
    if (!report)
        return refused_case(batch, attempt->folder);
    if (!attempt->fault && streq(json_text_at(report, "status"), "ok"))
        return batch->count;
    const double step = json_object_get(attempt->fault, "step")
                            ? json_number_at(attempt->fault, "step") - 1
                            : json_number_at(json_object_get(report, "result"), "steps");
    return (size_t)fmin(fmax(step, 0), (double)batch->count - 1);
}

void lane_advance(Check *check, Lane *lane, double seconds) {
    const Area *area = lane->area;
    Batch batch = {check, lane, lane->next / area->block};
    batch.safe = area->kind == AREA_QUERIED && batch.block % 3 == 2;
    draw_cases(&batch);
    lane->next = (batch.block + 1) * area->block;
    if (batch.count > 0) {
        Candidate candidate = candidate_of(&batch, 0, batch.count, nullptr);
        if (area->kind != AREA_ALONE)
            pairs_set(&candidate.keys, "", "time_limit", "%.1f", check->patience + seconds);
        Attempt attempt = attempt_run(check, &candidate, 15 * check->patience + seconds, true);
        const size_t reached = case_reached(&batch, &attempt);
        const bool stopped = json_object_get(attempt.report, "stopped_by") && !attempt.fault;
        const int64_t passed = attempt.report || reached > 0 ? (int64_t)reached : 0;
        lane->tally->tried += passed + (attempt.fault != nullptr);
        lane->tally->passed += passed;
        lane->tally->skipped +=
            reached < batch.count && !attempt.fault && !stopped && check_time_left(check) > 0;
        if (reached < batch.count)
            lane->next = batch.cases[reached].index + (!stopped || reached == 0);
        if (attempt.fault)
            follow_up(&batch, reached, attempt.fault);
        attempt_free(&attempt);
        candidate_free(&candidate);
    }
    for (size_t i = 0; i < batch.count; i++)
        draw_free(&batch.cases[i]);
    free(batch.cases);
}
