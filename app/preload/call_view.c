#include "app/preload/call_view.h"

#include "diag/probe/shapes.h"
#include "kernels/scalapack.h"

#include <ctype.h>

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
static bool read_call(const Frame *frame, CallView *view) {
    const Signature *signature = &frame->tracked->signature;
    const char real = strchr("sc", signature->precision) ? 's' : 'd';
    const uint64_t skipped = shape_skipped(frame);
    bool sound = true;
    for (int i = 0; i < signature->count; i++) {
        const Argument *argument = &signature->arguments[i];
        const Word *word = frame->words + signature->words[i];
        int64_t *items = view->items[i];
        Value *value = &view->call.values[i];
        view->words[i] = *word;
        if (skipped >> i & 1)
            continue;
        *value = (Value){items, 1};
        if (argument->kind == ARG_MATRIX) {
            value->count = MATRIX_ITEMS;
            read_matrix(word, items);
        } else if (argument->kind == ARG_INTEGER) {
            items[0] = *(const int *)*word;
        } else if (argument->kind == ARG_LETTER) {
            const char *letters = recipe_letters(&view->call, argument->name);
            items[0] = toupper(*(const unsigned char *)*word);
            sound &= items[0] && (!letters[0] || strchr(letters, (int)items[0]));
        } else if (argument->kind == ARG_REAL || argument->kind == ARG_SCALAR) {
            value->count += argument->kind == ARG_SCALAR && strchr("cz", signature->precision);
            for (int64_t part = 0; part < value->count; part++)
                items[part] = real_logged(creal(number_get(real, *word, part)));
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

static bool view_operands(const Frame *frame, CallView *view) {
    const Signature *signature = view->call.signature;
    const Word *first = frame->words + signature->words[signature_find_kind(signature, ARG_MATRIX)];
    const int context = view->context = ((const int *)first[3])[DESC_CONTEXT];
    const GridPosition at = shape_grid(context);
    for (int i = 0; i < signature->count; i++) {
        if (signature->arguments[i].kind != ARG_MATRIX || !view->call.values[i].items)
            continue;
        const int *desc = frame->words[signature->words[i] + 3];
        const MatrixNeed need = recipe_need(&view->call, signature->arguments[i].name);
        if (at.row < 0 || desc[DESC_CONTEXT] != context || !fits(view->items[i], need))
            return false;
        Operand *operand = &view->operands[i];
        *operand = operand_view(view->items[i], (GridPlace){context, at.rows, at.cols, at.row, at.col},
                                signature->precision, need);
        operand->desc[DESC_LLD] = desc[DESC_LLD];
        operand->data = view->words[i];
    }
    return true;
}

/* With an alpha of 0, a routine need not be given its matrices. */
static bool lacks_alpha(const Call *call) {
    const Value alpha = call_value(call, "alpha");
    return alpha.count > 0 && logged_real(alpha.items[0]) == 0 &&
           logged_real(alpha.items[alpha.count - 1]) == 0;
}

bool call_view_open(const Frame *frame, CallView *view) {
    const Signature *signature = &frame->tracked->signature;
    if (frame->symbol->convention != BY_REFERENCE || signature_find_kind(signature, ARG_MATRIX) < 0)
        return false;
    *view = (CallView){{frame->tracked->name, signature, .has_arguments = true}};
    if (read_call(frame, view) && !lacks_alpha(&view->call) && view_operands(frame, view))
        return true;
    call_view_close(view);
    return false;
}

void call_view_close(CallView *view) {
    for (int i = 0; i < view->call.signature->count; i++) {
        view->operands[i].data = nullptr; /* it is the program's */
        operand_free(&view->operands[i]);
    }
}

bool call_view_any(const CallView *view, bool flag) {
    double votes = flag;
    Cdgsum2d(view->context, "All", " ", 1, 1, &votes, 1, -1, -1);
    return votes > 0;
}
