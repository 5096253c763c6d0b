/* `deletions LIST SEED` deletes lines at random, with all that needs them, and keeps single lines with all that
 * they need. Each outcome must pass the rehearsal, and most must be shorter. */
#include "app/deck/tied_list.h"
#include "kernels/failure.h"
#include "kernels/list/rehearsal.h"
#include "kernels/random.h"

enum { TRIALS = 60 };

static void choose_lines(const TiedList *tied, uint64_t *dice, bool deletes, bool *kept) {
    const size_t count = tied->list.count;
    memset(kept, false, count);
    for (int i = 0; i < 3; i++) {
        const size_t line = (*dice = random_mix(*dice)) % count;
        const Role role = list_call(&tied->list, &tied->list.lines[line])->signature->role;
        kept[line] = !deletes || (role != ROLE_START && role != ROLE_COMPLETE);
    }
    if (!deletes)
        return ties_keep_needed(&tied->ties, kept, 0);
    ties_drop_dependants(&tied->ties, kept);
    for (size_t i = 0; i < count; i++)
        kept[i] = !kept[i];
}

int main(int count, char **words) {
    ListSource source;
    TiedList *tied =
        count == 3 && !list_source_read(words[1], &source) ? tied_list_of_text(source.text.data, ".") : nullptr;
    if (!tied)
        return 2;
    uint64_t dice = strtoull(words[2], nullptr, 10);
    bool *kept = text_calloc(tied->list.count, sizeof *kept), valid = true;
    int shorter = 0;
    for (int trial = 0; trial < TRIALS && valid; trial++) {
        choose_lines(tied, &dice, trial % 2, kept);
        TiedList *left = tied_list_rewritten(tied, &(Rewrite){kept});
        valid = left && list_rehearse(&left->list, left->list.count, false) == 0;
        shorter += valid && left->list.count < tied->list.count;
        tied_list_free(left);
    }
    free(kept);
    printf("%d shorter lists. %s\n", shorter, failure.message);
    return !valid || shorter < TRIALS / 2;
}
