#include "app/preload/verify_routine.h"

#include "app/preload/steps.h"
#include "app/preload/verify.h"
#include "diag/probe/probe.h"
#include "diag/probe/shapes.h"
#include "kernels/checks/rounding.h"
#include "kernels/replay/proof.h"

#include <ctype.h>

/* Those that promise a small backward error for any matrix. */
static const char STEMS[] =
    "gemv gemm symm hemm syrk herk syr2k her2k trmm trsm tran tranu tranc geadd potrf getrf "
    "geqrf potrs getrs trtrs posv gesv";

static Call call;
static int64_t items[MOST_ARGUMENTS + 1][MATRIX_ITEMS];
static void *words[MOST_ARGUMENTS + 1];
static Operand operands[MOST_ARGUMENTS + 1];
static Prover prover; /* its call is NULL unless one is being checked */

bool verify_routine_applies(const Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const char precision = tracked->signature.precision;
    return (precision == 'd' || precision == 'z') && frame->symbol->convention == BY_REFERENCE &&
           tracked->name[0] == 'p' && in_word_list(STEMS, tracked->name + 2);
}

static void read_matrix(const Word *word, int64_t *matrix) {
    const int *desc = word[3];
    matrix[MATRIX_I] = *(const int *)word[1];
    matrix[MATRIX_J] = *(const int *)word[2];
    matrix[MATRIX_M] = desc[DESC_M];
    matrix[MATRIX_N] = desc[DESC_N];
    matrix[MATRIX_MB] = desc[DESC_TYPE] == 1 ? desc[DESC_MB] : 0;
    matrix[MATRIX_NB] = desc[DESC_NB];
    matrix[MATRIX_RSRC] = desc[DESC_RSRC];
    matrix[MATRIX_CSRC] = desc[DESC_CSRC];
}

/* The library has not checked the arguments yet. Returns false for a letter that it will refuse. */
static bool read_call(const Frame *frame) {
    const Signature *signature = &frame->tracked->signature;
    bool sound = true;
    call = (Call){frame->tracked->name, signature, .has_arguments = true};
    for (int i = 0; i < signature->count; i++) {
        const Argument *argument = &signature->arguments[i];
        const Word *word = frame->words + signature->words[i];
        Value *value = &call.values[i];
        *value = (Value){items[i], 1};
        words[i] = *word;
        if (argument->kind == ARG_MATRIX) {
            value->count = MATRIX_ITEMS;
            read_matrix(word, items[i]);
        } else if (argument->kind == ARG_INTEGER) {
            items[i][0] = *(const int *)*word;
        } else if (argument->kind == ARG_LETTER) {
            items[i][0] = toupper(*(const unsigned char *)*word);
            sound &= items[i][0] && strchr(recipe_letters(&call, argument->name), (int)items[i][0]);
        } else if (argument->kind == ARG_REAL || argument->kind == ARG_SCALAR) {
            value->count += argument->kind == ARG_SCALAR && signature->precision == 'z';
            for (int64_t part = 0; part < value->count; part++)
                items[i][part] = real_logged(((const double *)*word)[part]);
        }
    }
    return sound;
}

static bool fits(const int64_t *matrix, MatrixNeed need) {
    return need.rows > 0 && need.cols > 0 && matrix[MATRIX_MB] > 0 && matrix[MATRIX_NB] > 0 &&
           matrix[MATRIX_RSRC] >= 0 && matrix[MATRIX_CSRC] >= 0 && matrix[MATRIX_I] > 0 &&
           matrix[MATRIX_J] > 0 && matrix[MATRIX_I] - 1 + need.rows <= matrix[MATRIX_M] &&
           matrix[MATRIX_J] - 1 + need.cols <= matrix[MATRIX_N];
}

/* All ranks of the grid decide alike. */
static bool view_operands(const Frame *frame, int *context) {
    const Signature *signature = call.signature;
    const Word *first = frame->words + signature->words[signature_find_kind(signature, ARG_MATRIX)];
    *context = ((const int *)first[3])[DESC_CONTEXT];
    const GridPosition at = shape_grid(*context);
    for (int i = 0; i < signature->count; i++) {
        if (signature->arguments[i].kind != ARG_MATRIX)
            continue;
        const int *desc = frame->words[signature->words[i] + 3];
        const MatrixNeed need = recipe_need(&call, signature->arguments[i].name);
        if (at.row < 0 || desc[DESC_CONTEXT] != *context || !fits(items[i], need))
            return false;
        operands[i] = operand_view(items[i], (GridPlace){*context, at.rows, at.cols, at.row, at.col},
                                   signature->precision, need);
        operands[i].desc[DESC_LLD] = desc[DESC_LLD];
        operands[i].data = words[i];
    }
    return true;
}

static void forget_call(void) {
    for (int i = 0; i < call.signature->count; i++) {
        operands[i].data = NULL; /* it is the program's */
        operand_free(&operands[i]);
        operands[i] = (Operand){0};
    }
    proof_free(&prover);
    prover = (Prover){0};
}

/* With an alpha of 0, a routine need not be given its matrices. */
static bool lacks_alpha(void) {
    const Value alpha = call_value(&call, "alpha");
    return alpha.count > 0 && logged_real(alpha.items[0]) == 0 &&
           logged_real(alpha.items[alpha.count - 1]) == 0;
}

void verify_routine_before(const Frame *frame) {
    int context;
    if (!read_call(frame) || lacks_alpha() || !view_operands(frame, &context)) {
        forget_call();
        return;
    }
    steps_switch("verify");
    prover = (Prover){&call, operands, words, context};
    proof_before(&prover);
}

/* A routine that told the program of its failure is not at fault. */
void verify_routine_after(const Frame *frame) {
    if (!prover.call)
        return;
    steps_switch("verify");
    const int *info = prover_word(&prover, "info");
    const Vector failures = vector_zeros(&prover, 1);
    failures.at[0] = info && *info != 0;
    vector_share(&prover, failures);
    const double error = failures.at[0] == 0 ? proof_after_any(&prover) : 0;
    if (error > CHECK_LIMIT) {
        char fault[120];
        snprintf(fault, sizeof fault, "its answer is wrong: scaled error %.3g (a right answer stays under %g)",
                 error, CHECK_LIMIT);
        verify_report(frame, fault);
    }
    probe.log->head.solves.verified_routines += failures.at[0] == 0 && !prover.unproved;
    forget_call();
}
