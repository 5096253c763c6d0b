/* slow-rank. Time in the workload alone says little, since a rank with more blocks rightly takes longer. The
 * evidence is the calibration, or the time for each cell in a phase named "compute", whose work is the same for
 * every cell. */
#include "diag/base/statistics.h"
#include "diag/findings/rules.h"

#include <math.h>

/* Shorter phases are too noisy to compare. */
static const double LEAST_COMPUTE_SECONDS = 0.5;

static double calibrated_speed(const Rank *rank) {
    return rank->head->node.gflops;
}

/* Time spent waiting for a CPU belongs to the oversubscribed rule. */
static double compute_speed(const Rank *rank) {
    const RankHead *head = rank->head;
    for (const PhaseEntry *phase = rank->phases; phase < rank->phases + head->phase_count; phase++)
        if (strstr(phase->name, "/compute") && head->work_seconds > LEAST_COMPUTE_SECONDS &&
            phase->seconds > 0 && head->queue_seconds < 0.1 * head->work_seconds)
            return (double)head->share / phase->seconds;
    return 0;
}

/* The median speed on the fastest host: slow hosts may be the majority, and one lucky rank must not set the
 * bar. */
static double reference_speed(const Summary *summary, double (*speed)(const Rank *), const Host **fastest) {
    double *speeds = text_calloc((size_t)summary->record->rank_count, sizeof *speeds), best = 0;
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++) {
        for (int64_t i = 0; i < host->rank_count; i++)
            speeds[i] = speed(host->ranks[i]);
        statistics_sort(speeds, (size_t)host->rank_count);
        if (speeds[host->rank_count / 2] > best) {
            best = speeds[host->rank_count / 2];
            *fastest = host;
        }
    }
    free(speeds);
    return best;
}

static const Host *host_of(const Summary *summary, const Rank *rank) {
    const Host *host = summary->hosts;
    while (!streq(host->node->host, rank->head->node.host))
        host++;
    return host;
}

static void describe_cause(const Host *slow, const NodeInfo *here, const Host *fast, Text *text) {
    const NodeInfo *there = fast->node;
    if (!streq(here->blas_kernel, there->blas_kernel))
        text_add(text, " Likely cause: the BLAS kernel is %s there and %s on %s.", here->blas_kernel,
                 there->blas_kernel, there->host);
    else if (here->blas_threads != there->blas_threads)
        text_add(text, " Likely cause: %lld BLAS threads against %lld.", (long long)here->blas_threads,
                 (long long)there->blas_threads);
    else if (!streq(here->cpu, there->cpu))
        text_add(text, " Likely cause: the CPU is %s there and %s on %s.", here->cpu, there->cpu, there->host);
    else if (slow->node->cores > 0 && slow->rank_count > slow->node->cores && fast->rank_count <= there->cores)
        text_add(text, " Likely cause: %lld ranks share %lld cores there.", (long long)slow->rank_count,
                 (long long)slow->node->cores);
    else if (slow->rank_count > fast->rank_count)
        text_add(text,
                 " Likely cause: %lld ranks share that node's memory bandwidth and power, against %lld on %s.",
                 (long long)slow->rank_count, (long long)fast->rank_count, there->host);
    else
        text_add(text, " CPU model, BLAS kernel and threads are alike, which leaves the clock speed, other "
                       "load or a different library file.");
}

static bool report_slow(const Summary *summary, Findings *findings, double (*speed)(const Rank *),
                        double factor) {
    const Record *record = summary->record;
    const Host *fast = nullptr;
    const double reference = reference_speed(summary, speed, &fast);
    Numbers ranks = {};
    const Rank *slowest = nullptr;
    Spread waits[2] = {{0}}; /* of the others, and of the slow */
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        /* A rank that shares its core, and so its caches, is the oversubscribed rule's to name. */
        const bool slow = speed(rank) > 0 && speed(rank) * factor <= reference &&
                          !rank_is_crowded(host_of(summary, rank), rank->head, &(Phrase){""});
        spread_add(&waits[slow], rank_wait_seconds(rank), rank->head->rank);
        if (slow)
            numbers_add(&ranks, rank->head->rank);
        if (slow && (!slowest || speed(rank) < speed(slowest)))
            slowest = rank;
    }
    if (!slowest || !fast)
        return false;
    const double wait = fmax(spread_mean(&waits[0]) - spread_mean(&waits[1]), 0),
                 whole = slowest->head->work_seconds;
    Finding *finding = finding_add(findings, "slow-rank", ranks);
    Text *text = &finding->message;
    const char *others = fast == host_of(summary, slowest) ? "its other ranks" : fast->node->host;
    text_add(text, "On %s (%s), ", summary_host_list(summary, &ranks).s, numbers_as_ranks(&ranks).s);
    if (speed == calibrated_speed)
        text_add(text, "dgemm runs at %.1f GFLOP/s, against %.1f on %s.", speed(slowest), reference, others);
    else
        text_add(text, "a cell takes %.2f times as long as on %s, though dgemm is as fast.",
                 reference / speed(slowest), others);
    describe_cause(host_of(summary, slowest), &slowest->head->node, fast, text);
    text_add(text, " The other ranks spent %s longer in MPI, %.0f%% of the run.", text_seconds(wait).s,
             whole > 0 ? 100 * wait / whole : 0);
    finding->next =
        "Run again without these hosts or cores. Work is split evenly, so the slowest rank sets the pace.";
    finding_real(finding, "slowdown", reference / speed(slowest));
    finding_real(finding, "wait_seconds", wait);
    return true;
}

void rule_slow_rank(const Summary *summary, Findings *findings) {
    const double factor = summary->run.limits.slow_threshold;
    if (!report_slow(summary, findings, calibrated_speed, factor))
        report_slow(summary, findings, compute_speed, factor);
}
