/* blas-kernel: OpenBLAS runs code for an older vector unit than the CPU has. */
#include "diag/findings/findings.h"

/* Kernels are listed by what they lack, so that one newer than this list is never blamed. */
static bool too_old(const NodeInfo *node) {
    static const char *const before_avx2 =
        "Katmai Prescott Core2 Penryn Dunnington Nehalem Atom Opteron Barcelona "
        "Bobcat Sandybridge Bulldozer Piledriver Steamroller";
    return (node->vector_unit[0] && in_word_list(before_avx2, node->blas_kernel)) ||
           (streq(node->vector_unit, "avx512") && in_word_list("Haswell Zen Excavator", node->blas_kernel));
}

void rule_blas_kernel(const Summary *summary, json_t *findings) {
    const Record *record = summary->record;
    const NodeInfo *node = NULL;
    json_t *ranks = json_array();
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        if (too_old(&rank->head->node)) {
            node = node ? node : &rank->head->node;
            json_array_append_new(ranks, json_integer(rank->head->rank));
        }
    if (!node) {
        json_decref(ranks);
        return;
    }
    const bool forced =
        json_object_get(json_object_get(json_object_get(record->manifest, "stack"), "environment"),
                        "OPENBLAS_CORETYPE") != NULL;
    const Finding finding = {
        "blas-kernel", ranks,
        .next = forced ? "Unset OPENBLAS_CORETYPE, which forces this kernel."
                       : "Use an OpenBLAS that knows this CPU, or set OPENBLAS_CORETYPE to a newer kernel."};
    finding_add(findings, finding,
                "On %s, OpenBLAS uses its %s kernel, though the CPU has %s. Matrix products may run at as "
                "little as half speed.",
                node->host, node->blas_kernel, streq(node->vector_unit, "avx2") ? "AVX2" : "AVX-512");
}
