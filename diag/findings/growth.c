/* memory-growth. The rises of all ranks that have one cause make one finding. */
#include "diag/findings/growth.h"

#include <math.h>

enum { MOST_CAUSES = 8 };

typedef struct {
    Rise worst; /* the largest single rise */
    Blame blame;
    double *per_step, *per_second; /* for each rank of the record, the sum of its rises */
} Cause;

static const char *library_of(const Rise *rise) {
    return rise->owner ? rise->owner->library : "";
}

static bool is_counted(Resource resource) {
    return resource == RESOURCE_DESCRIPTORS || resource == RESOURCE_THREADS;
}

/* An MPI library is many files, and so is the memory behind its handles. */
static bool shares_cause(const Cause *cause, const Rise *rise, const Blame *blame) {
    const bool of_mpi = streq(blame->source, "mpi") || (blame->unreleased.s[0] && cause->blame.unreleased.s[0]);
    return (cause->worst.resource == rise->resource || (cause->worst.owner && rise->owner)) &&
           streq(cause->blame.source, blame->source) &&
           (of_mpi || streq(library_of(&cause->worst), library_of(rise)));
}

static bool outweighs(const Rise *a, const Rise *b) {
    if ((a->shape == GROWTH_UNDECIDED) != (b->shape == GROWTH_UNDECIDED))
        return b->shape == GROWTH_UNDECIDED;
    return a->per_second > b->per_second;
}

static Phrase amount_text(Resource resource, double amount) {
    Phrase phrase = text_bytes(amount);
    if (is_counted(resource))
        snprintf(phrase.s, sizeof phrase.s, "%.3g", amount);
    return phrase;
}

static const char *subject_of(const Rise *rise) {
    static const char *const subjects[] = {[RESOURCE_ALLOCATED] = "Memory",
                                           [RESOURCE_SHARED_PAGES] = "Shared memory in use",
                                           [RESOURCE_RESIDENT] = "Resident memory",
                                           [RESOURCE_DESCRIPTORS] = "The number of open files",
                                           [RESOURCE_THREADS] = "The number of threads"};
    return subjects[rise->resource];
}

static void describe_span(const Rise *rise, Text *text) {
    if (rise->by_clock)
        text_add(text, "from %s to %s into the run.", text_seconds(rise->first->seconds).s,
                 text_seconds(rise->last->seconds).s);
    else
        text_add(text, "from step %lld to %lld.", (long long)rise->first->step, (long long)rise->last->step);
}

static void describe_rise(const Summary *summary, const Cause *cause, Finding *finding) {
    const Rise *rise = &cause->worst;
    const double *rates = rise->by_clock ? cause->per_second : cause->per_step;
    Spread rate = {};
    for (int64_t i = 0; i < summary->record->rank_count; i++)
        if (rates[i] > 0)
            spread_add(&rate, rates[i], i);
    Text *text = &finding->message;
    text_add(text, "%s ", subject_of(rise));
    if (rise->shape == GROWTH_UNDECIDED) {
        text_add(text, "rose by %s", amount_text(rise->resource, rise->amount).s);
    } else {
        text_add(text, "grows by ");
        if (rate.min < 0.9 * rate.max)
            text_add(text, "between %s and ", amount_text(rise->resource, rate.min).s);
        text_add(text, "%s a %s", amount_text(rise->resource, rate.max).s, rise->by_clock ? "second" : "step");
    }
    text_add(text, " on %s (%s), %s", numbers_as_ranks(&finding->ranks).s,
             summary_host_list(summary, &finding->ranks).s,
             rise->shape == GROWTH_STEADY   ? "steadily "
             : rise->shape == GROWTH_BURSTS ? "in bursts "
                                            : "");
    describe_span(rise, text);
}

static void describe_owner(const Cause *cause, Finding *finding) {
    const Rise *rise = &cause->worst;
    const OwnerEntry *owner = rise->owner;
    Text *text = &finding->message;
    if (rise->resource == RESOURCE_RESIDENT)
        text_add(text, rise->rank->head->allocations_seen
                           ? " No file's allocations grow with it, so its owner is not known."
                           : " The program's allocator could not be watched, so its owner is not known.");
    if (!owner)
        return;
    text_add(text, owner->shared_pages ? " Its segments were mapped" : " It is allocated");
    if (owner->library[0])
        text_add(text, " by %s%s%s%s", owner->function, owner->function[0] ? " in " : "",
                 owner->party == PARTY_PRELOAD   ? "the preloaded "
                 : owner->party == PARTY_PROGRAM ? "the program "
                                                 : "",
                 owner->library);
    if (finding->call.s[0])
        text_add(text, owner->other_thread ? ", on a thread of its own during %s" : " under %s",
                 finding->call.s);
    if (finding->phase.s[0])
        text_add(text, " in %s", finding->phase.s);
    if (owner->block_bytes > 0)
        text_add(text, ", lately in blocks of %s", text_bytes((double)owner->block_bytes).s);
    text_add(text, "%s.", owner->library[0] ? "" : ", by code that has no name in this record");
    if (cause->blame.unreleased.s[0])
        text_add(text, " %s So %s does not free them, and MPI is not at fault.", cause->blame.unreleased.s,
                 streq(cause->blame.source, WATCH_APPLICATION) ? "the program" : "the library that makes them");
}

