#include "diag/calls/call_text.h"

#include "diag/calls/names.h"

#include <ctype.h>

static void add_handle(HandleKind kind, int64_t number, Text *text) {
    const Names *predefined = &handle_names[kind].predefined;
    if (number > 0)
        text_add(text, "%s%lld", handle_names[kind].stem, (long long)number);
    else
        text_add(text, "%s", number > -(int64_t)predefined->count ? predefined->names[-number] : "unknown");
}

static void add_handles(HandleKind kind, Value value, Text *text) {
    for (int64_t i = 0; i < value.count; i++) {
        text_add(text, "%s", i ? "," : "");
        add_handle(kind, value.items[i], text);
    }
}

static void add_constant(int64_t value, Text *text) {
    if (value <= NAMED_BASE && value > NAMED_BASE - (int64_t)integer_names.count)
        text_add(text, "%s", integer_names.names[NAMED_BASE - value]);
    else
        text_add(text, "%lld", (long long)value);
}

static void add_assertion(int64_t bits, Text *text) {
    const char *separator = "";
    for (size_t k = 0; k < assertion_names.count; k++)
        if (bits >> k & 1) {
            text_add(text, "%s%s", separator, assertion_names.names[k]);
            separator = ",";
        }
    text_add(text, "%s", separator[0] ? "" : "0");
}

/* Five or more in even steps are VALUE*TIMES, or FIRST..LAST:STEP. */
static void add_integers(Value value, Text *text) {
    enum { LEAST_RUN = 5 };
    const uint64_t *items = (const uint64_t *)value.items;
    for (int64_t i = 0, end; i < value.count; i = end) {
        const uint64_t step = i + 1 < value.count ? items[i + 1] - items[i] : 0;
        for (end = i + 1; end < value.count && items[end] - items[end - 1] == step;)
            end++;
        text_add(text, "%s%lld", i ? "," : "", (long long)items[i]);
        if (end - i < LEAST_RUN)
            end = i + 1;
        else if (step == 0)
            text_add(text, "*%lld", (long long)(end - i));
        else
            text_add(text, "..%lld:%lld", (long long)items[end - 1], (long long)step);
    }
}

/* The shortest form that reads back the same. */
static void add_real(int64_t item, bool is_single, Text *text) {
    const double value = logged_real(item);
    char digits[32];
    for (int count = 6; count <= 17; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if (is_single ? strtof(digits, nullptr) == (float)value : strtod(digits, nullptr) == value)
            break;
    }
    text_add(text, "%s", digits);
}

static void add_block(const int64_t *matrix, Text *text) {
    text_add(text, "block=%lld", (long long)matrix[MATRIX_MB]);
    if (matrix[MATRIX_NB] != matrix[MATRIX_MB])
        text_add(text, "x%lld", (long long)matrix[MATRIX_NB]);
}

/* The first matrix gives the call's context and block. Each says only where it is unlike that, or unlike a
 * whole matrix. */
static void add_matrix(const char *name, const int64_t *matrix, const int64_t **first, Text *text) {
    if (matrix[MATRIX_MB] == 0) {
        text_add(text, " %s=none", name);
        return;
    }
    if (!*first) {
        *first = matrix;
        text_add(text, " context=");
        add_handle(HANDLE_GRID, matrix[MATRIX_GRID], text);
        text_add(text, " ");
        add_block(matrix, text);
    }
    if (matrix[MATRIX_M] >= 0) /* else it is left to the other arguments */
        text_add(text, " %s=%lldx%lld", name, (long long)matrix[MATRIX_M], (long long)matrix[MATRIX_N]);
    if (matrix[MATRIX_GRID] != (*first)[MATRIX_GRID]) {
        text_add(text, " %s.context=", name);
        add_handle(HANDLE_GRID, matrix[MATRIX_GRID], text);
    }
    if (matrix[MATRIX_MB] != (*first)[MATRIX_MB] || matrix[MATRIX_NB] != (*first)[MATRIX_NB]) {
        text_add(text, " %s.", name);
        add_block(matrix, text);
    }
    if (matrix[MATRIX_I] != 1 || matrix[MATRIX_J] != 1)
        text_add(text, " %s.at=%lld,%lld", name, (long long)matrix[MATRIX_I], (long long)matrix[MATRIX_J]);
    if (matrix[MATRIX_RSRC] != 0 || matrix[MATRIX_CSRC] != 0)
        text_add(text, " %s.source=%lld,%lld", name, (long long)matrix[MATRIX_RSRC],
                 (long long)matrix[MATRIX_CSRC]);
    if (matrix[MATRIX_PADDING] != 0)
        text_add(text, " %s.padding=%lld", name, (long long)matrix[MATRIX_PADDING]);
}

