/* What has grown on a rank. */
#include "diag/findings/growth.h"

#include <math.h>

/* Growth of this size is never passed over. Smaller growth must be steady, or come in many bursts. */
static const double LARGE_BYTES = 16 << 20;
enum { FEW_BURSTS = 4, MANY_BURSTS = 12, LEAST_HANDLES = 16, LEAST_CALLS = 200 };

/* The ways to say how far a run has come. A watched program's leak may follow any of the last three. */
typedef enum { BY_STEPS, BY_SOLVES, BY_CALLS, BY_SECONDS } Measure;

/* The samples that are judged by one measure. */
typedef struct {
    Measure measure;
    int places[LOG_SAMPLES], count;
} Timeline;

/* Samples by the clock are dense while a program calls MPI often, and would give that time too much weight. */
static Timeline timeline_of(const Rank *rank, Measure measure) {
    const StepSample *samples = rank->samples, *before = nullptr;
    const int count = (int)rank->head->sample_count;
    const double gap = count ? (samples[count - 1].seconds - samples[0].seconds) / (2 * LOG_SAMPLES) : 0;
    Timeline timeline = {measure};
    for (int i = 0; i < count; i++)
        if (measure == BY_SOLVES
                ? samples[i].solves > (before ? before->solves : 0)
                : measure == BY_STEPS || !before || samples[i].seconds - before->seconds >= gap) {
            before = &samples[i];
            timeline.places[timeline.count++] = i;
        }
    return timeline;
}

static double progress_of(const StepSample *sample, Measure measure) {
    switch (measure) {
    case BY_STEPS:
        return (double)sample->step;
    case BY_SOLVES:
        return (double)sample->solves;
    case BY_CALLS:
        return (double)sample->calls;
    default:
        return sample->seconds;
    }
}

static double amount_of(const Rise *rise, int place) {
    const StepSample *sample = &rise->rank->samples[place];
    switch (rise->resource) {
    case RESOURCE_RESIDENT:
        return (double)sample->anonymous + (double)sample->shared - (double)sample->own;
    case RESOURCE_DESCRIPTORS:
        return sample->descriptors;
    case RESOURCE_THREADS:
        return sample->threads;
    default:
        return (double)rise->owner->bytes[place];
    }
}

static Series series_of(const Timeline *timeline, const Rise *rise) {
    Series series = {.count = timeline->count};
    for (int i = 0; i < timeline->count; i++) {
        series.progress[i] = progress_of(&rise->rank->samples[timeline->places[i]], timeline->measure);
        series.amount[i] = amount_of(rise, timeline->places[i]);
    }
    return series;
}

/* The least growth that counts in each shape. HUGE_VAL for none. */
typedef struct {
    double even, uneven, in_many_bursts, large;
} Least;

static Growth judge(const Series *series, const Least *least) {
    Growth growth = growth_steady(series, least->even, least->uneven);
    if (growth.shape == GROWTH_NONE)
        growth = growth_large(series, least->in_many_bursts, MANY_BURSTS);
    return growth.shape >= GROWTH_BURSTS ? growth : growth_large(series, least->large, FEW_BURSTS);
}

/* What a program frees at its very end has still grown until then. */
static Growth judge_before_release(Series series, const Least *least) {
    const Growth whole = judge(&series, least);
    series.count = growth_before_release(&series);
    const Growth before = whole.shape >= GROWTH_BURSTS ? whole : judge(&series, least);
    return before.shape >= GROWTH_BURSTS ? before : whole;
}

/* The estimate is blind to a single jump, which a run's equal steps can afford. A watched program goes through
 * stages, so there the plain difference is the truer figure, unless it is far off. */
static void set_rates(Rise *rise, Measure measure, double rate) {
    const StepSample *first = rise->first, *last = rise->last;
    const Measure steps = rise->rank->head->samples_by_clock ? BY_SOLVES : BY_STEPS;
    const double passed = progress_of(last, steps) - progress_of(first, steps);
    rise->amount = rate * (progress_of(last, measure) - progress_of(first, measure));
    const double plain = amount_of(rise, (int)(last - rise->rank->samples)) -
                         amount_of(rise, (int)(first - rise->rank->samples));
    if (steps == BY_SOLVES && plain > rise->amount / 2 && plain < 2 * rise->amount)
        rise->amount = plain;
    rise->per_second = rise->amount / fmax(last->seconds - first->seconds, 1e-9);
    rise->by_clock =
        steps == BY_SOLVES && (passed <= 0 || first->solves == 0 || rise->rank->head->solves.step_solves == 0);
    rise->per_step = rise->by_clock ? rise->per_second * WATCH_TICK : rise->amount / passed;
}

/* In the order in which to try them. Solves come last if they ended long before the run did. */
static int choose_measures(const Rank *rank, Measure measures[3]) {
    if (!rank->head->samples_by_clock) {
        measures[0] = BY_STEPS;
        return 1;
    }
    const Timeline solves = timeline_of(rank, BY_SOLVES);
    const bool lasting = solves.count > 0 && 3 * rank->samples[solves.places[solves.count - 1]].seconds >
                                                 2 * rank->samples[rank->head->sample_count - 1].seconds;
    measures[lasting ? 0 : 2] = BY_SOLVES;
    measures[lasting ? 1 : 0] = BY_CALLS;
    measures[lasting ? 2 : 1] = BY_SECONDS;
    return 3;
}

