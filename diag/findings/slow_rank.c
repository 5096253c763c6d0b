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

/* The run is taken as the busiest rank's work, which follows its share and speed, and a rest that stays. */
static void predict(const Summary *summary, const Numbers *slow_ranks, double (*speed)(const Rank *),
                    Finding *finding) {
    const Record *record = summary->record;
    size_t slow_count;
    const char **slow_hosts = summary_hosts(summary, slow_ranks, &slow_count);
    double busiest = 0, whole = 0, work = 0, all_speeds = 0, others = 0, least_other = HUGE_VAL;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        const double busy = fmax(rank->head->work_seconds - rank_wait_seconds(rank), 0);
        bool stays = true;
        for (size_t i = 0; i < slow_count; i++)
            stays &= !streq(slow_hosts[i], rank->head->node.host);
        busiest = fmax(busiest, busy);
        whole = fmax(whole, rank->head->work_seconds);
        work += busy * speed(rank);
        all_speeds += speed(rank);
        others += stays;
        least_other = stays ? fmin(least_other, speed(rank)) : least_other;
    }
    free(slow_hosts);
    const double rest = whole - busiest, shared = rest + work / all_speeds,
                 without = rest + work / (others * least_other);
    text_add(&finding->message, " The run took %s. With the work shared by speed it would take about %s",
             text_seconds(whole).s, text_seconds(shared).s);
    if (others > 0 && least_other > 0)
        text_add(&finding->message, ", and on the other hosts' %s alone about %s", text_count(others, "rank").s,
                 text_seconds(without).s);
    text_add(&finding->message, ".");
    finding_real(finding, "balanced_seconds", shared);
    finding_real(finding, "without_seconds", without);
    finding->next =
        !(without < 0.95 * whole)
            ? "Keep these hosts, but give them less work; workload=halo does so with balance=on."
            : "Run again without these hosts, or give them less work; workload=halo does so with balance=on.";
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
    predict(summary, &ranks, compute_speed(slowest) > 0 ? compute_speed : speed, finding);
    finding_real(finding, "slowdown", reference / speed(slowest));
    finding_real(finding, "wait_seconds", wait);
    return true;
}

/* The median share of their time that a host's ranks spent in MPI. */
static double waiting_share(const Host *host, double seconds) {
    double *waits = text_calloc((size_t)host->rank_count, sizeof *waits);
    for (int64_t i = 0; i < host->rank_count; i++)
        waits[i] = rank_wait_seconds(host->ranks[i]);
    statistics_sort(waits, (size_t)host->rank_count);
    const double share = statistics_median(waits, (size_t)host->rank_count) / seconds;
    free(waits);
    return share;
}

/* Nothing measures a watched program's hosts, so their waits are all that is known. */
static void report_awaited(const Summary *summary, Findings *findings) {
    static const double LEAST_LOSS = 0.25, LEAST_SECONDS = 2;
    double seconds = 0, most = 0, least = 1;
    for (const Rank *rank = summary->record->ranks; rank < summary->record->ranks + summary->record->rank_count;
         rank++)
        seconds = fmax(seconds, rank->head->work_seconds);
    for (const Host *host = summary->hosts;
         seconds >= LEAST_SECONDS && host < summary->hosts + summary->host_count; host++)
        most = fmax(most, waiting_share(host, seconds));
    Numbers ranks = {};
    for (const Host *host = summary->hosts; most > 0 && host < summary->hosts + summary->host_count; host++) {
        const double share = waiting_share(host, seconds);
        for (int64_t i = 0; share <= fmin(most / 2, most - LEAST_LOSS) && i < host->rank_count; i++)
            numbers_add(&ranks, host->ranks[i]->head->rank);
        least = fmin(least, share);
    }
    if (ranks.count == 0)
        return;
    numbers_sort(&ranks);
    Finding *finding = finding_add(findings, "slow-rank", ranks);
    text_add(&finding->message,
             "The other hosts wait for %s (%s): their ranks spend up to %.0f%% of the run in MPI, against "
             "%.0f%% there. It is slower, or has more of the work.",
             summary_host_list(summary, &ranks).s, numbers_as_ranks(&ranks).s, 100 * most, 100 * least);
    finding->next = "Run inputs/mixed-nodes.deck on the same hosts, which measures their speed on even shares.";
    finding_real(finding, "wait_seconds", (most - least) * seconds);
}

void rule_slow_rank(const Summary *summary, Findings *findings) {
    const double factor = summary->run.limits.slow_threshold;
    if (summary->run.watched)
        report_awaited(summary, findings);
    else if (!report_slow(summary, findings, calibrated_speed, factor))
        report_slow(summary, findings, compute_speed, factor);
}
