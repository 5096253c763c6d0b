/* time-regression. A busy or throttled machine slows every phase of a launch together, so each phase is tested
 * by its ratio to the rest of the same launch. Testing many phases is paid for by a Bonferroni correction,
 * weighted by each phase's share of the time. */
#include "diag/base/statistics.h"
#include "diag/study/study_rules.h"

#include <math.h>

double study_p_higher(const json_t *base, const json_t *point, const char *phase, const char *key) {
    const Sample before = study_sample(base, phase, key), after = study_sample(point, phase, key);
    const double p = statistics_p_higher(before.values, before.count, after.values, after.count);
    free(before.values);
    free(after.values);
    return p;
}

enum { LEAST_TIMED_STEPS = 3, MOST_USEFUL_LAUNCHES = 21 };

/* A slowdown that passes the test at this level, and not at the true one, leaves the verdict open. */
static const double OPEN_ALPHA = 0.1;

static const json_t *steps_of(const json_t *launch, const char *phase) {
    return json_object_get(json_object_get(json_object_get(launch, "phases"), phase), "step_seconds");
}

static double step_seconds(const json_t *launch, const char *phase, size_t step) {
    return json_number_value(json_array_get(steps_of(launch, phase), step));
}

/* A burst of load falls on few steps, so the median over the steps passes it by. The first step is left out: it
 * holds the set-up. */
static double ratio_by_steps(const json_t *launch, const char *phase) {
    double ratios[LOG_TIMED_STEPS];
    size_t count = 0;
    for (size_t step = 1; step < json_array_size(steps_of(launch, phase)) && step < LOG_TIMED_STEPS; step++) {
        double rest = 0;
        const char *name;
        const json_t *unused;
        json_object_foreach (json_object_get(launch, "phases"), name, unused)
            rest += !streq(name, phase) && study_is_leaf(launch, name) ? step_seconds(launch, name, step) : 0;
        if (rest > 0 && step_seconds(launch, phase, step) > 0)
            ratios[count++] = step_seconds(launch, phase, step) / rest;
    }
    statistics_sort(ratios, count);
    return count >= LEAST_TIMED_STEPS ? statistics_median(ratios, count) : NAN;
}

static double ratio_of_totals(const json_t *launch, const char *phase) {
    const double seconds = json_number_at(json_object_get(json_object_get(launch, "phases"), phase), "seconds"),
                 rest = json_number_at(launch, "seconds") - seconds;
    return rest > 0 ? seconds / rest : NAN;
}

typedef double Ratio(const json_t *launch, const char *phase);

static Sample against_the_rest(const json_t *point, const char *phase, Ratio *ratio) {
    Sample sample = {text_calloc(json_array_size(json_object_get(point, "launches")), sizeof(double)), 0};
    const json_t *launch;
    JSON_EACH (json_object_get(point, "launches"), launch) {
        if (study_completed(launch) && isfinite(ratio(launch, phase)))
            sample.values[sample.count++] = ratio(launch, phase);
    }
    statistics_sort(sample.values, sample.count);
    return sample;
}

static double change_of(const json_t *base, const json_t *point, const char *phase, const char *key) {
    const double before = study_median(base, phase, key);
    return before > 0 ? study_median(point, phase, key) / before - 1 : 0;
}

typedef struct {
    const char *phase;
    double added, relative, p;
} Slowdown;

static Slowdown slowdown_by(const json_t *base, const json_t *point, const char *phase, Ratio *ratio) {
    const Sample before = against_the_rest(base, phase, ratio), after = against_the_rest(point, phase, ratio);
    const double old = statistics_median(before.values, before.count);
    const Slowdown slowdown = {
        phase, study_median(point, phase, "seconds") - study_median(base, phase, "seconds"),
        old > 0 && after.count > 0 ? statistics_median(after.values, after.count) / old - 1 : 0,
        before.count && after.count
            ? statistics_p_higher(before.values, before.count, after.values, after.count)
            : 1};
    free(before.values);
    free(after.values);
    return slowdown;
}

/* The totals are tested too: a stall in one step, or in a late one, shows nowhere else. */
static Slowdown slowdown_of(const json_t *base, const json_t *point, const char *phase) {
    const Slowdown steps = slowdown_by(base, point, phase, ratio_by_steps),
                   totals = slowdown_by(base, point, phase, ratio_of_totals);
    return steps.relative >= LEAST_TIME_EFFECT && (steps.p <= totals.p || totals.relative < LEAST_TIME_EFFECT)
               ? steps
               : totals;
}

static bool has_same_blas(const json_t *base, const json_t *point) {
    const json_t *old = json_object_get(study_example(base), "software"),
                 *new = json_object_get(study_example(point), "software");
    return streq(json_text_at(old, "blas"), json_text_at(new, "blas")) &&
           streq(json_text_at(old, "BLAS kernel"), json_text_at(new, "BLAS kernel")) &&
           streq(json_text_at(old, "BLAS threads"), json_text_at(new, "BLAS threads"));
}

/* The median, over the launches and their steps, of one phase's time against another's. */
static double ratio_between(const json_t *point, const char *phase, const char *other) {
    const json_t *launches = json_object_get(point, "launches"), *launch;
    double *ratios = text_calloc(json_array_size(launches) * LOG_TIMED_STEPS, sizeof *ratios);
    size_t count = 0;
    JSON_EACH (launches, launch) {
        for (size_t step = 1; study_completed(launch) && step < LOG_TIMED_STEPS; step++)
            if (step_seconds(launch, phase, step) > 0 && step_seconds(launch, other, step) > 0)
                ratios[count++] = step_seconds(launch, phase, step) / step_seconds(launch, other, step);
    }
    statistics_sort(ratios, count);
    const double median = count > 0 ? statistics_median(ratios, count) : NAN;
    free(ratios);
    return median;
}

