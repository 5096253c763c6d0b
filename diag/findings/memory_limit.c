/* memory-limit, where the deck's limit was reached. A refused allocation is in death.c. */
#include "diag/findings/findings.h"

void rule_memory_limit(const Summary *summary, json_t *findings) {
    const Record *record = summary->record;
    const double limit = record_key(record, "memory_limit");
    const RankHead *fullest = NULL;
    const char *phase = "";
    json_t *ranks = json_array();
    for (const Rank *rank = record->ranks; limit > 0 && rank < record->ranks + record->rank_count; rank++) {
        if ((double)rank->head->peak_bytes < limit)
            continue;
        json_array_append_new(ranks, json_integer(rank->head->rank));
        if (fullest && rank->head->peak_bytes <= fullest->peak_bytes)
            continue;
        fullest = rank->head;
        /* The innermost of the first phases that reached the limit. The checks come between all the others, and
         * only inherit their memory. */
        for (int64_t i = 0, outer = LOG_NONE; i < fullest->phase_count; i++)
            if (rank->phases[i].parent == outer && (double)rank->phases[i].peak_bytes >= limit &&
                !streq(basename(rank->phases[i].name), "check"))
                phase = rank->phases[outer = i].name;
    }
    if (!fullest) {
        json_decref(ranks);
        return;
    }
    Phrase ours = {""};
    if (!record_watch(record))
        snprintf(ours.s, sizeof ours.s, ", and miniscf allocated at most %.20s",
                 text_bytes((double)fullest->own_peak_bytes).s);
    const Finding finding = {"memory-limit", ranks, phase, NULL,
                             record_watch(record) ? "Set the peaks of the library's phases against the "
                                                    "application's, and look at the footprint in report --full."
                                                  : "Set the peak against miniscf plan for the same deck: what "
                                                    "is above that belongs to the libraries."};
    json_t *added = finding_add(
        findings, finding, "The memory_limit of %s was reached on %s. Rank %lld peaked at %s%s%s%s.",
        text_bytes(limit).s, text_ranks(ranks).s, (long long)fullest->rank,
        text_bytes((double)fullest->peak_bytes).s, phase[0] ? " after crossing it in " : "", phase, ours.s);
    json_object_set_new(added, "peak_bytes", json_integer(fullest->peak_bytes));
}
