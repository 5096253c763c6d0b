/* Calls of PBLAS, ScaLAPACK and ELPA, from their rows of the table. */
#include "app/search/check/draw.h"
#include "app/workloads/catalogue.h"
#include "kernels/replay/recipes.h"

/* Each routine by its names for real and for complex numbers. */
static const char PRODUCTS[] =
    "gemm gemm gemm gemm symm symm symm hemm syrk syrk syrk herk syr2k syr2k syr2k her2k trmm trmm trsm trsm "
    "tran tranc tran tranu geadd geadd tradd tradd gemr2d gemr2d trmr2d trmr2d gemv gemv axpy axpy copy copy "
    "scal scal lacpy lacpy";
static const char SOLVES[] =
    "potrf potrf getrf getrf potrs potrs getrs getrs posv posv gesv gesv potri potri getri getri trtri trtri "
    "trtrs trtrs geqrf geqrf gels gels orgqr ungqr ormqr unmqr posvx posvx gesvx gesvx sygst hegst syngst "
    "hengst";
static const char EIGENSOLVES[] =
    "syevd heevd syevr heevr syevd heevd syevx heevx syev heev syevr heevr sygvx hegvx gesvd gesvd";

typedef struct {
    Draw *draw;
    Signature signature;
    const char *stem;
    int64_t block, m, n, k;
    char side;
} Library;

static bool is_complex(const Library *l) {
    return strchr("cz", l->signature.precision);
}

static int64_t draw_grid_rows(Draw *draw) {
    int64_t rows = 1 + draw_below(draw, draw->ranks);
    while (draw->ranks % rows != 0)
        rows--;
    return rows;
}

/* Tiny, about a whole number of blocks, or anywhere in the first few. */
static int64_t draw_order(Draw *draw, int64_t block) {
    enum { LARGEST = 210 };
    const int64_t kind = draw_below(draw, 6);
    const int64_t order = kind == 0   ? 1 + draw_below(draw, 8)
                          : kind == 1 ? block * (1 + draw_below(draw, 4)) + draw_below(draw, 3) - 1
                                      : 1 + draw_below(draw, kind < 5 ? 3 * block + 8 : LARGEST);
    return order < 1 ? 1 : order < LARGEST ? order : LARGEST;
}

/* The manuals allow fewer letters here than the argument's name does elsewhere. */
static const char *letters_of(const Library *l, const char *argument) {
    if (streq(argument, "trans") && in_word_list("syrk syr2k ormqr", l->stem))
        return "NT";
    if (streq(argument, "trans") && in_word_list("herk her2k unmqr", l->stem))
        return "NC";
    if (streq(argument, "fact") || streq(l->stem, "gels"))
        return "N";
    if (starts_with(argument, "job"))
        return in_word_list("syevd heevd sygvx hegvx gesvd", l->stem) ? "V" : "VVVN";
    if (streq(argument, "range"))
        return "AIIV";
    return streq(l->stem, "lacpy") ? "ALU"
                                   : recipe_letters(&(Call){l->draw->made.routine.s, &l->signature}, argument);
}

static void choose_sizes(Library *l) {
    Draw *draw = l->draw;
    l->block = strtol(draw_word(draw, "1 2 3 4 7 8 16 32 32 64 64 70").s, nullptr, 10);
    l->side = draw_letter(draw, "LR");
    l->m = draw_order(draw, l->block);
    l->n = draw_order(draw, l->block);
    l->k = draw_order(draw, l->block);
    /* A BLAS has other kernels for large blocks. */
    if (streq(l->stem, "gemm") && l->block >= 32 && draw_one_in(draw, 3)) {
        l->m = l->n = 300 + draw_below(draw, 400);
        l->k = draw_one_in(draw, 2) ? l->m : l->k;
    }
    if (in_word_list("tradd trmr2d lacpy", l->stem) ||
        (in_word_list("gels orgqr ungqr", l->stem) && l->m < l->n))
        l->m = l->n;
    const int64_t reflectors = in_word_list("ormqr unmqr", l->stem) && l->side == 'L' ? l->m : l->n;
    if (in_word_list("orgqr ungqr ormqr unmqr", l->stem))
        l->k = 1 + draw_below(draw, reflectors);
}

static void add_subset(const Library *l, Text *text) {
    const int64_t first = draw_one_in(l->draw, 2) ? 1 : 1 + draw_below(l->draw, l->n), left = l->n - first + 1;
    const int64_t count = 1 + draw_below(l->draw, draw_one_in(l->draw, 2) && left > 8 ? 8 : left);
    text_add(text, " il=%lld iu=%lld vl=-0.3123 vu=0.%lld123", (long long)first, (long long)(first + count - 1),
             (long long)draw_below(l->draw, 10));
}

/* PBLAS and the redistributions take any layout for each matrix. ScaLAPACK's own routines need theirs aligned.
 */
static void add_layout(const Library *l, const char *name, int64_t rows, bool is_free, bool shifted,
                       Text *text) {
    Draw *draw = l->draw;
    const long long largest = l->m > l->n ? (l->m > l->k ? l->m : l->k) : l->n > l->k ? l->n : l->k;
    if (!shifted)
        return;
    const long long top = is_free ? draw_below(draw, 9) : l->block,
                    left = is_free ? draw_below(draw, 9) : l->block;
    text_add(text, " %s=%lldx%lld %s.at=%lld,%lld %s.padding=%lld", name, largest + top, largest + left, name,
             top + 1, left + 1, name, (long long)draw_below(draw, 3));
    if (is_free)
        text_add(text, " %s.block=%lldx%lld %s.source=%lld,%lld", name,
                 1 + (long long)draw_below(draw, 2 * l->block), 1 + (long long)draw_below(draw, 2 * l->block),
                 name, (long long)draw_below(draw, rows), (long long)draw_below(draw, draw->ranks / rows));
}

