#include "diag/record/summary.h"

#include <math.h>

/* Ranks of one run share nearly all their entries; more than this many would mean a damaged record. */
enum { MOST_PHASES = 2 * LOG_PHASES, MOST_CALLS = 4 * LOG_CALLS };

void spread_add(Spread *spread, double value, int64_t rank) {
    if (spread->count == 0 || value < spread->min)
        spread->min = value;
    if (spread->count == 0 || value > spread->max) {
        spread->max = value;
        spread->max_rank = rank;
    }
    spread->sum += value;
    spread->count++;
}

double spread_mean(const Spread *spread) {
    return spread->count ? fmin(fmax(spread->sum / (double)spread->count, spread->min), spread->max) : 0;
}

const char *rank_phase_name(const Rank *rank, int64_t phase) {
    return phase == LOG_NONE ? "" : rank->phases[phase].name;
}

bool phase_is_work(const char *phase) {
    return !starts_with(phase, "survey") && !in_word_list("mpi_init input handshake mpi_finalize", phase);
}

/* A new phase goes behind the last one inside its parent. */
static PhaseSummary *phase_summary(Summary *summary, const char *name, const char *parent, int64_t guess) {
    if (guess < summary->phase_count && streq(summary->phases[guess].name, name))
        return &summary->phases[guess];
    int64_t at = summary->phase_count;
    for (int64_t i = 0; i < summary->phase_count; i++) {
        const char *other = summary->phases[i].name;
        if (streq(other, name))
            return &summary->phases[i];
        if (parent[0] && starts_with(other, parent) && strchr("/", other[strlen(parent)]))
            at = i + 1;
    }
    if (summary->phase_count == MOST_PHASES)
        return nullptr;
    memmove(summary->phases + at + 1, summary->phases + at,
            (size_t)(summary->phase_count++ - at) * sizeof(PhaseSummary));
    summary->phases[at] = (PhaseSummary){.name = name};
    return &summary->phases[at];
}

static void add_phases(Summary *summary, const Rank *rank) {
    const int64_t number = rank->head->rank;
    double inner[LOG_PHASES] = {}, mpi[LOG_PHASES] = {};
    for (int64_t i = 0; i < rank->head->call_count; i++)
        for (int64_t phase = rank->calls[i].phase; phase != LOG_NONE; phase = rank->phases[phase].parent)
            mpi[phase] += rank->calls[i].seconds;
    double seconds[LOG_PHASES];
    /* A phase that was open at a kill has no time of its own yet, but it lasted as long as those inside it. */
    for (int64_t i = rank->head->phase_count - 1; i >= 0; i--) {
        seconds[i] = fmax(rank->phases[i].seconds, inner[i]);
        if (rank->phases[i].parent != LOG_NONE)
            inner[rank->phases[i].parent] += seconds[i];
    }
    for (int64_t i = 0; i < rank->head->phase_count; i++) {
        const PhaseEntry *entry = &rank->phases[i];
        PhaseSummary *phase = phase_summary(summary, entry->name, rank_phase_name(rank, entry->parent), i);
        if (!phase)
            continue;
        phase->calls = entry->calls > phase->calls ? entry->calls : phase->calls;
        spread_add(&phase->seconds, seconds[i], number);
        spread_add(&phase->self_seconds, seconds[i] - inner[i], number);
        spread_add(&phase->mpi_seconds, fmin(mpi[i], seconds[i]), number);
        spread_add(&phase->first_seconds, entry->first_seconds, number);
        spread_add(&phase->longest_seconds, entry->longest_seconds, number);
        spread_add(&phase->peak_bytes, (double)entry->peak_bytes, number);
        spread_add(&phase->first_peak_bytes, (double)entry->first_peak_bytes, number);
        spread_add(&phase->own_bytes, (double)entry->own_bytes, number);
        for (int step = 0; step < LOG_TIMED_STEPS; step++)
            phase->step_seconds[step] += entry->step_seconds[step];
    }
}

/* Ranks meet their calls in much the same order, so each search starts where the last one ended. */
static void add_calls(Summary *summary, const Rank *rank) {
    int64_t at = 0;
    for (int64_t i = 0; i < rank->head->call_count; i++) {
        const CallEntry *entry = &rank->calls[i];
        const char *phase = rank_phase_name(rank, entry->phase);
        int64_t tried = 0;
        for (; tried < summary->call_count; tried++, at = (at + 1) % summary->call_count)
            if (streq(summary->calls[at].name, entry->name) && streq(summary->calls[at].phase, phase))
                break;
        if (tried == MOST_CALLS)
            continue;
        if (tried == summary->call_count) {
            at = summary->call_count++;
            summary->calls[at] = (CallSummary){.name = entry->name, .phase = phase};
        }
        CallSummary *call = &summary->calls[at];
        spread_add(&call->calls, (double)entry->calls, rank->head->rank);
        spread_add(&call->bytes, (double)entry->bytes, rank->head->rank);
        spread_add(&call->seconds, entry->seconds, rank->head->rank);
        spread_add(&call->first_seconds, entry->first_seconds, rank->head->rank);
        spread_add(&call->longest_seconds, entry->longest_seconds, rank->head->rank);
    }
}

