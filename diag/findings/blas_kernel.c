/* blas-kernel: OpenBLAS, or ELPA, runs code for an older vector unit than the CPU has. */
#include "diag/findings/rules.h"

/* Kernels are listed by what they lack, so that one newer than this list is never blamed. */
static bool too_old(const NodeInfo *node) {
    static const char *const before_avx2 =
        "Katmai Prescott Core2 Penryn Dunnington Nehalem Atom Opteron Barcelona "
        "Bobcat Sandybridge Bulldozer Piledriver Steamroller";
    return (node->vector_unit[0] && in_word_list(before_avx2, node->blas_kernel)) ||
           (streq(node->vector_unit, "avx512") && in_word_list("Haswell Zen Excavator", node->blas_kernel));
}

static void report_elpa(const Record *record, Findings *findings) {
    Numbers ranks = {};
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (rank->head->elpa_is_generic && rank->head->node.vector_unit[0])
            numbers_add(&ranks, rank->head->rank);
    if (ranks.count == 0)
        return;
    Finding *finding = finding_add(findings, "blas-kernel", ranks);
    finding->next = "Use solver=elpa1, or an ELPA that was built for this CPU.";
    text_add(&finding->message, "ELPA's two-stage solver uses its generic kernel, though the CPU has vector "
                                "instructions that ELPA can be built for.");
    finding_text(finding, "library", "ELPA");
}

void rule_blas_kernel(const Summary *summary, Findings *findings) {
    report_elpa(summary->record, findings);
    const Record *record = summary->record;
    const NodeInfo *node = nullptr;
    Numbers ranks = {};
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (too_old(&rank->head->node)) {
            node = node ? node : &rank->head->node;
            numbers_add(&ranks, rank->head->rank);
        }
    if (!node)
        return;
    Finding *finding = finding_add(findings, "blas-kernel", ranks);
    finding->next = summary->run.blas_kernel_forced
                        ? "Unset OPENBLAS_CORETYPE, which forces this kernel."
                        : "Use an OpenBLAS that knows this CPU, or set OPENBLAS_CORETYPE to a newer kernel.";
    text_add(&finding->message,
             "On %s, OpenBLAS uses its %s kernel, though the CPU has %s. Matrix products may run at as "
             "little as half speed.",
             node->host, node->blas_kernel, streq(node->vector_unit, "avx2") ? "AVX2" : "AVX-512");
}
