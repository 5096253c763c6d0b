/* memory-growth */
#include "diag/probe/growth.h"
#include "diag/findings/rules.h"

#include <math.h>

/* Whether a part's growth a step is near enough to the whole's to be called its source. */
static bool explains(double part, double whole) {
    return part > 0.5 * whole && part < 2 * whole;
}

static double traced_rate(const Rank *rank, const int64_t growth[USE_KINDS], int kind) {
    return rank->head->traced_steps > 0 ? (double)growth[kind] / (double)rank->head->traced_steps : 0;
}

/* What a call takes and its caller gives back is no leak, so a call counts for no more than its phase. */
static double call_rate(const Rank *rank, const CallEntry *call, int kind) {
    const double rate = traced_rate(rank, call->growth, kind);
    return call->phase == LOG_NONE
               ? rate
               : fmin(rate, fmax(traced_rate(rank, rank->phases[call->phase].growth, kind), 0));
}

/* Freed datatypes wait in malloc's cache, where they count as in use until BLACS takes them over. That looks
 * like a kilobyte or two a step under their makers, so those are taken together, and must match the leak
 * closely. */
static bool makes_types(const CallEntry *call) {
    return starts_with(call->name, "MPI_Type_");
}

/* The MPI function whose growth over all phases comes closest to the leak, in the phase where it grew most. */
static const CallEntry *leaking_call(const Rank *rank, const Growth *growth) {
    const CallEntry *best = NULL, *end = rank->calls + rank->head->call_count;
    double least_gap = HUGE_VAL;
    for (const CallEntry *call = rank->calls; call < end; call++) {
        double sum = 0;
        bool largest = true;
        for (const CallEntry *twin = rank->calls; twin < end; twin++)
            if (streq(twin->name, call->name) || (makes_types(twin) && makes_types(call))) {
                sum += call_rate(rank, twin, growth->kind);
                largest &= twin->growth[growth->kind] <= call->growth[growth->kind];
            }
        if (largest && explains(sum, growth->bytes_per_step) &&
            (!makes_types(call) || fabs(sum / growth->bytes_per_step - 1) < 0.1) &&
            fabs(sum - growth->bytes_per_step) < least_gap) {
            least_gap = fabs(sum - growth->bytes_per_step);
            best = call;
        }
    }
    return best;
}

static const char *leaking_phase(const Rank *rank, const Growth *growth) {
    const char *best = "";
    double least_gap = HUGE_VAL;
    for (const PhaseEntry *phase = rank->phases; phase < rank->phases + rank->head->phase_count; phase++) {
        const double rate = traced_rate(rank, phase->growth, growth->kind);
        if (explains(rate, growth->bytes_per_step) && fabs(rate - growth->bytes_per_step) < least_gap) {
            least_gap = fabs(rate - growth->bytes_per_step);
            best = phase->name;
        }
    }
    return best;
}

/* Whose growth it is in a watched program. The application's own buffers may come and go too much to be read
 * from a few steps, so it also gets what the libraries' calls do not explain. */
static const char *watched_source(const Rank *rank, const Growth *growth) {
    if (rank->head->traced_steps == 0)
        return "unknown";
    double routines = 0, application = 0, mpi = 0;
    for (const PhaseEntry *phase = rank->phases; phase < rank->phases + rank->head->phase_count; phase++) {
        const double rate = traced_rate(rank, phase->growth, growth->kind);
        if (phase_is_routine(phase->name))
            routines += rate;
        else
            application += rate;
    }
    for (const CallEntry *call = rank->calls; call < rank->calls + rank->head->call_count; call++) {
        mpi += makes_types(call) ? 0 : call_rate(rank, call, growth->kind);
        if (!phase_is_routine(rank_phase_name(rank, call->phase)))
            application -= traced_rate(rank, call->growth, growth->kind);
    }

    if (fabs(application / growth->bytes_per_step - 1) < 0.1)
        return WATCH_APPLICATION;
    if (leaking_call(rank, growth) || mpi > 0.5 * growth->bytes_per_step)
        return "mpi";
    return routines > 0.5 * growth->bytes_per_step ? "library" : WATCH_APPLICATION;
}