static int by_host_then_rank(const void *left, const void *right) {
    const RankHead *a = (*(const Rank *const *)left)->head, *b = (*(const Rank *const *)right)->head;
    const int order = strcmp(a->node.host, b->node.host);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static int by_lowest_rank(const void *left, const void *right) {
    const int64_t a = ((const Host *)left)->ranks[0]->head->rank,
                  b = ((const Host *)right)->ranks[0]->head->rank;
    return (a > b) - (a < b);
}

static void group_hosts(Summary *summary) {
    const size_t count = (size_t)summary->record->rank_count;
    summary->by_host = text_calloc(count, sizeof(const Rank *));
    summary->hosts = text_calloc(count, sizeof(Host));
    for (size_t i = 0; i < count; i++)
        summary->by_host[i] = &summary->record->ranks[i];
    qsort(summary->by_host, count, sizeof(const Rank *), by_host_then_rank);
    for (size_t i = 0; i < count; i++) {
        const NodeInfo *node = &summary->by_host[i]->head->node;
        if (i == 0 || !streq(node->host, summary->by_host[i - 1]->head->node.host))
            summary->hosts[summary->host_count++] = (Host){node, &summary->by_host[i], 0};
        summary->hosts[summary->host_count - 1].rank_count++;
    }
    qsort(summary->hosts, (size_t)summary->host_count, sizeof(Host), by_lowest_rank);
}

Summary summary_of(const Record *record) {
    Summary summary = {.record = record,
                       .run = manifest_of(record),
                       .phases = text_calloc(MOST_PHASES, sizeof(PhaseSummary)),
                       .calls = text_calloc(MOST_CALLS, sizeof(CallSummary))};
    for (int64_t i = 0; i < record->rank_count; i++) {
        add_phases(&summary, &record->ranks[i]);
        add_calls(&summary, &record->ranks[i]);
    }
    group_hosts(&summary);
    return summary;
}

void summary_free(Summary *summary) {
    free(summary->run.settings);
    free(summary->phases);
    free(summary->calls);
    free(summary->hosts);
    free(summary->by_host);
}

const char **summary_hosts(const Summary *summary, const Numbers *ranks, size_t *count) {
    bool *listed = text_calloc((size_t)summary->run.ranks, sizeof *listed);
    const char **names = text_calloc((size_t)summary->host_count, sizeof *names);
    for (size_t i = 0; i < ranks->count; i++)
        if (ranks->items[i] >= 0 && ranks->items[i] < summary->run.ranks)
            listed[ranks->items[i]] = true;
    *count = 0;
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++)
        for (int64_t i = 0; i < host->rank_count; i++)
            if (listed[host->ranks[i]->head->rank]) {
                names[(*count)++] = host->node->host;
                break;
            }
    free(listed);
    return names;
}

Phrase summary_host_list(const Summary *summary, const Numbers *ranks) {
    size_t count;
    const char **names = summary_hosts(summary, ranks, &count);
    const Phrase list = text_list(names, count);
    free(names);
    return list;
}

const PhaseSummary *summary_phase(const Summary *summary, const char *name) {
    for (int64_t i = 0; i < summary->phase_count; i++)
        if (streq(summary->phases[i].name, name))
            return &summary->phases[i];
    return nullptr;
}

const char *rank_call_name(const Rank *rank) {
    return rank->head->call == LOG_NONE ? "" : rank->calls[rank->head->call].name;
}

Phrase rank_position(const Rank *rank) {
    const char *phase = rank_phase_name(rank, rank->head->phase), *call = rank_call_name(rank);
    const bool after = starts_with(phase, "survey") || streq(phase, "mpi_finalize");
    Phrase phrase;
    const int length =
        starts_with(phase, WATCH_ROOT) && rank->head->solves.step_solves == 0
            ? snprintf(phrase.s, sizeof phrase.s, "at %.20s", text_seconds(rank->head->work_seconds).s)
            : snprintf(phrase.s, sizeof phrase.s, "%s step %lld",
                       after                                             ? "after"
                       : in_word_list("mpi_init input handshake", phase) ? "before"
                                                                         : "in",
                       (long long)rank->head->step + !after);
    snprintf(phrase.s + length, sizeof phrase.s - (size_t)length, "%s%.60s%s%.23s", phase[0] ? ", " : "", phase,
             call[0] ? ", " : "", call);
    return phrase;
}

double rank_wait_seconds(const Rank *rank) {
    double seconds = 0;
    for (const CallEntry *call = rank->calls; call < rank->calls + rank->head->call_count; call++) {
        const char *phase = rank_phase_name(rank, call->phase);
        if (!starts_with(phase, "survey") && !in_word_list("mpi_init handshake", phase))
            seconds += call->seconds;
    }
    return seconds;
}