static void add_arguments(const Library *l, int64_t rows, bool is_free, Text *text) {
    Draw *draw = l->draw;
    const bool shifted =
        draw_one_in(draw, 3) && (is_free || in_word_list("potrf getrf potrs posv potri trtri geqrf", l->stem));
    for (const Argument *argument = l->signature.arguments;
         argument < l->signature.arguments + l->signature.count; argument++) {
        const char *name = argument->name;
        if (argument->kind == ARG_LETTER)
            text_add(text, " %s=%c", name,
                     streq(name, "side") ? l->side : draw_letter(draw, letters_of(l, name)));
        else if (argument->kind == ARG_INTEGER && in_word_list("m n k nrhs", name))
            text_add(text, " %s=%lld", name,
                     (long long)(name[0] == 'm'     ? l->m
                                 : streq(name, "n") ? l->n
                                                    : l->k));
        else if (in_word_list("alpha beta", name))
            text_add(text, " %s=%s%s", name, draw_word(draw, name[0] == 'a' ? "1 1 -1 0.5" : "0 1 -0.5").s,
                     argument->kind == ARG_SCALAR && is_complex(l) && draw_one_in(draw, 2) ? ",0.25" : "");
        else if (streq(name, "ibtype") && !strstr(l->stem, "gvx"))
            text_add(text, " ibtype=%c", draw_letter(draw, "1123"));
        else if (streq(name, "il"))
            add_subset(l, text);
        else if (streq(name, "ictxt"))
            text_add(text, " ictxt=grid");
        else if (argument->kind == ARG_MATRIX)
            add_layout(l, name, rows, is_free, shifted, text);
    }
}

/* The routines take turns, and double precision comes first. */
static void draw_routine(Draw *draw, const char *stems) {
    const int64_t routines = word_count(stems) / 2, rows = draw_grid_rows(draw);
    const char precision = "dzdsdzc"[draw->index / routines % 7];
    const Phrase stem = word_at(stems, 2 * (draw->index % routines) + (strchr("cz", precision) != nullptr));
    Library library = {draw, .stem = stem.s};
    draw->made.routine = phrase_of("p%c%.20s", precision, stem.s);
    signature_of(draw->made.routine.s, &library.signature);
    choose_sizes(&library);
    Text text = {};
    add_arguments(&library, rows, stems == PRODUCTS && !streq(stem.s, "lacpy"), &text);
    draw_line(draw, "grid = blacs_gridinit order=%c nprow=%lld npcol=%lld", draw_letter(draw, "RC"),
              (long long)rows, (long long)(draw->ranks / rows));
    draw_line(draw, "%s%s context=grid block=%lld\nblacs_gridexit context=grid", draw->made.routine.s,
              text.data, (long long)library.block);
    text_free(&text);
}

void draw_product(Draw *draw) {
    draw_routine(draw, PRODUCTS);
}

void draw_solve(Draw *draw) {
    draw_routine(draw, SOLVES);
}

void draw_eigensolve(Draw *draw) {
    draw_routine(draw, EIGENSOLVES);
}

/* ELPA needs a part of the matrix on every rank, and its two-stage solver blocks that are a power of two. */
void draw_elpa(Draw *draw) {
    const long long rows = draw_grid_rows(draw), block = 1 << draw_below(draw, 6),
                    order = block * draw->ranks + draw_order(draw, block);
    const Phrase sizes =
        phrase_of("na=%lld nev=%lld nblk=%lld", order,
                  draw_one_in(draw, 2) ? order : 1 + (long long)draw_below(draw, order), block);
    draw->made.routine = word_at(
        "elpa_eigenvectors elpa_eigenvectors elpa_eigenvalues elpa_cholesky elpa_invert_trm", draw->index);
    draw_line(draw, "object = elpa_setup %s order=%c nprow=%lld npcol=%lld", sizes.s, draw_letter(draw, "RC"),
              rows, draw->ranks / rows);
    draw_line(draw, "%s handle=object %s solver=%c precision=%c\nelpa_deallocate handle=object",
              draw->made.routine.s, sizes.s, draw_letter(draw, "12"), draw_letter(draw, "DZ"));
}

/* A list's matrices have evenly spread eigenvalues, so these are decks. */
void draw_spectrum(Draw *draw) {
    Pairs *keys = &draw->made.keys;
    const Phrase solver = word_at(
        catalogue_solver("elpa1") ? "evd evr evx ev gvx elpa1 elpa2" : "evd evr evx ev gvx", draw->index);
    draw->made.routine = solver;
    pairs_set(keys, "", "workload", "eigen");
    pairs_set(keys, "", "solver", "%s", solver.s);
    pairs_set(keys, "", "spectrum", "%s", draw_word(draw, "clustered degenerate").s);
    pairs_set(keys, "", "scalar", "%s", draw_word(draw, "real complex").s);
    pairs_set(keys, "", "block", "8");
    pairs_set(keys, "", "n", "%lld", 8 * (long long)draw->ranks + (long long)draw_below(draw, 200));
    pairs_set(keys, "", "steps", "1");
}