/* A few calls in an instant are one stage of setting up, however evenly they allocate a little. */
static bool is_one_burst(const Timeline *timeline, const Rise *rise, const Growth *growth) {
    const int from = timeline->places[growth->first], to = timeline->places[growth->last];
    const StepSample *first = &rise->rank->samples[from], *last = &rise->rank->samples[to];
    return timeline->measure >= BY_CALLS && last->seconds - first->seconds < WATCH_TICK &&
           last->calls - first->calls < LEAST_CALLS &&
           amount_of(rise, to) - amount_of(rise, from) < LARGE_BYTES / 2;
}

/* Fills in the rest of `rise`, and returns whether there is one. Solves may end long before the run does, so
 * they cannot leave growth undecided. */
static bool find_rise(const Least *least, Rise *rise) {
    Measure measures[3];
    for (int i = 0, count = choose_measures(rise->rank, measures); i < count && rise->shape != GROWTH_STEADY;
         i++) {
        const Measure measure = measures[i];
        const Timeline timeline = timeline_of(rise->rank, measure);
        const Growth growth = judge_before_release(series_of(&timeline, rise), least);
        if (growth.shape <= rise->shape || (measure == BY_SOLVES && growth.shape == GROWTH_UNDECIDED) ||
            is_one_burst(&timeline, rise, &growth))
            continue;
        rise->shape = growth.shape;
        rise->first = &rise->rank->samples[timeline.places[growth.first]];
        rise->last = &rise->rank->samples[timeline.places[growth.last]];
        set_rates(rise, measure, growth.rate);
    }
    return rise->shape != GROWTH_NONE;
}

/* MPI's pools of buffers creep up unevenly for a long time, and the pages of a segment come into use one by
 * one. A watched program's own needs change from stage to stage, so its growth must stand well above them. */
static Least least_for(const Summary *summary, const Rise *rise) {
    const double threshold = summary->run.limits.growth_threshold, uneven = GROWTH_UNEVEN_FACTOR * threshold;
    const double large = fmax(LARGE_BYTES, threshold);
    if (rise->owner->shared_pages)
        return (Least){large, large, HUGE_VAL, large};
    if (rise->owner->party != PARTY_PROGRAM || !rise->rank->head->samples_by_clock)
        return (Least){threshold, uneven, uneven, large};
    const Timeline timeline = timeline_of(rise->rank, BY_SECONDS);
    const Series series = series_of(&timeline, rise);
    const double above_noise = 10 * growth_noise(&series);
    return (Least){fmax(threshold, above_noise), fmax(large / 4, above_noise), HUGE_VAL, large};
}

/* Memory that rises with no owner's, as a fragmenting heap does by a little. Where no more is mapped, it is an
 * array that fills, and so has an end. */
static bool find_resident(const Summary *summary, Rise *rise) {
    const double threshold = summary->run.limits.growth_threshold, large = fmax(LARGE_BYTES, threshold);
    const double steady = rise->rank->head->allocations_seen ? large / 4 : GROWTH_UNEVEN_FACTOR * threshold;
    if (!rise->rank->head->resident_judged || !find_rise(&(Least){steady, steady, HUGE_VAL, large}, rise))
        return false;
    if (2 * ((double)rise->last->mapped - (double)rise->first->mapped) < rise->amount)
        rise->shape = GROWTH_UNDECIDED;
    return rise->shape != GROWTH_UNDECIDED || rise->amount >= large;
}

/* New segments that fill as they come are one leak, and not two. */
static bool repeats_another(const Rise *rise, const Rise *others, int count) {
    for (const Rise *other = others; other < others + count; other++)
        if (other->shape != GROWTH_UNDECIDED && streq(other->owner->library, rise->owner->library))
            return true;
    return false;
}

int growth_find(const Summary *summary, const Rank *rank, Rise rises[MOST_RISES]) {
    int count = 0;
    double explained = 0;
    for (Resource resource = RESOURCE_ALLOCATED; resource <= RESOURCE_SHARED_PAGES; resource++)
        for (const OwnerEntry *owner = rank->owners; owner < rank->owners + rank->head->owner_count; owner++) {
            Rise rise = {rank, owner->shared_pages ? RESOURCE_SHARED_PAGES : RESOURCE_ALLOCATED,
                         .owner = owner};
            if (rise.resource != resource || repeats_another(&rise, rises, count))
                continue;
            const Least least = least_for(summary, &rise);
            if (find_rise(&least, &rise)) {
                explained += rise.amount;
                rises[count++] = rise;
            }
        }
    rises[count] = (Rise){rank, RESOURCE_RESIDENT};
    count += find_resident(summary, &rises[count]) && rises[count].amount > 4 * explained;
    for (Resource resource = RESOURCE_DESCRIPTORS; resource <= RESOURCE_THREADS; resource++) {
        rises[count] = (Rise){rank, resource};
        count += find_rise(&(Least){LEAST_HANDLES / 2.0, 2 * LEAST_HANDLES, HUGE_VAL, HUGE_VAL}, &rises[count]);
    }
    return count;
}
