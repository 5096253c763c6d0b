/* memory-limit, where the deck's limit was reached. A refused allocation is in death.c. */
#include "diag/findings/rules.h"

void rule_memory_limit(const Summary *summary, Findings *findings) {
    const Record *record = summary->record;
    const double limit = summary->run.limits.memory_limit;
    const RankHead *fullest = nullptr;
    const char *phase = "";
    Numbers ranks = {};
    for (const Rank *rank = record->ranks; limit > 0 && rank < record->ranks + record->rank_count; rank++) {
        if ((double)rank->head->peak_bytes < limit)
            continue;
        numbers_add(&ranks, rank->head->rank);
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
    if (!fullest)
        return;
    Finding *finding = finding_add(findings, "memory-limit", ranks);
    finding_locate(finding, phase, nullptr);
    finding_count(finding, "peak_bytes", fullest->peak_bytes);
    text_add(&finding->message, "The memory_limit of %s was reached on %s. Rank %lld peaked at %s%s%s",
             text_bytes(limit).s, numbers_as_ranks(&ranks).s, (long long)fullest->rank,
             text_bytes((double)fullest->peak_bytes).s, phase[0] ? " after crossing it in " : "", phase);
    if (summary->run.watched) {
        text_add(&finding->message, ".");
        finding->next = "Set the peaks of the library's phases against the application's, and look at the "
                        "footprint in report --full.";
    } else {
        text_add(&finding->message, ", and miniscf allocated at most %s.",
                 text_bytes((double)fullest->own_peak_bytes).s);
        finding->next =
            "Set the peak against miniscf plan for the same deck: what is above that belongs to the libraries.";
    }
}
