/* mixed-nodes */
#include "diag/findings/rules.h"

enum { MOST_KINDS = 4 };

typedef struct {
    const NodeInfo *node;
    const char *hosts[TEXT_NAMED];
    size_t host_count;
    Spread gflops, wait;
} NodeKind;

static bool alike(const NodeInfo *a, const NodeInfo *b) {
    return streq(a->cpu, b->cpu) && a->cpus == b->cpus && a->cores == b->cores &&
           streq(a->blas_kernel, b->blas_kernel) && a->blas_threads == b->blas_threads;
}

static void describe_kind(const NodeKind *kind, Text *text) {
    const NodeInfo *p = kind->node;
    text_add(text, " %s: %s, %s, %s%s%s", text_list(kind->hosts, kind->host_count).s, p->cpu,
             text_count((double)(p->cores ? p->cores : p->cpus), "core").s, p->blas_kernel,
             p->blas_kernel[0] ? " kernel, " : "", text_count((double)p->blas_threads, "thread").s);
    if (kind->gflops.max > 0)
        text_add(text, ", %.1f GFLOP/s a rank", spread_mean(&kind->gflops));
    text_add(text, ", %s in MPI.", text_seconds(spread_mean(&kind->wait)).s);
}

void rule_mixed_nodes(const Summary *summary, Findings *findings) {
    NodeKind *kinds = text_calloc((size_t)summary->host_count + 1, sizeof *kinds);
    int64_t count = 0;
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++) {
        NodeKind *kind = kinds;
        while (kind->node && !alike(kind->node, host->node))
            kind++;
        if (!kind->node)
            kinds[count++] = (NodeKind){host->node};
        if (kind->host_count < TEXT_NAMED)
            kind->hosts[kind->host_count] = host->node->host;
        kind->host_count++;
        for (int64_t i = 0; i < host->rank_count; i++) {
            spread_add(&kind->gflops, host->ranks[i]->head->node.gflops, 0);
            spread_add(&kind->wait, rank_wait_seconds(host->ranks[i]), 0);
        }
    }
    if (count > 1) {
        Finding *finding = finding_add(findings, "mixed-nodes", (Numbers){});
        finding->next = "Run on one kind of node at a time. The kind that waits least in MPI is the one that "
                        "the others wait for.";
        text_add(&finding->message, "The job spans %lld kinds of node.", (long long)count);
        for (const NodeKind *kind = kinds; kind < kinds + MOST_KINDS && kind->node; kind++)
            describe_kind(kind, &finding->message);
    }
    free(kinds);
}
