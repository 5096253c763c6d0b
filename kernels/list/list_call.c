/* One call of a list: [name =] routine argument=value ... */
#include "diag/calls/call_text.h"
#include "kernels/failure.h"
#include "kernels/list/values.h"
#include "kernels/replay/recipes.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>

enum { MOST_WORDS = 96 };

typedef struct {
    List *list;
    const Lines *place;
    Call *call;
    Written words[MOST_WORDS]; /* a word's name is NULL once it has been taken */
    int count;
} Reading;

static void lower(char *text) {
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

/* A routine that is only seen stands in a list without arguments. */
static int name_routine(const Reading *reading, char *word, ListCall *parsed) {
    lower(word);
    for (size_t i = 0; starts_with(word, "mpi_") && word[4] && i <= strlen("mpi_"); i++)
        parsed->name[i] = (char)toupper((unsigned char)word[i]);
    const size_t capitals = strlen(parsed->name);
    snprintf(parsed->name + capitals, sizeof parsed->name - capitals, "%s", word + capitals);
    signature_of(parsed->name, &parsed->signature);
    parsed->call.name = parsed->name;
    parsed->call.signature = &parsed->signature;
    parsed->call.has_arguments = parsed->replayed = routine_is_replayed(parsed->name);
    char *symbol = text_format(parsed->signature.is_mpi ? "%s" : "%s_", parsed->name);
    const bool known = parsed->signature.routine || starts_with(word, "elpa_") || dlsym(RTLD_DEFAULT, symbol);
    free(symbol);
    return !known &&
           lines_fail(reading->place, "'%.40s' is no routine of MPI, BLACS, PBLAS or ScaLAPACK", parsed->name);
}

static int split_words(Reading *reading, char *text) {
    for (char *word; (word = lines_word(&text));) {
        char *equals = strchr(word, '=');
        if (!equals || equals == word || reading->count == MOST_WORDS)
            return lines_fail(reading->place, "expected argument=value, without spaces, and got '%.40s'", word);
        *equals = '\0';
        lower(word);
        for (int i = 0; i < reading->count; i++)
            if (streq(reading->words[i].name, word))
                return lines_fail(reading->place, "%.40s is given twice", word);
        reading->words[reading->count++] = (Written){reading->list, reading->place, word, equals + 1};
    }
    return 0;
}

/* The word `name`, or `name.part`. */
static bool take(Reading *reading, const char *name, const char *part, Written *taken) {
    char whole[48];
    snprintf(whole, sizeof whole, "%s%s%s", name, part ? "." : "", part ? part : "");
    for (Written *word = reading->words; word < reading->words + reading->count; word++)
        if (word->name && streq(word->name, whole)) {
            *taken = *word;
            word->name = nullptr;
            return true;
        }
    return false;
}

/* What a matrix does not say comes from `usual`. Its size may be left to the routine's other arguments. */
static int read_matrix(Reading *reading, const char *name, const int64_t *usual, Value *value) {
    Written word;
    *value = value_of(0, MATRIX_ITEMS);
    int64_t *items = memcpy(value->items, usual, MATRIX_ITEMS * sizeof *usual), padding[2] = {};
    const bool sized = take(reading, name, nullptr, &word);
    if (sized && in_word_list("none", word.value)) {
        memset(items, 0, MATRIX_ITEMS * sizeof *items);
        return 0;
    }
    TRY(sized && value_parse_pair(&word, 0, items + MATRIX_M));
    TRY(take(reading, name, "context", &word) &&
        value_parse_handle(&word, HANDLE_GRID, false, items + MATRIX_GRID));
    TRY(take(reading, name, "block", &word) && value_parse_pair(&word, 1, items + MATRIX_MB));
    TRY(take(reading, name, "at", &word) && value_parse_pair(&word, 1, items + MATRIX_I));
    TRY(take(reading, name, "source", &word) && value_parse_pair(&word, -1, items + MATRIX_RSRC));
    TRY(take(reading, name, "padding", &word) && value_parse_pair(&word, -INT_MAX, padding));
    items[MATRIX_PADDING] = padding[0];
    if (items[MATRIX_GRID] == LOGGED_NULL || items[MATRIX_MB] == 0)
        return lines_fail(reading->place, "%s lacks %s", reading->call->name,
                          items[MATRIX_MB] ? "context, the name of a grid" : "block");
    return 0;
}

static void read_file_name(Reading *reading, int at) {
    Call *call = reading->call;
    Written word;
    if (!take(reading, call->signature->arguments[at].name, "file", &word))
        return;
    if (!call->files)
        call->files = text_calloc(MOST_ARGUMENTS + 1, sizeof *call->files);
    call->files[at] = text_format("%s", word.value);
}

static int read_matrices(Reading *reading) {
    Call *call = reading->call;
    int64_t usual[MATRIX_ITEMS] = {[MATRIX_M] = -1, [MATRIX_N] = -1, [MATRIX_I] = 1, [MATRIX_J] = 1};
    Written word;
    TRY(take(reading, "context", nullptr, &word) &&
        value_parse_handle(&word, HANDLE_GRID, false, usual + MATRIX_GRID));
    TRY(take(reading, "block", nullptr, &word) && value_parse_pair(&word, 1, usual + MATRIX_MB));
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        char job[16];
        snprintf(job, sizeof job, "job%s", argument->name);
        if (argument->kind != ARG_MATRIX ||
            ((argument->only & ONLY_WITH_VECTORS) && call_integer(call, job, 0) != 'V'))
            continue;
        TRY(read_matrix(reading, argument->name, usual, &call->values[i]));
        read_file_name(reading, i);
    }
    return 0;
}

