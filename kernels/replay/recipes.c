#include "kernels/replay/recipes.h"

#include <ctype.h>

/* A dimension is an argument's name, or: "side" for m on the left and n on the right; "least" or "most" of m
 * and n. A matrix is stored the other way round if the letter `turned_by` is not N. A vector has the length of
 * its rows. */
typedef struct {
    const char *name, *rows, *cols;
    Content content;
    const char *turned_by;
} OperandRecipe;

typedef struct {
    const char *stems;
    Proof proof;
    OperandRecipe operands[4];
} Recipe;

#define SQUARE(name, content) {name, "n", "n", content}
#define RIGHT_SIDES(name) {name, "n", "nrhs"}

// clang-format off
static const Recipe recipes[] = {
    {"copy swap axpy scal sscal dscal", PROOF_VECTORS, {{"x", "n"}, {"y", "n"}}},
    {"dot dotc dotu nrm2 asum", PROOF_NONE, {{"x", "n"}, {"y", "n"}}},
    {"gemv", PROOF_VECTORS, {{"a", "m", "n"}, {"x", "n", "m", .turned_by = "trans"}, {"y", "m", "n", .turned_by = "trans"}}},
    {"gemr2d trmr2d lacpy", PROOF_COPY, {{"a", "m", "n"}, {"b", "m", "n"}}},
    {"gemm", PROOF_PRODUCT, {{"a", "m", "k", .turned_by = "transa"}, {"b", "k", "n", .turned_by = "transb"}, {"c", "m", "n"}}},
    {"symm hemm", PROOF_HERMITIAN_PRODUCT, {{"a", "side", "side"}, {"b", "m", "n"}, {"c", "m", "n"}}},
    {"syrk herk syr2k her2k", PROOF_RANK_UPDATE,
     {{"a", "n", "k", .turned_by = "trans"}, {"b", "n", "k", .turned_by = "trans"}, SQUARE("c", CONTENT_SPECTRUM)}},
    {"trmm", PROOF_TRIANGULAR_PRODUCT, {{"a", "side", "side"}, {"b", "m", "n"}}},
    {"trsm", PROOF_TRIANGULAR_SOLVE, {{"a", "side", "side", CONTENT_DOMINANT}, {"b", "m", "n"}}},
    {"tran tranu tranc", PROOF_ADD, {{"a", "n", "m"}, {"c", "m", "n"}}},
    {"geadd tradd", PROOF_ADD, {{"a", "m", "n", .turned_by = "trans"}, {"c", "m", "n"}}},
    {"laset", PROOF_SET, {{"a", "m", "n"}}},

    {"potrf", PROOF_CHOLESKY, {SQUARE("a", CONTENT_DOMINANT)}},
    {"getrf", PROOF_LU, {{"a", "m", "n"}}},
    {"potri getri trtri", PROOF_INVERSE, {SQUARE("a", CONTENT_DOMINANT)}},
    {"potrs getrs trtrs", PROOF_FACTORED_SOLVE, {SQUARE("a", CONTENT_DOMINANT), RIGHT_SIDES("b")}},
    {"posv gesv posvx gesvx", PROOF_SOLVE,
     {SQUARE("a", CONTENT_DOMINANT), SQUARE("af", CONTENT_DOMINANT), RIGHT_SIDES("b"), RIGHT_SIDES("x")}},
    {"gels", PROOF_LEAST_SQUARES, {{"a", "m", "n", CONTENT_DOMINANT}, {"b", "most", "nrhs"}}},
    {"geqrf", PROOF_KEEPS_LENGTHS, {{"a", "m", "n"}}},
    {"orgqr ungqr", PROOF_ORTHONORMAL, {{"a", "m", "n", CONTENT_REFLECTORS}}},
    {"ormqr unmqr", PROOF_KEEPS_LENGTHS, {{"a", "side", "k", CONTENT_REFLECTORS}, {"c", "m", "n"}}},
    {"ormtr unmtr", PROOF_KEEPS_LENGTHS, {{"a", "side", "side", CONTENT_REFLECTORS}, {"c", "m", "n"}}},

    {"sygst hegst syngst hengst", PROOF_REDUCTION, {SQUARE("a", CONTENT_SPECTRUM), SQUARE("b", CONTENT_DOMINANT)}},
    {"syevd heevd syev heev syevr heevr syevx heevx sygvx hegvx", PROOF_EIGENPAIRS,
     {SQUARE("a", CONTENT_SPECTRUM), SQUARE("b", CONTENT_DOMINANT), SQUARE("z", CONTENT_RANDOM)}},
    {"sytrd hetrd syntrd hentrd gehrd", PROOF_NONE, {SQUARE("a", CONTENT_SPECTRUM)}},
    {"stedc", PROOF_NONE, {SQUARE("q", CONTENT_RANDOM)}},
    {"gesvd", PROOF_SINGULAR_VALUES, {{"a", "m", "n"}, {"u", "m", "least"}, {"vt", "least", "n"}}},
    {nullptr}};
