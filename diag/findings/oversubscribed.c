/* oversubscribed: more threads than CPUs, by the binding or by the time that ranks stood in the run queue. */
#include "diag/base/statistics.h"
#include "diag/findings/findings.h"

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

void rule_oversubscribed(const Summary *summary, json_t *findings) {
    double *numbers = text_calloc((size_t)summary->record->rank_count, sizeof *numbers);
    size_t count = 0;
    const RankHead *worst = NULL;
    Phrase cause = {""}, why;
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++)
        for (int64_t i = 0; i < host->rank_count; i++) {
            const RankHead *head = host->ranks[i]->head;
            if (!rank_is_crowded(host, head, &why))
                continue;
            numbers[count++] = (double)head->rank;
            if (!worst || head->queue_seconds > worst->queue_seconds) {
                worst = head;
                cause = why;
            }
        }
    if (worst) {
        json_t *ranks = json_array();
        statistics_sort(numbers, count);
        for (size_t i = 0; i < count; i++)
            json_array_append_new(ranks, json_integer((json_int_t)numbers[i]));
        Text text = {0};
        text_add(&text, "On %s, %s.", worst->node.host, cause.s);
        if (worst->cpu_seconds > 0)
            text_add(&text, " Of %s, rank %lld ran for %s and waited %s for a CPU.",
                     text_seconds(worst->work_seconds).s, (long long)worst->rank,
                     text_seconds(worst->cpu_seconds).s, text_seconds(worst->queue_seconds).s);
        finding_add(findings,
                    (Finding){"oversubscribed", ranks,
                              .next = "Give each thread a core of its own before you trust the times."},
                    "%s", text.data);
        text_free(&text);
    }
    free(numbers);
}