/* What a list may leave out. The first of a letter's choices is its default. */
static int supply(const Reading *reading, const Argument *argument, Value *value) {
    const char *letters = recipe_letters(reading->call, argument->name);
    switch (argument->kind) {
    case ARG_LETTER:
        *value = value_of(letters[0] ? letters[0] : ' ', 1);
        return 0;
    case ARG_REAL:
    case ARG_SCALAR:
        *value = value_of(real_logged(streq(argument->name, "alpha")   ? 1
                                      : streq(argument->name, "orfac") ? -1
                                                                       : 0),
                          argument->kind == ARG_SCALAR ? 2 : 1);
        return 0;
    case ARG_WORKSPACE_SIZE:
        *value = value_of(SIZE_UNSTATED, 1);
        return 0;
    case ARG_ASSERTION:
        *value = value_of(0, 1);
        return 0;
    case ARG_UNLOGGED:
    case ARG_BUFFER:
        return 0;
    default:
        if (in_word_list("ibtype il iu incx incy solver", argument->name)) {
            *value = value_of(1, 1);
            return 0;
        }
    }
    const bool conditional = argument->only & (ONLY_AT_ROOT | UNLESS_INTER_ROOT | UNLESS_IN_PLACE);
    const bool counts_requests =
        reading->call->signature->role == ROLE_COMPLETE || reading->call->signature->role == ROLE_START;
    if (conditional || (argument->kind == ARG_INTEGER && counts_requests) ||
        (argument_is_late(argument) && argument->kind != ARG_SOME_REQUESTS))
        return 0;
    return lines_fail(reading->place, "%s lacks its argument %s", reading->call->name, argument->name);
}

/* The entries that an array must have by the call's own integers, or -1. */
static int64_t stated_length(const Call *call, int at) {
    const Argument *arguments = call->signature->arguments;
    int first = 0;
    while (first < at && arguments[first].kind != ARG_INTEGER && arguments[first].kind != ARG_COUNT)
        first++;
    const int64_t stated = first < at && call->values[first].items ? call->values[first].items[0] : -1;
    const Value before = call->values[at > 0 ? at - 1 : 0];
    int64_t sum = 0;
    for (int64_t i = 0; i < before.count; i++)
        sum += before.items[i];
    if (arguments[at].kind == ARG_GRID_MAP)
        return call_integer(call, "nprow", 0) * call_integer(call, "npcol", 0);
    switch (arguments[at].detail) {
    case LENGTH_ONE:
        return 1;
    case LENGTH_FIRST_INTEGER:
        return stated;
    case LENGTH_TRIPLES:
        return 3 * stated;
    case LENGTH_LAST_INTEGER:
    case LENGTH_DEGREES:
        return sum;
    case LENGTH_EDGES:
        return before.count ? before.items[before.count - 1] : 0;
    default:
        return -1;
    }
}

