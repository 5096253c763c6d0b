/* What has grown on a rank. */
#include "diag/findings/growth.h"

#include <math.h>

/* Growth of this size is never passed over. Smaller growth must be steady, or come in many bursts. */
static const double LARGE_BYTES = 16 << 20;
enum { FEW_BURSTS = 4, MANY_BURSTS = 12, LEAST_HANDLES = 16 };

/* The ways to say how far a run has come. A watched program's leak may follow any of the last three. */
typedef enum { BY_STEPS, BY_SOLVES, BY_CALLS, BY_SECONDS } Measure;

/* The samples that are judged. */
typedef struct {
    const Rank *rank;
    int places[LOG_SAMPLES], count;
} Timeline;

/* Samples by the clock are dense while a program calls MPI often, and would give that time too much weight. */
static Timeline timeline_of(const Rank *rank) {
    const StepSample *samples = rank->samples;
    const int count = (int)rank->head->sample_count;
    const double gap = count ? (samples[count - 1].seconds - samples[0].seconds) / (2 * LOG_SAMPLES) : 0;
    Timeline timeline = {rank};
    for (int i = 0; i < count; i++)
        if (!rank->head->samples_by_clock || i == 0 ||
            samples[i].seconds - samples[timeline.places[timeline.count - 1]].seconds >= gap)
            timeline.places[timeline.count++] = i;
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
        return (double)sample->anonymous - (double)sample->own;
    case RESOURCE_DESCRIPTORS:
        return sample->descriptors;
    case RESOURCE_THREADS:
        return sample->threads;
    default:
        return (double)rise->owner->bytes[place];
    }
}

static Series series_of(const Timeline *timeline, const Rise *rise, Measure measure) {
    Series series = {.count = timeline->count};
    for (int i = 0; i < timeline->count; i++) {
        series.progress[i] = progress_of(&rise->rank->samples[timeline->places[i]], measure);
        series.amount[i] = amount_of(rise, timeline->places[i]);
    }
    return series;
}

/* The least growth that counts in each shape. HUGE_VAL for none. */
typedef struct {
    double even, uneven, in_many_bursts, large;
    double times_noise; /* for steady growth */
} Least;

static Growth judge(const Series *series, const Least *least) {
    const double noise = least->times_noise * growth_noise(series);
    Growth growth = growth_steady(series, fmax(least->even, noise), fmax(least->uneven, noise));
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

static void set_rates(Rise *rise, Measure measure, double rate) {
    const StepSample *first = rise->first, *last = rise->last;
    const Measure steps = rise->rank->head->samples_by_clock ? BY_SOLVES : BY_STEPS;
    const double passed = progress_of(last, steps) - progress_of(first, steps);
    rise->amount = rate * (progress_of(last, measure) - progress_of(first, measure));
    rise->per_second = rise->amount / fmax(last->seconds - first->seconds, 1e-9);
    rise->by_clock =
        steps == BY_SOLVES && (passed <= 0 || first->solves == 0 || rise->rank->head->solves.step_solves == 0);
    rise->per_step = rise->by_clock ? rise->per_second * WATCH_TICK : rise->amount / passed;
}

/* Fills in the rest of `rise`, and returns whether there is one. */
static bool find_rise(const Timeline *timeline, const Least *least, Rise *rise) {
    static const Measure by_clock[] = {BY_SOLVES, BY_CALLS, BY_SECONDS};
    const bool clocked = rise->rank->head->samples_by_clock;
    for (size_t i = 0; i < (clocked ? 3 : 1) && rise->shape != GROWTH_STEADY; i++) {
        const Measure measure = clocked ? by_clock[i] : BY_STEPS;
        const Growth growth = judge_before_release(series_of(timeline, rise, measure), least);
        if (growth.shape <= rise->shape)
            continue;
        rise->shape = growth.shape;
        rise->first = &rise->rank->samples[timeline->places[growth.first]];
        rise->last = &rise->rank->samples[timeline->places[growth.last]];
        set_rates(rise, measure, growth.rate);
    }
    return rise->shape != GROWTH_NONE;
}

/* MPI's pools of buffers creep up unevenly for a long time, and the pages of a segment come into use one by
 * one. A program's own needs change from stage to stage. */
static Least least_for(const Summary *summary, const Rank *rank, const OwnerEntry *owner) {
    const double threshold = summary->run.limits.growth_threshold, uneven = GROWTH_UNEVEN_FACTOR * threshold;
    const double large = fmax(LARGE_BYTES, threshold);
    if (owner->shared_pages)
        return (Least){large, large, HUGE_VAL, large};
    if (owner->party == PARTY_PROGRAM && rank->head->samples_by_clock)
        return (Least){threshold, large / 4, HUGE_VAL, large, .times_noise = 10};
    return (Least){threshold, uneven, uneven, large};
}

/* Memory that rises with no owner's, as a fragmenting heap does by a little. Where no more is mapped, it is an
 * array that fills, and so has an end. */
static bool find_resident(const Summary *summary, const Timeline *timeline, Rise *rise) {
    const double threshold = summary->run.limits.growth_threshold, large = fmax(LARGE_BYTES, threshold);
    const double steady = rise->rank->head->allocations_seen ? large / 4 : GROWTH_UNEVEN_FACTOR * threshold;
    if (!rise->rank->head->resident_judged ||
        !find_rise(timeline, &(Least){steady, steady, HUGE_VAL, large}, rise))
        return false;
    if (2 * ((double)rise->last->mapped - (double)rise->first->mapped) < rise->amount)
        rise->shape = GROWTH_UNDECIDED;
    return rise->shape != GROWTH_UNDECIDED || rise->amount >= large;
}

int growth_find(const Summary *summary, const Rank *rank, Rise rises[MOST_RISES]) {
    const Timeline timeline = timeline_of(rank);
    int count = 0;
    double explained = 0;
    for (const OwnerEntry *owner = rank->owners; owner < rank->owners + rank->head->owner_count; owner++) {
        const Least least = least_for(summary, rank, owner);
        rises[count] = (Rise){rank, owner->shared_pages ? RESOURCE_SHARED_PAGES : RESOURCE_ALLOCATED, owner};
        if (find_rise(&timeline, &least, &rises[count]))
            explained += rises[count++].amount;
    }
    rises[count] = (Rise){rank, RESOURCE_RESIDENT};
    count += find_resident(summary, &timeline, &rises[count]) && rises[count].amount > 4 * explained;
    for (Resource resource = RESOURCE_DESCRIPTORS; resource <= RESOURCE_THREADS; resource++) {
        rises[count] = (Rise){rank, resource};
        count += find_rise(&timeline, &(Least){LEAST_HANDLES / 2.0, 2 * LEAST_HANDLES, HUGE_VAL, HUGE_VAL},
                           &rises[count]);
    }
    return count;
}
