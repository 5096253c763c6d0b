#include "diag/record/solves.h"

bool record_solve(const Record *record, bool saved, RecordedSolve *found) {
    const RankHead *head = record->rank_count ? record->ranks[0].head : nullptr;
    found->keys = (Pairs){};
    if (!head || head->rank != 0 || (saved && (head->solves.saved_solve <= 0 || head->solves.save_error[0])) ||
        !solve_find(record->ranks, saved ? head->solves.saved_solve : 0, &found->solve))
        return false;
    solve_keys(&found->solve, &found->keys);
    solve_differences(&found->solve, head->node.blas_threads, found->differences);
    if (!saved)
        return true;
    pairs_set(&found->keys, "", "steps", "3");
    pairs_set(&found->keys, "", "problem", "%s", head->solves.saved_overlap ? "generalized" : "standard");
    pairs_set(&found->keys, "", "matrix", WATCH_MATRIX);
    if (head->solves.saved_overlap)
        pairs_set(&found->keys, "", "overlap", WATCH_OVERLAP);
    return true;
}