/* Returns the next thing to try, or NULL for the usual one. */
static const char *describe_source(const Rank *rank, const char *source, double rate, Text *text) {
    const double tick = WATCH_TICK;
    if (rank->head->solves.step_solves == 0)
        text_add(text, " A step is %g s here, so that is %s a second.", tick, text_bytes(rate / tick).s);
    if (streq(source, WATCH_APPLICATION)) {
        text_add(text, " The growth is in the application's own time: the library calls that watch sees do not "
                       "explain it.");
        return "Look for the leak in the program, with a heap profiler such as heaptrack or valgrind's massif.";
    }
    if (!streq(source, "unknown"))
        text_add(text, " The growth is inside %s calls, not in the application.",
                 streq(source, "mpi") ? "MPI" : "ScaLAPACK's, BLACS's or ELPA's");
    return NULL;
}

/* The step at which the first node fills, from what it had free at the start and what its ranks have taken
 * since. */
static double exhaustion_step(const Summary *summary, const double *rates, const Host **first) {
    double earliest = HUGE_VAL;
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++) {
        double rate = 0, room = (double)host->node->memory_room;
        for (int64_t i = 0; i < host->rank_count; i++) {
            const RankHead *head = host->ranks[i]->head;
            rate += rates[host->ranks[i] - summary->record->ranks];
            room -= (double)(head->peak_bytes - head->ledger[LEDGER_BEFORE_INIT].resident);
        }
        const double step = rate > 0 ? (double)host->ranks[0]->head->step + fmax(room, 0) / rate : HUGE_VAL;
        if (host->node->memory_room > 0 && step < earliest) {
            earliest = step;
            *first = host;
        }
    }
    return floor(earliest);
}

static const StepSample *first_judged(const Rank *rank, const Growth *growth) {
    const StepSample *first = rank->samples;
    while (first->step < growth->first_step)
        first++;
    return first;
}

/* Returns whether miniscf's own allocations are flat. */
static bool describe_holdings(const Rank *rank, const Growth *growth, bool watched, Text *text) {
    static const char *const handles[COUNTED_HANDLES] = {[HANDLE_COMM] = "communicators",
                                                         [HANDLE_GROUP] = "groups",
                                                         [HANDLE_TYPE] = "datatypes",
                                                         [HANDLE_REQUEST] = "requests"};
    const StepSample *first = first_judged(rank, growth), *last = rank->samples + rank->head->sample_count - 1;
    if (!watched && last->own == first->own)
        text_add(text, " miniscf's own allocations are flat.");
    else if (!watched)
        text_add(text, " Apart from that, miniscf's own allocations changed by %s.",
                 text_bytes((double)(last->own - first->own)).s);
    for (int kind = 0; kind < COUNTED_HANDLES; kind++)
        if (2 * (last->handles[kind] - first->handles[kind]) > last->step - first->step)
            text_add(text, " Live %s rose from %lld to %lld, so their caller does not free them.",
                     handles[kind], (long long)first->handles[kind], (long long)last->handles[kind]);
    return last->own == first->own;
}