/* The node that fills first, from what it had free at the start and what its ranks have taken since. */
static void describe_exhaustion(const Summary *summary, const Cause *cause, Finding *finding) {
    const Host *first = nullptr;
    double step = HUGE_VAL, seconds = HUGE_VAL;
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++) {
        double per_step = 0, per_second = 0, room = (double)host->node->memory_room;
        for (int64_t i = 0; i < host->rank_count; i++) {
            const RankHead *head = host->ranks[i]->head;
            per_step += cause->per_step[host->ranks[i] - summary->record->ranks];
            per_second += cause->per_second[host->ranks[i] - summary->record->ranks];
            room -= (double)head->peak_bytes - (double)head->ledger[LEDGER_BEFORE_INIT].resident;
        }
        const RankHead *head = host->ranks[0]->head;
        if (host->node->memory_room > 0 && per_second > 0 &&
            head->work_seconds + fmax(room, 0) / per_second < seconds) {
            seconds = head->work_seconds + fmax(room, 0) / per_second;
            step = floor((double)head->step + fmax(room, 0) / per_step);
            first = host;
        }
    }
    finding_real(finding, "out_of_memory_step", step);
    finding_real(finding, "out_of_memory_seconds", seconds);
    if (!first)
        return;
    text_add(&finding->message, " At this rate %s%s runs out of memory after %s",
             first->node->room_is_cgroup ? "the job's cgroup on " : "", first->node->host,
             text_duration(seconds).s);
    text_add(&finding->message, cause->worst.by_clock ? "." : ", near step %.0f.", step);
}

/* Warm-up shows as such once memory has been flat for as long again. */
static void describe_doubt(const Rise *rise, Finding *finding) {
    const double seconds = 3 * (rise->last->seconds - rise->rank->samples[0].seconds);
    const int64_t steps =
        rise->last->step < GROWTH_LEAST_SAMPLES ? 3 * GROWTH_LEAST_SAMPLES : 3 * (rise->last->step % INT32_MAX);
    text_add(&finding->message, " That may be warm-up, or a later stage of the work. A run of %s would decide.",
             rise->by_clock ? text_duration(seconds).s : text_count((double)steps, "step").s);
    finding_real(finding, "deciding_seconds", seconds);
    if (!rise->by_clock)
        finding_count(finding, "deciding_steps", steps);
}

static const char *advice_for(const Summary *summary, const Cause *cause) {
    const char *source = cause->blame.source;
    if (cause->worst.shape == GROWTH_UNDECIDED)
        return "Run the same case for longer.";
    if (is_counted(cause->worst.resource))
        return "Look at /proc/PID/fd and /proc/PID/task of a rank while it runs: the names there say whose "
               "they are.";
    if (streq(source, WATCH_APPLICATION))
        return cause->blame.unreleased.s[0]
                   ? "Free each of them when it is no longer needed."
                   : "Look in the program. addr2line -e turns the offsets below into lines of its source.";
    if (streq(source, "preload"))
        return "Run again without that library in LD_PRELOAD. If the growth goes, it is for that library's "
               "makers.";
    if (streq(source, "unknown"))
        return "Run again with another MPI library and another BLAS, to see which the growth follows.";
    if (summary->run.watched && !cause->blame.call.s[0] && streq(source, "library"))
        return "Check that the program releases what it gets from that library, before you write to its "
               "makers.";
    if (summary->run.watched)
        return finding_advice(summary, "memory-growth");
    return streq(source, "mpi")
               ? "Let tune look for a setting that cures it, and run the same deck with another "
                 "MPI library; if the growth goes, send both records to the MPI vendor."
               : "Run the same deck with another build of that library; if the growth goes, "
                 "send both records to its makers.";
}