static int check_value(const Reading *reading, int at) {
    const Call *call = reading->call;
    const Argument *argument = &call->signature->arguments[at];
    const Value value = call->values[at];
    const char *letters = recipe_letters(call, argument->name);
    if (argument->kind == ARG_LETTER && letters[0] && !strchr(letters, (int)value.items[0]))
        return lines_fail(reading->place, "%s is %c, and %s takes one of %s", argument->name,
                          (char)value.items[0], call->name, letters);
    const int64_t length = value.items && argument_is_array(argument) ? stated_length(call, at) : -1;
    if (length >= 0 && (argument->kind == ARG_SOME_REQUESTS ? value.count > length : value.count != length))
        return lines_fail(reading->place, "%s has %lld entries, and the call's other arguments say %lld",
                          argument->name, (long long)value.count, (long long)length);
    return 0;
}

static int settle_matrix(const Call *call, const char *name, int64_t *matrix, const Lines *place) {
    const MatrixNeed need = recipe_need(call, name);
    const int64_t rows = matrix[MATRIX_I] - 1 + need.rows, cols = matrix[MATRIX_J] - 1 + need.cols;
    char increment[16];
    snprintf(increment, sizeof increment, "inc%s", name);
    if (call_integer(call, increment, 1) != 1 && call_integer(call, increment, 1) != matrix[MATRIX_M])
        return lines_fail(place, "%s must be 1 for a column, or the rows of %s for a row", increment, name);
    if (matrix[MATRIX_M] < 0) {
        matrix[MATRIX_M] = rows;
        matrix[MATRIX_N] = cols;
    }
    if (rows > INT32_MAX || cols > INT32_MAX ||
        (need.rows > 0 && need.cols > 0 && (rows > matrix[MATRIX_M] || cols > matrix[MATRIX_N])))
        return lines_fail(place, "%s works on %s up to row %lld and column %lld, and %s is %lldx%lld",
                          call->name, name, (long long)rows, (long long)cols, name, (long long)matrix[MATRIX_M],
                          (long long)matrix[MATRIX_N]);
    return 0;
}

/* Gives each matrix without a size the one that the call needs, and refuses sizes that do not fit. */
static int settle_sizes(Call *call, const Lines *place) {
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const int64_t least = in_word_list("nprow npcol lda ldumap na nblk solver", argument->name);
        if (argument->kind == ARG_INTEGER && (least || in_word_list("m n k nrhs nev", argument->name)) &&
            call->values[i].items[0] < least)
            return lines_fail(place, "%s is %lld, and must be at least %lld", argument->name,
                              (long long)call->values[i].items[0], (long long)least);
    }
    for (int i = 0; i < call->signature->count; i++)
        if (call->signature->arguments[i].kind == ARG_MATRIX && call->values[i].count &&
            call->values[i].items[MATRIX_MB] > 0)
            TRY(settle_matrix(call, call->signature->arguments[i].name, call->values[i].items, place));
    return 0;
}

static int read_result(Reading *reading, char *name) {
    Call *call = reading->call;
    const int at = signature_find_kind(call->signature, ARG_NEW_HANDLE);
    if (at < 0)
        return name &&
               lines_fail(reading->place, "%s makes nothing that could be named '%.40s'", call->name, name);
    for (int i = at; i < call->signature->count; i++) {
        if (call->signature->arguments[i].kind != ARG_NEW_HANDLE)
            continue;
        call->values[i] = value_of(LOGGED_NULL, MADE_ITEMS);
        TRY(name && value_parse_handle(
                        &(Written){reading->list, reading->place, "the result", lines_trim(strsep(&name, ","))},
                        call->signature->arguments[i].detail, true, call->values[i].items));
    }
    Written word;
    return call->signature->role == ROLE_GRID && take(reading, "comm", nullptr, &word) &&
           value_parse_handle(&word, HANDLE_COMM, false, call->values[at].items + MADE_PARENT);
}