static void report_growth(const Summary *summary, Findings *findings, Numbers ranks, const double *rates,
                          const Rank *worst, const Growth *growth) {
    static const char *const kinds[USE_KINDS] = {[USE_HEAP] = "The heap",
                                                 [USE_MAPPED] = "Memory mapped past malloc",
                                                 [USE_ANONYMOUS] = "Resident memory"};
    const char *source = summary->run.watched ? watched_source(worst, growth) : NULL;
    const bool own_doing = source && streq(source, WATCH_APPLICATION);
    const CallEntry *call = own_doing ? NULL : leaking_call(worst, growth);
    const char *phase = call        ? rank_phase_name(worst, call->phase)
                        : own_doing ? WATCH_ROOT "/" WATCH_APPLICATION
                                    : leaking_phase(worst, growth);
    Numbers by_rank = {0};
    double least = growth->bytes_per_step;
    for (int64_t i = 0; i < summary->record->rank_count; i++)
        if (rates[i] > 0) {
            least = fmin(least, rates[i]);
            numbers_add(&by_rank, llround(rates[i]));
        }
    Phrase lower = {""};
    if (least < 0.9 * growth->bytes_per_step)
        snprintf(lower.s, sizeof lower.s, "%.20s to ", text_bytes(least).s);
    Text text = {0};
    text_add(&text, "%s grows by %s%s a step on %s (%s), steadily from step %lld to %lld",
             worst->head->heap_not_walked ? "Memory" : kinds[growth->kind], lower.s,
             text_bytes(growth->bytes_per_step).s, numbers_as_ranks(&ranks).s,
             summary_host_list(summary, &ranks).s, (long long)growth->first_step, (long long)growth->last_step);
    if (phase[0])
        text_add(&text, ", in %s, %s%s.", phase, call ? "under " : "but under no single MPI call",
                 call ? call->name : "");
    else
        text_add(&text, ", in no single phase.");
    const char *next = source ? describe_source(worst, source, growth->bytes_per_step, &text) : NULL;
    const bool flat = describe_holdings(worst, growth, source != NULL, &text);
    const Host *host = NULL;
    const double step = exhaustion_step(summary, rates, &host);
    if (host)
        text_add(&text, " At this rate %s%s runs out of memory near step %.0f.",
                 host->node->room_is_cgroup ? "the job's cgroup on " : "", host->node->host, step);
    Finding *finding = finding_add(findings, "memory-growth", ranks);
    finding_locate(finding, phase, call ? call->name : NULL);
    finding->next =
        next     ? next
        : source ? finding_advice(summary, "memory-growth")
        : call
            ? "Run the same deck on one node, and with another MPI library or transport; if the growth goes, "
              "send both records to the MPI vendor."
            : "Run the same deck with another solver, ScaLAPACK or BLAS, to see which the growth follows.";
    finding->message = text;
    finding_count(finding, "bytes_per_step", llround(growth->bytes_per_step));
    finding_counts(finding, "bytes_per_step_by_rank", by_rank);
    finding_flag(finding, "own_flat", flat);
    finding_real(finding, "out_of_memory_step", step);
    if (source)
        finding_text(finding, "source", source);
}

/* A program may fill, step by step, an array that it allocated at the start. */
static bool is_first_use(const Rank *rank, const Growth *growth) {
    const StepSample *first = first_judged(rank, growth), *last = rank->samples + rank->head->sample_count - 1;
    const int64_t allocated =
        last->use[USE_HEAP] + last->use[USE_MAPPED] - first->use[USE_HEAP] - first->use[USE_MAPPED];
    return growth->kind == USE_ANONYMOUS &&
           2 * allocated < last->use[USE_ANONYMOUS] - first->use[USE_ANONYMOUS];
}

void rule_growth(const Summary *summary, Findings *findings) {
    const Record *record = summary->record;
    double *rates = text_calloc((size_t)record->rank_count, sizeof *rates);
    Numbers ranks = {0};
    const Rank *worst = NULL;
    Growth fastest = {.steady = false};
    for (int64_t i = 0; i < record->rank_count; i++) {
        const Rank *rank = &record->ranks[i];
        const Growth growth = growth_estimate(rank->samples, rank->head->sample_count,
                                              (int64_t)summary->run.limits.growth_threshold);
        if (!growth.steady || (summary->run.watched && is_first_use(rank, &growth)))
            continue;
        rates[i] = growth.bytes_per_step;
        numbers_add(&ranks, rank->head->rank);
        if (growth.bytes_per_step > fastest.bytes_per_step) {
            fastest = growth;
            worst = rank;
        }
    }
    if (worst)
        report_growth(summary, findings, ranks, rates, worst, &fastest);
    free(rates);
}