static void add_figures(const Summary *summary, const Cause *cause, Finding *finding) {
    static const char *const resources[] = {"allocated", "shared", "resident", "descriptors", "threads"};
    const Rise *rise = &cause->worst;
    const int64_t worst = rise->rank - summary->record->ranks;
    finding_text(finding, "resource", resources[rise->resource]);
    finding_text(finding, "source", cause->blame.source);
    finding_real(finding, "from_seconds", rise->first->seconds);
    finding_real(finding, "to_seconds", rise->last->seconds);
    if (is_counted(rise->resource))
        return finding_real(finding, "count_per_step", cause->per_step[worst]);
    Numbers by_rank = {};
    double most = 0;
    for (int64_t i = 0; i < summary->record->rank_count; i++)
        if (cause->per_step[i] > 0) {
            numbers_add(&by_rank, llround(cause->per_step[i]));
            most = fmax(most, cause->per_step[i]);
        }
    finding_count(finding, "bytes_per_step", llround(most));
    finding_counts(finding, "bytes_per_step_by_rank", by_rank);
    finding_real(finding, "bytes_per_second", cause->per_second[worst]);
    finding_real(finding, "bytes", round(rise->amount));
    finding_flag(finding, "own_flat", rise->last->own == rise->first->own);
    if (library_of(rise)[0])
        finding_text(finding, "library", library_of(rise));
    if (rise->owner && rise->owner->function[0])
        finding_text(finding, "function", rise->owner->function);
    if (rise->owner && rise->owner->routine != LOG_NONE)
        finding_text(finding, "routine", rise->rank->routines[rise->owner->routine].name);
    if (rise->owner && rise->owner->block_bytes > 0)
        finding_count(finding, "block_bytes", rise->owner->block_bytes);
}

static void report_cause(const Summary *summary, const Cause *cause, Findings *findings) {
    const Rise *rise = &cause->worst;
    Finding *finding = finding_add(findings, "memory-growth", (Numbers){});
    for (int64_t i = 0; i < summary->record->rank_count; i++)
        if (cause->per_step[i] > 0)
            numbers_add(&finding->ranks, summary->record->ranks[i].head->rank);
    finding_locate(finding, rise->owner ? rank_phase_name(rise->rank, rise->owner->phase) : nullptr,
                   cause->blame.call.s);
    /* A program that crashed while it was setting up never came to the level that would clear it. */
    finding->warning = rise->shape == GROWTH_UNDECIDED || (rise->shape == GROWTH_BURSTS && rise->by_clock &&
                                                           streq(findings->items[0].id, "crash"));
    finding->next = advice_for(summary, cause);
    if (rise->owner && rise->owner->backtrace[0])
        finding->at.backtrace = rise->owner->backtrace;
    add_figures(summary, cause, finding);
    describe_rise(summary, cause, finding);
    describe_owner(cause, finding);
    if (finding->warning)
        describe_doubt(rise, finding);
    else if (!is_counted(rise->resource))
        describe_exhaustion(summary, cause, finding);
}

/* Growth that may be warm-up adds nothing to the rate of growth that is none. */
static void add_rise(const Record *record, const Rise *rise, const Blame *blame, Cause *cause) {
    const size_t ranks = (size_t)record->rank_count;
    if (cause->worst.shape == GROWTH_UNDECIDED && rise->shape != GROWTH_UNDECIDED)
        memset(cause->per_step, 0, 2 * ranks * sizeof(double));
    if (outweighs(rise, &cause->worst)) {
        cause->worst = *rise;
        cause->blame = *blame;
    }
    if (rise->shape == GROWTH_UNDECIDED && cause->worst.shape != GROWTH_UNDECIDED)
        return;
    cause->per_step[rise->rank - record->ranks] += rise->per_step;
    cause->per_second[rise->rank - record->ranks] += rise->per_second;
}

static int weightiest_first(const void *left, const void *right) {
    const Rise *a = &((const Cause *)left)->worst, *b = &((const Cause *)right)->worst;
    return outweighs(b, a) - outweighs(a, b);
}

void rule_growth(const Summary *summary, Findings *findings) {
    const Record *record = summary->record;
    Cause causes[MOST_CAUSES];
    size_t count = 0;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        Rise rises[MOST_RISES];
        for (int i = 0, found = growth_find(summary, rank, rises); i < found; i++) {
            const Blame blame = growth_blame(&rises[i]);
            size_t at = 0;
            while (at < count && !shares_cause(&causes[at], &rises[i], &blame))
                at++;
            if (at == MOST_CAUSES)
                continue;
            if (at == count) {
                double *rates = text_calloc(2 * (size_t)record->rank_count, sizeof *rates);
                causes[count++] = (Cause){rises[i], blame, rates, rates + record->rank_count};
            }
            add_rise(record, &rises[i], &blame, &causes[at]);
        }
    }
    qsort(causes, count, sizeof *causes, weightiest_first);
    for (size_t i = 0; i < count; i++) {
        report_cause(summary, &causes[i], findings);
        free(causes[i].per_step);
    }
}