static int read_arguments(Reading *reading, char *result) {
    Call *call = reading->call;
    const Signature *signature = call->signature;
    Written word;
    for (int i = 0; i < signature->count; i++) {
        const Argument *argument = &signature->arguments[i];
        if (argument->kind == ARG_MATRIX || argument->kind == ARG_NEW_HANDLE)
            continue;
        TRY(take(reading, argument->name, nullptr, &word) ? value_parse(&word, argument, &call->values[i])
                                                          : supply(reading, argument, &call->values[i]));
    }
    TRY(signature_find_kind(signature, ARG_MATRIX) >= 0 && read_matrices(reading));
    TRY(read_result(reading, result));
    take(reading, "any", nullptr, &word); /* it only tells what the program had asked for */
    for (int i = 0; i < reading->count; i++)
        if (reading->words[i].name)
            return lines_fail(reading->place, "%s has no argument '%.40s'", call->name, reading->words[i].name);
    for (int i = 0; i < signature->count; i++)
        TRY(check_value(reading, i));
    return signature->is_mpi ? 0 : settle_sizes(call, reading->place);
}

/* A recorded list gives the source and tag that matched, so a wildcard is left only where nothing did. */
static int settle_wildcard(const Lines *place, ListCall *parsed) {
    const Call *call = &parsed->call;
    for (int i = 0; i < call->signature->count; i++) {
        const int64_t value = call->signature->arguments[i].kind == ARG_CONSTANT && call->values[i].count
                                  ? call->values[i].items[0]
                                  : 0;
        if (value != LOGGED_ANY_SOURCE && value != LOGGED_ANY_TAG)
            continue;
        if (!streq(call->name, "MPI_Irecv"))
            return lines_fail(place, "%s must be a number: a replay has to know which message it gets",
                              call->signature->arguments[i].name);
        parsed->replayed = false;
    }
    return 0;
}

static int parse_routine(List *list, char *text, const Lines *place, ListCall *parsed) {
    Reading reading = {list, place, &parsed->call};
    char *equals = strchr(text, '='), *result = nullptr;
    /* Only names, and no routine with its first argument, stand before the = of a result. */
    if (equals) {
        const char *end = text + strcspn(text, " \t=");
        if (end[strspn(end, " \t")] == '=' || end[-(end > text)] == ',')
            result = strsep(&text, "=");
    }
    char *name = lines_word(&text);
    if (!name)
        return lines_fail(place, "expected a routine after the =");
    TRY(name_routine(&reading, name, parsed));
    if (strcasestr(text, CALL_UNKNOWN_ARGUMENTS))
        parsed->call.has_arguments = parsed->replayed = false;
    if (parsed->replayed)
        return split_words(&reading, text) || read_arguments(&reading, result) ||
               settle_wildcard(place, parsed);
    if (!parsed->signature.routine && lines_word(&text))
        return lines_fail(place, "%s cannot be replayed, so a list gives it no arguments", parsed->name);
    return result && parsed->signature.routine && read_result(&reading, result);
}

static int check_elpa(const Call *call, const Lines *place) {
    const int64_t n = call_integer(call, "na", 1), rows = call_integer(call, "nprow", 1),
                  cols = call_integer(call, "npcol", 1);
    if (call_integer(call, "nev", 0) > n || call_integer(call, "solver", 1) > 2)
        return lines_fail(place, "nev may not be above na, and solver is 1 or 2 for the number of stages");
    if (call_integer(call, "nblk", 1) * ((rows > cols ? rows : cols) - 1) >= n)
        return lines_fail(place, "ELPA needs a part of the matrix on every rank: lower nblk, or raise na");
    return 0;
}

int list_parse_call(List *list, char *text, const Lines *place, ListCall *parsed) {
    const Call *call = &parsed->call;
    TRY(parse_routine(list, text, place, parsed));
    if (!parsed->replayed || !call->signature->is_elpa)
        return 0;
    TRY(check_elpa(call, place));
    const int64_t object = call_integer(call, "handle", 0);
    char *twin = recipe_elpa_twin(
        call, object > 0 ? index_key(&list->handles[HANDLE_GRID], (uint32_t)object - 1) : "unknown");
    parsed->twin = twin ? text_calloc(1, sizeof *parsed) : nullptr;
    const int status = twin && parse_routine(list, twin, place, parsed->twin);
    free(twin);
    return status;
}

void list_free_call(ListCall *parsed) {
    for (ListCall *next; parsed; parsed = next) {
        for (int k = 0; k <= MOST_ARGUMENTS; k++) {
            free(parsed->call.values[k].items);
            free(parsed->call.files ? parsed->call.files[k] : nullptr);
        }
        next = parsed->twin;
        free(parsed->call.files);
        free(parsed);
    }
}