static void add_value(const Call *call, const Argument *argument, Value value, Text *text) {
    const bool is_single = call->signature->precision == 's' || call->signature->precision == 'c';
    switch (argument->kind) {
    case ARG_CONSTANT:
        return add_constant(value.items[0], text);
    case ARG_ASSERTION:
        return add_assertion(value.items[0], text);
    case ARG_LETTER:
        return text_add(text, "%c", isalnum((int)(value.items[0] & 127)) ? (char)(value.items[0] & 127) : '_');
    case ARG_REAL:
    case ARG_SCALAR:
        add_real(value.items[0], is_single, text);
        if (value.count > 1 && value.items[1] != 0) {
            text_add(text, ",");
            add_real(value.items[1], is_single, text);
        }
        return;
    case ARG_BUFFER:
        return text_add(text, "MPI_IN_PLACE");
    case ARG_DATATYPES:
        return add_handles(HANDLE_TYPE, value, text);
    case ARG_REQUESTS:
    case ARG_SOME_REQUESTS:
        return add_handles(HANDLE_REQUEST, value, text);
    case ARG_HANDLE:
    case ARG_POINTED_HANDLE:
    case ARG_FREED_HANDLE:
        return add_handles(argument->detail, value, text);
    case ARG_WORKSPACE_SIZE:
        if (value.items[0] == SIZE_QUERIED || (value.items[0] > 0 && value.items[0] == value.items[1]))
            return text_add(text, "queried");
        return add_integers(value, text);
    default:
        return add_integers(value, text);
    }
}

/* Results, and arguments that the routine does not read with these letters, are left out. */
static bool is_printed(const Call *call, const Argument *argument, Value value) {
    const int64_t range = call_integer(call, "range", 0);
    if (range && in_word_list("vl vu", argument->name))
        return range == 'V';
    if (range && in_word_list("il iu", argument->name))
        return range == 'I';
    if (argument->kind == ARG_BUFFER)
        return value.items[0] == BUFFER_IN_PLACE;
    if (argument->kind == ARG_WORKSPACE_SIZE)
        return value.items[0] != SIZE_UNSTATED;
    if (argument->kind == ARG_RESULT)
        return streq(argument->name, "info") && value.items[0] != 0;
    return !argument_is_late(argument) || argument->kind == ARG_SOME_REQUESTS;
}

Match call_match(const Call *call) {
    const int at = signature_find_kind(call->signature, ARG_STATUS);
    if (at < 0 || call->signature->role == ROLE_COMPLETE || call->values[at].count < 3)
        return (Match){false};
    return (Match){true, call->values[at].items[1], call->values[at].items[2]};
}

static void add_results(const Call *call, Text *text) {
    const char *separator = "";
    for (int i = 0; i < call->signature->count; i++)
        if (call->signature->arguments[i].kind == ARG_NEW_HANDLE && call->values[i].items) {
            text_add(text, "%s", separator);
            add_handle(call->signature->arguments[i].detail, call->values[i].items[0], text);
            separator = ", ";
        }
    text_add(text, "%s", separator[0] ? " = " : "");
}

void call_text(const Call *call, Match match, Text *text) {
    const int64_t *first_matrix = nullptr;
    bool any_source = false, any_tag = false;
    add_results(call, text);
    text_add(text, "%s", call->name);
    if (call->signature->count > 0 && !call->has_arguments)
        text_add(text, " " CALL_UNKNOWN_ARGUMENTS);
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        Value value = call->values[i];
        if (!value.items || !is_printed(call, argument, value))
            continue;
        if (argument->kind == ARG_CONSTANT && match.known && value.items[0] == LOGGED_ANY_SOURCE) {
            any_source = true;
            value.items = &match.source;
        } else if (argument->kind == ARG_CONSTANT && match.known && value.items[0] == LOGGED_ANY_TAG) {
            any_tag = true;
            value.items = &match.tag;
        }
        if (argument->kind == ARG_MATRIX) {
            add_matrix(argument->name, value.items, &first_matrix, text);
            if (call->files && call->files[i])
                text_add(text, " %s.file=%s", argument->name, call->files[i]);
        } else {
            text_add(text, " %s=", argument->name);
            add_value(call, argument, value, text);
        }
    }
    if (call_grid_parent(call) != LOGGED_WORLD) {
        text_add(text, " comm=");
        add_handle(HANDLE_COMM, call_grid_parent(call), text);
    }
    if (any_source || any_tag)
        text_add(text, " any=%s%s%s", any_source ? "source" : "", any_source && any_tag ? "," : "",
                 any_tag ? "tag" : "");
}

bool call_find_negative(const Call *call, Text *text) {
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        for (int64_t k = 0;
             (argument->kind == ARG_COUNT || argument->kind == ARG_COUNTS) && k < call->values[i].count; k++) {
            if (call->values[i].items[k] >= 0)
                continue;
            text_add(text, "%s", argument->name);
            if (argument->kind == ARG_COUNTS)
                text_add(text, "[%lld]", (long long)k);
            text_add(text, "=%lld", (long long)call->values[i].items[k]);
            return true;
        }
    }
    return false;
}