/* A phase's share also rises when another gets faster. So it must have lost time itself or, on a night when the
 * machine is faster, have lost against three quarters of the other large phases, taken one by one. */
static bool is_slower_itself(const json_t *base, const json_t *point, const char *phase) {
    enum { LEAST_WITNESSES = 3 };
    if (change_of(base, point, phase, "seconds") >= LEAST_TIME_EFFECT / 2)
        return true;
    const json_t *launch = study_example(point), *unused;
    const char *other;
    int witnesses = 0, against = 0;
    json_object_foreach (json_object_get(launch, "phases"), other, unused) {
        if (streq(other, phase) || !study_is_leaf(launch, other) ||
            study_median(point, other, "seconds") < 0.01 * study_median(point, nullptr, "seconds"))
            continue;
        const double change = ratio_between(point, phase, other) / ratio_between(base, phase, other) - 1;
        witnesses += isfinite(change) != 0;
        against += change >= LEAST_TIME_EFFECT / 2;
    }
    return has_same_blas(base, point) && witnesses >= LEAST_WITNESSES && 4 * against >= 3 * witnesses;
}

/* The phase that lost the most time. With an `alpha` above 0, it is among those that also slowed against the
 * rest of their launch. */
static Slowdown worst_phase(const json_t *base, const json_t *point, double alpha) {
    const json_t *launch = study_example(point), *unused;
    const double whole = study_median(point, nullptr, "seconds");
    const char *name;
    Slowdown worst = {nullptr, 0, 0, 1};
    json_object_foreach (json_object_get(launch, "phases"), name, unused) {
        if (!study_is_leaf(launch, name) || !(strchr(name, '/') || streq(name, "grid")))
            continue;
        const double seconds = study_median(point, name, "seconds");
        Slowdown slowdown = slowdown_of(base, point, name);
        if (alpha > 0) /* without what the machine's speed explains */
            slowdown.added = seconds - seconds / (1 + slowdown.relative);
        if (slowdown.added > fmax(worst.added, 0.01 * whole) &&
            (alpha == 0 || (slowdown.p <= alpha * seconds / whole && slowdown.relative >= LEAST_TIME_EFFECT &&
                            is_slower_itself(base, point, name))))
            worst = slowdown;
    }
    return worst;
}

static void report_time(const json_t *base, const json_t *point, const Slowdown *slowdown, const char *evidence,
                        json_t *findings) {
    const double change = change_of(base, point, slowdown->phase, "seconds");
    const StudyFinding finding = {"time-regression", slowdown->phase,
                                  .next =
                                      "Undo the stack's changes one at a time; report --full on a run of each "
                                      "side shows the MPI calls in that phase."};
    json_t *added = study_finding_add(
        findings, finding, "At %s, %s went from %s to %s (%+.1f%%), %s (p = %.2g).",
        json_text_at(point, "label"), slowdown->phase ? slowdown->phase : "the run",
        text_seconds(study_median(base, slowdown->phase, "seconds")).s,
        text_seconds(study_median(point, slowdown->phase, "seconds")).s, 100 * change, evidence, slowdown->p);
    json_object_update_new(added, json_pack("{s:O, s:o, s:o}", "point", json_object_get(point, "label"),
                                            "change", number_json(change), "p", number_json(slowdown->p)));
}

TimeVerdict rule_time(const json_t *base, const json_t *point, double alpha, json_t *findings) {
    const Sample before = study_sample(base, nullptr, "seconds"),
                 after = study_sample(point, nullptr, "seconds");
    const bool enough = statistics_least_p(before.count, after.count) <= alpha / 2;
    free(before.values);
    free(after.values);
    if (!enough)
        return TIME_UNKNOWN;
    Slowdown slowdown = worst_phase(base, point, alpha);
    if (slowdown.phase) {
        const Phrase evidence =
            phrase_of("%s %+.1f%% against the rest of its own launch",
                      change_of(base, point, slowdown.phase, "seconds") < LEAST_TIME_EFFECT / 2
                          ? "but the machine was faster, and it is"
                          : "and",
                      100 * slowdown.relative);
        report_time(base, point, &slowdown, evidence.s, findings);
        return TIME_REGRESSION;
    }
    if (after.count < MOST_USEFUL_LAUNCHES && worst_phase(base, point, OPEN_ALPHA).phase)
        return TIME_OPEN;
    const double change = change_of(base, point, nullptr, "seconds"),
                 p = study_p_higher(base, point, nullptr, "seconds");
    if (change <= -LEAST_TIME_EFFECT && study_p_higher(point, base, nullptr, "seconds") <= alpha / 2)
        return TIME_FASTER;
    if (change < LEAST_TIME_EFFECT || p > alpha / 2)
        return TIME_SAME;

    /* Everything slowed together. With the same BLAS, the calibration measures the machine. */
    const json_t *old = json_object_get(study_example(base), "software"),
                 *new = json_object_get(study_example(point), "software");
    if (json_equal(old, new) ||
        (has_same_blas(base, point) &&
         (1 + change) * (1 + change_of(base, point, nullptr, "gflops")) < 1 + LEAST_TIME_EFFECT))
        return TIME_SLOWER_MACHINE;
    slowdown = worst_phase(base, point, 0);
    slowdown.p = p;
    report_time(base, point, &slowdown, "with the whole run slower on a changed stack", findings);
    return TIME_REGRESSION;
}
