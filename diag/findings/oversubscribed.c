/* oversubscribed: more threads than CPUs, by the binding or by the time that ranks stood in the run queue. */
#include "diag/findings/rules.h"

static const double LEAST_SECONDS = 0.5, MOST_QUEUED = 0.3;

bool rank_is_crowded(const Host *host, const RankHead *head, Phrase *why) {
    const NodeInfo *node = &head->node;
    long long on_host = 0, on_binding = 0;
    for (int64_t i = 0; i < host->rank_count; i++) {
        const NodeInfo *other = &host->ranks[i]->head->node;
        on_host += other->blas_threads;
        on_binding += streq(other->binding, node->binding) ? other->blas_threads : 0;
    }
    if (on_host > node->cpus)
        snprintf(why->s, sizeof why->s, "%lld busy threads share %.20s", on_host,
                 text_count((double)node->cpus, "CPU").s);
    else if (on_binding > node->bound_cpus)
        snprintf(why->s, sizeof why->s, "%lld busy threads are bound to CPU %.40s", on_binding, node->binding);
    else if (head->work_seconds > LEAST_SECONDS && head->queue_seconds > MOST_QUEUED * head->work_seconds)
        snprintf(why->s, sizeof why->s, "the ranks have CPUs enough, but something else is using them");
    else
        return false;
    return true;
}

void rule_oversubscribed(const Summary *summary, Findings *findings) {
    Numbers ranks = {};
    const RankHead *worst = nullptr;
    Phrase cause = {""}, why;
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++)
        for (int64_t i = 0; i < host->rank_count; i++) {
            const RankHead *head = host->ranks[i]->head;
            if (!rank_is_crowded(host, head, &why))
                continue;
            numbers_add(&ranks, head->rank);
            if (!worst || head->queue_seconds > worst->queue_seconds) {
                worst = head;
                cause = why;
            }
        }
    if (!worst)
        return;
    numbers_sort(&ranks);
    Finding *finding = finding_add(findings, "oversubscribed", ranks);
    finding->next = "Give each thread a core of its own before you trust the times.";
    text_add(&finding->message, "On %s, %s.", worst->node.host, cause.s);
    if (worst->cpu_seconds > 0)
        text_add(&finding->message, " Of %s, rank %lld ran for %s and waited %s for a CPU.",
                 text_seconds(worst->work_seconds).s, (long long)worst->rank,
                 text_seconds(worst->cpu_seconds).s, text_seconds(worst->queue_seconds).s);
}
