#include "app/deck/from_calls.h"

#include "diag/record/solves.h"
#include "kernels/failure.h"

#include <sys/stat.h>

static int refuse_without_solve(const Record *record, bool saved) {
    if (saved)
        return failure_set(BAD_INPUT, nullptr, "%s has no saved solve; miniscf report says why",
                           record->folder);
    return failure_set(BAD_INPUT, nullptr,
                       "the calls of rank 0 in %s hold no eigensolve or factorisation to repeat",
                       record->folder);
}

static int assign_unless_set(Deck *deck, const Pair *key, const char *folder) {
    if (deck_has(deck, key->name))
        return 0;
    const bool is_file = key_find(key->name)->type == KEY_PATH;
    char *word = text_format("%s=%s%s%s", key->name, is_file ? folder : "", is_file ? "/" : "", key->value);
    const int status = deck_assign(deck, word);
    free(word);
    return status;
}

int deck_take_solve(Deck *deck) {
    Case *c = &deck->c;
    const bool saved = streq(c->solve, "saved");
    if (!c->calls[0])
        return saved && deck_fail(deck, "solve", "solve needs calls, a record's folder");
    struct stat file;
    if (!deck_has(deck, "workload") && stat(c->calls, &file) == 0 && !S_ISDIR(file.st_mode))
        return deck_assign(deck, "workload=replay");
    if (streq(c->workload, "replay"))
        return 0;
    Record record;
    Text error = {};
    RecordedSolve solve;
    if (!record_read(c->calls, &record, &error)) {
        deck_fail(deck, "calls", "%s", error.data);
        text_free(&error);
        return 1;
    }
    int status = !record_solve(&record, saved, &solve) && refuse_without_solve(&record, saved);
    PAIRS_EACH (&solve.keys, key) {
        status = status || assign_unless_set(deck, key, record.folder);
    }
    pairs_free(&solve.keys);
    record_free(&record);
    c->calls[0] = '\0';
    snprintf(c->solve, sizeof c->solve, "dominant");
    deck->lines[key_find("calls") - keys] = deck->lines[key_find("solve") - keys] = 0;
    return status;
}

int deck_print_solve(const Record *record, FILE *out) {
    RecordedSolve found;
    TRY(!record_solve(record, false, &found) && refuse_without_solve(record, false));
    const Solve *solve = &found.solve;
    fprintf(out, "# A solve that miniscf saw: %s.\n#     mpirun -np %lld miniscf run THIS.deck\n",
            solve->kind.routine, (long long)solve->kind.rows * solve->kind.cols);
    for (const char *const *difference = found.differences; *difference; difference++)
        fprintf(out, "# Note: %s.\n", *difference);
    PAIRS_EACH (&found.keys, key) {
        fprintf(out, "%s = %s", key->name, key->value);
        if (streq(key->name, "workspace") && solve->workspace[0])
            fputs("    # but for the sizes that follow", out);
        else if (streq(key->name, "workspace"))
            fprintf(out, "    # lwork was %lld on rank 0", (long long)solve->lwork);
        fputc('\n', out);
    }
    pairs_free(&found.keys);
    return 0;
}