// clang-format on

static const Recipe *recipe_of(const Call *call) {
    const Recipe *recipe = recipes;
    while (recipe->stems && (call->name[0] != 'p' || !in_word_list(recipe->stems, recipe_stem(call))))
        recipe++;
    return recipe;
}

Proof recipe_proof(const Call *call) {
    return recipe_of(call)->proof;
}

static int64_t dimension_of(const Call *call, const char *name) {
    const int64_t m = call_integer(call, "m", 0), n = call_integer(call, "n", 0);
    if (streq(name, "side"))
        return call_integer(call, "side", 'L') == 'L' ? m : n;
    if (streq(name, "least") || streq(name, "most"))
        return (m < n) == streq(name, "least") ? m : n;
    return call_integer(call, name, 0);
}

MatrixNeed recipe_need(const Call *call, const char *matrix) {
    const Recipe *recipe = recipe_of(call);
    for (size_t i = 0; i < sizeof recipe->operands / sizeof(OperandRecipe) && recipe->operands[i].name; i++) {
        const OperandRecipe *operand = &recipe->operands[i];
        if (!streq(operand->name, matrix))
            continue;
        const bool turned = operand->turned_by && call_integer(call, operand->turned_by, 'N') != 'N';
        const int64_t rows = dimension_of(call, turned ? operand->cols : operand->rows);
        char increment[16];
        snprintf(increment, sizeof increment, "inc%s", matrix);
        if (signature_find(call->signature, increment) < 0)
            return (MatrixNeed){rows, dimension_of(call, turned ? operand->rows : operand->cols),
                                operand->content};
        const Value stored = call_value(call, matrix);
        const bool is_row = stored.count && call_integer(call, increment, 1) == stored.items[MATRIX_M];
        return (MatrixNeed){is_row ? 1 : rows, is_row ? rows : 1};
    }
    return (MatrixNeed){};
}

bool recipe_holds_for_any(const Call *call) {
    return call->name[0] == 'p' &&
           in_word_list(
               "gemv gemm symm hemm syrk herk syr2k her2k trmm trsm tran tranu tranc geadd potrf getrf "
               "geqrf potrs getrs trtrs posv gesv",
               recipe_stem(call));
}

bool recipe_reads(const Call *call, const char *matrix) {
    const char *stem = recipe_stem(call);
    const Value beta = call_value(call, "beta");
    if (in_word_list("c y", matrix) && beta.count > 0)
        return logged_real(beta.items[0]) != 0 || logged_real(beta.items[beta.count - 1]) != 0;
    if (in_word_list("copy lacpy gemr2d trmr2d", stem))
        return in_word_list("a x", matrix);
    return !streq(stem, "laset") &&
           !in_word_list(in_word_list("posvx gesvx", stem) ? "af x" : "z u vt q", matrix);
}

char *recipe_elpa_twin(const Call *call, const char *grid) {
    static const char *const twins[][3] = {
        {"elpa_eigenvectors", "syevr jobz=V range=I", "heevr jobz=V range=I"},
        {"elpa_eigenvalues", "syevr jobz=N", "heevr jobz=N"},
        {"elpa_generalized", "sygvx jobz=V range=I", "hegvx jobz=V range=I"},
        {"elpa_cholesky", "potrf", "potrf"},
        {"elpa_invert_trm", "trtri", "trtri"}};
    const int precision = tolower((unsigned char)call_integer(call, "precision", 'D'));
    Text text = {};
    for (size_t i = 0; i < sizeof twins / sizeof twins[0]; i++)
        if (streq(twins[i][0], call->name))
            text_add(&text, "p%c%s uplo=U n=%lld context=%s block=%lld", precision,
                     twins[i][strchr("cz", precision) ? 2 : 1], (long long)call_integer(call, "na", 0), grid,
                     (long long)call_integer(call, "nblk", 0));
    if (call->signature->role == ROLE_EIGENSOLVE)
        text_add(&text, " iu=%lld", (long long)call_integer(call, "nev", 0));
    return text.data;
}

const char *recipe_letters(const Call *call, const char *argument) {
    static const char *const letters[][2] = {{"trans transa transb", "NTC"},
                                             {"side", "LR"},
                                             {"diag", "NU"},
                                             {"jobz jobu jobvt", "VN"},
                                             {"range", "AIV"},
                                             {"fact", "NEF"},
                                             {"scope", "ARC"},
                                             {"compz", "INV"},
                                             {"precision", "DSCZ"},
                                             {"uplo", "LU"}};
    if (call->signature->is_mpi || (streq(argument, "uplo") && in_word_list("laset lacpy", recipe_stem(call))))
        return "";
    for (size_t i = 0; i < sizeof letters / sizeof letters[0]; i++)
        if (in_word_list(letters[i][0], argument))
            return letters[i][1];
    return "";
}
