#include "app/preload/replay.h"

#include "app/preload/session.h"
#include "diag/probe/probe.h"

/* Enough for a leak to show, and few enough for the replay of a long job to take minutes. */
enum { MOST_STEPS = 200 };

static int vectors_of(const Solve *solve) {
    const int vectors =
        solve->back_columns > 0 && solve->vectors == solve->n ? solve->back_columns : solve->vectors;
    return vectors < 1 || vectors > solve->n ? solve->n : vectors;
}

static void add_eigen_keys(const Solve *solve, json_t *keys) {
    static const char *const arrays[] = {"lwork", "lrwork", "liwork"};
    const bool sized = !solve->stages && !solve->values_only && !solve->shifted; /* as the replay would need */
    const bool bisects = strchr(solve->routine->roles, 't') != NULL;
    json_object_update_new(keys, json_pack("{s:s, s:s, s:i, s:s*}", "problem",
                                           solve->generalized ? "generalized" : "standard", "triangle",
                                           solve->triangle == 'U' ? "upper" : "lower", "vectors",
                                           vectors_of(solve), "workspace", sized ? "queried" : NULL));
    for (int i = 0; i < 3; i++)
        if (sized && solve->workspace[i])
            json_object_set_new(keys, arrays[i], json_integer(solve->workspace[i]));
    if (bisects)
        json_object_update_new(keys, json_pack("{s:f, s:f}", "abstol", solve->abstol, "orfac", solve->orfac));
    if (solve->column_block)
        json_object_update_new(
            keys, json_pack("{s:s, s:i}", "redistribute", "on", "column_block", solve->column_block));
    json_object_update_new(keys,
                           json_pack("{s:s*, s:s*, s:s*, s:s*}", "share_work", solve->share_work ? "on" : NULL,
                                     "reduction", solve->plain_reduction ? "gst" : NULL, "keep_factor",
                                     solve->keep_factor ? "on" : NULL, "regrid", solve->regrid ? "on" : NULL));
}

json_t *replay_keys(const Solve *solve) {
    const Routine *routine = solve->routine;
    const bool eigen = routine->kind == ROUTINE_EIGEN;
    json_t *keys = json_pack("{s:s, s:o, s:s, s:i, s:i, s:o, s:I}", "workload", eigen ? "eigen" : "linear",
                             "solver", json_sprintf("%s%.0d", routine->solver, solve->stages), "scalar",
                             strchr("cz", routine->precision) ? "complex" : "real", "n", solve->n, "block",
                             solve->block, "grid", json_sprintf("%dx%d", solve->rows, solve->cols), "steps",
                             (json_int_t)(solve->count < MOST_STEPS ? solve->count : MOST_STEPS));
    if (eigen)
        add_eigen_keys(solve, keys);
    return keys;
}

/* A new reference: where the deck's calls are not the program's. */
static json_t *differences(const Solve *solve) {
    const struct {
        bool applies;
        const char *text;
    } cases[] = {
        {strchr("sc", solve->routine->precision) != NULL,
         "the program solves in single precision, and the replay in double"},
        {solve->values_only, "the program asks for no eigenvectors, and the replay finds them for its check, "
                             "with a safe workspace"},
        {solve->shifted, "the program's matrix starts at another entry or process than the first, and the "
                         "replay's does not; it gets a safe workspace"},
        {solve->not_lowest, "the program's subset is not given as the lowest so many, and the replay's is"},
        {strchr(solve->routine->roles, 'b') != NULL,
         "the program has ELPA reduce the problem, and the replay ScaLAPACK"},
        {solve->backs > 0 && solve->backs < solve->count - 1,
         "the program transforms the vectors back after some solves, and the replay after all"},
        {solve->routine->kind != ROUTINE_EIGEN, "the replay factors, and then solves for one right-hand side"},
        {probe.log->head.node.blas_threads > 1,
         "the program's BLAS has several threads, and the replay's one unless OMP_NUM_THREADS is set"}};
    json_t *list = json_array();
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        if (cases[i].applies)
            json_array_append_new(list, json_string(cases[i].text));
    return list;
}

void replay_write(const char *name, const Solve *solve, json_t *keys, Text *error) {
    Text text = {0};
    json_t *notes = differences(solve), *value;
    const char *key;
    text_add(&text, "# A solve that miniscf watch saw: %s.\n#     mpirun -np %d miniscf run %s\n",
             solve->routine->name, solve->rows * solve->cols, name);
    JSON_EACH (notes, value) {
        text_add(&text, "# Note: %s.\n", json_string_value(value));
    }
    json_object_foreach (keys, key, value) {
        if (json_is_string(value))
            text_add(&text, "%s = %s", key, json_string_value(value));
        else
            text_add(&text, "%s = %.15g", key, json_number_value(value));
        if (streq(key, "workspace"))
            text_add(&text,
                     solve->workspace[0] ? "    # but for the sizes that follow"
                                         : "    # lwork was %d on rank 0",
                     solve->lwork);
        text_add(&text, "\n");
    }
    record_write_file(session.folder, name, text.data, text.length, error);
    json_decref(notes);
    text_free(&text);
}

void replay_describe(const json_t *defaults, const json_t *given, json_t *manifest, Text *error) {
    const Solve *solve = solves_dominant();
    json_object_set_new(session.watch, "eigensolves", json_integer(route.eigensolves));
    if (!solve)
        return;
    json_t *keys = replay_keys(solve), *deck = json_deep_copy(defaults), *names = json_array(), *item;
    const char *key;
    JSON_EACH (given, item) {
        json_object_set(keys, json_string_value(item), json_object_get(defaults, json_string_value(item)));
    }
    json_object_foreach (keys, key, item)
        json_array_append_new(names, json_string(key));
    json_object_update(deck, keys);
    json_object_update_new(manifest, json_pack("{s:o, s:o}", "deck", deck, "given", names));
    json_object_set_new(session.watch, "replay",
                        json_pack("{s:s, s:I, s:f, s:i, s:i, s:o}", "routine", solve->routine->name, "calls",
                                  (json_int_t)solve->count, "seconds", solve->seconds, "ranks",
                                  solve->rows * solve->cols, "lwork", solve->lwork, "differences",
                                  differences(solve)));
    replay_write(WATCH_REPLAY, solve, keys, error);
    json_decref(keys);
}
