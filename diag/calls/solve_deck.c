#include "diag/calls/solve_deck.h"

/* Enough for a leak to show, and few enough for the replay of a long job to take minutes. */
enum { MOST_STEPS = 200 };

static void set_integer(Pairs *keys, const char *name, int64_t value) {
    pairs_set(keys, "", name, "%lld", (long long)value);
}

static void set_word_if(Pairs *keys, bool condition, const char *name, const char *word) {
    if (condition)
        pairs_set(keys, "", name, "%s", word);
}

static int64_t vectors_of(const Solve *solve) {
    const int64_t n = solve->kind.n, vectors = solve->back_columns > 0 && solve->vectors == n
                                                   ? solve->back_columns
                                                   : solve->vectors;
    return vectors < 1 || vectors > n ? n : vectors;
}

static void add_eigen_keys(const Solve *solve, Pairs *keys) {
    static const char *const arrays[] = {"lwork", "lrwork", "liwork"};
    const bool sized =
        !solve->kind.stages && !solve->kind.values_only && !solve->shifted; /* as the replay would need */
    pairs_set(keys, "", "problem", "%s", solve->generalized ? "generalized" : "standard");
    pairs_set(keys, "", "triangle", "%s", solve->triangle == 'U' ? "upper" : "lower");
    set_integer(keys, "vectors", vectors_of(solve));
    set_word_if(keys, sized, "workspace", "queried");
    for (int i = 0; i < 3; i++)
        if (sized && solve->workspace[i])
            set_integer(keys, arrays[i], solve->workspace[i]);
    if (solve->bisects) {
        pairs_set(keys, "", "abstol", "%.15g", solve->abstol);
        pairs_set(keys, "", "orfac", "%.15g", solve->orfac);
    }
    set_word_if(keys, solve->column_block != 0, "redistribute", "on");
    if (solve->column_block)
        set_integer(keys, "column_block", solve->column_block);
    set_word_if(keys, solve->share_work, "share_work", "on");
    set_word_if(keys, solve->plain_reduction, "reduction", "gst");
    set_word_if(keys, solve->keep_factor, "keep_factor", "on");
    set_word_if(keys, solve->regrid, "regrid", "on");
}

void solve_keys(const Solve *solve, Pairs *keys) {
    const SolveKind *kind = &solve->kind;
    pairs_set(keys, "", "workload", "%s", kind->is_eigensolve ? "eigen" : "linear");
    pairs_set(keys, "", "solver", "%s%.0lld", kind->solver, (long long)kind->stages);
    pairs_set(keys, "", "scalar", "%s", kind->precision == 'c' || kind->precision == 'z' ? "complex" : "real");
    set_integer(keys, "n", kind->n);
    set_integer(keys, "block", kind->block);
    pairs_set(keys, "", "grid", "%lldx%lld", (long long)kind->rows, (long long)kind->cols);
    set_integer(keys, "steps", solve->count < MOST_STEPS ? solve->count : MOST_STEPS);
    if (kind->is_eigensolve)
        add_eigen_keys(solve, keys);
}

void solve_differences(const Solve *solve, int64_t blas_threads, const char *differences[MOST_DIFFERENCES]) {
    const struct {
        bool applies;
        const char *text;
    } cases[] = {
        {solve->kind.precision == 's' || solve->kind.precision == 'c',
         "the program solves in single precision, and the replay in double"},
        {solve->kind.values_only,
         "the program asks for no eigenvectors, and the replay finds them for its check, "
         "with a safe workspace"},
        {solve->shifted, "the program's matrix starts at another entry or process than the first, and the "
                         "replay's does not; it gets a safe workspace"},
        {solve->not_lowest, "the program's subset is not given as the lowest so many, and the replay's is"},
        {solve->reduces_itself, "the program has ELPA reduce the problem, and the replay ScaLAPACK"},
        {solve->backs > 0 && solve->backs < solve->count - 1,
         "the program transforms the vectors back after some solves, and the replay after all"},
        {!solve->kind.is_eigensolve, "the replay factors, and then solves for one right-hand side"},
        {blas_threads > 1,
         "the program's BLAS has several threads, and the replay's one unless OMP_NUM_THREADS is set"}};
    static_assert(sizeof cases / sizeof cases[0] < MOST_DIFFERENCES, "raise MOST_DIFFERENCES");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        if (cases[i].applies)
            *differences++ = cases[i].text;
    *differences = nullptr;
}
