#include "diag/probe/describe.h"

#include "diag/calls/stream.h"
#include "diag/probe/handles.h"
#include "diag/probe/shapes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* An array stops this far from the entry's end, which leaves room for all other arguments. */
enum { SCALAR_ROOM = 2048 };

static FAST_THREAD_LOCAL struct {
    bool awaited;
    int64_t made[MADE_ITEMS];
} new_grid;

static inline void put(Frame *frame, int64_t value) {
    frame->end = signed_put(frame->end, value);
}

static void put_all(Frame *frame, const int64_t *values, int count) {
    for (int i = 0; i < count; i++)
        put(frame, values[i]);
}

/* An array is its length, and then each difference between neighbours with how often it repeats. */
typedef struct {
    int64_t last, step, repeats;
} ArrayWriter;

static void array_flush(Frame *frame, const ArrayWriter *array) {
    frame->too_long |= frame->end > frame->bytes + ENTRY_BYTES - SCALAR_ROOM;
    if (array->repeats > 0 && !frame->too_long) {
        put(frame, array->step);
        put(frame, array->repeats);
    }
}

static inline void array_add(Frame *frame, ArrayWriter *array, int64_t value) {
    const int64_t step = (int64_t)((uint64_t)value - (uint64_t)array->last);
    if (step != array->step) {
        array_flush(frame, array);
        array->repeats = 0;
    }
    *array = (ArrayWriter){value, step, array->repeats + 1};
}

/* Displacements from MPI_BOTTOM are addresses, so only their distances are kept. */
static MPI_Aint lowest_address(const MPI_Aint *addresses, int count) {
    MPI_Aint lowest = count > 0 ? addresses[0] : 0;
    for (int i = 1; i < count; i++)
        lowest = addresses[i] < lowest ? addresses[i] : lowest;
    return lowest > (MPI_Aint)1 << 40 ? lowest : 0;
}

static void put_array(Frame *frame, int argument, ArgumentKind kind) {
    const void *items = frame_word(frame, argument);
    const int wanted = items ? shape_length(frame, argument) : 0, count = wanted > 0 ? wanted : 0;
    const MPI_Aint base = kind == ARG_ADDRESSES ? lowest_address(items, count) : 0;
    ArrayWriter array = {};
    put(frame, count);
    for (int i = 0; i < count; i++) {
        if (kind == ARG_DATATYPES)
            array_add(frame, &array, handle_number(HANDLE_TYPE, (uintptr_t)((const Handle *)items)[i]));
        else
            array_add(frame, &array,
                      kind == ARG_ADDRESSES ? ((const MPI_Aint *)items)[i] - base : ((const int *)items)[i]);
    }
    array_flush(frame, &array);
}

static void put_grid_map(Frame *frame, int argument) {
    const int *map = frame_word(frame, argument), stride = frame_integer(frame, argument + 1);
    const int rows = frame_integer(frame, argument + 2), cols = frame_integer(frame, argument + 3);
    const bool sound = rows > 0 && cols > 0 && stride >= rows;
    ArrayWriter array = {};
    put(frame, sound ? (int64_t)rows * cols : 0);
    for (int64_t j = 0; sound && j < cols; j++)
        for (int i = 0; i < rows; i++)
            array_add(frame, &array, map[j * stride + i]);
    array_flush(frame, &array);
}

static int64_t logged_constant(Frame *frame, ConstantFamily family, int value) {
#define ROW(family, name) {family, name},
    static const struct {
        ConstantFamily family;
        int value;
    } named[] = {NAMED_INTEGERS(ROW)};
    if (value >= 0 && family <= FAMILY_COLOR)
        return value;
    for (size_t k = 0; k < sizeof named / sizeof named[0]; k++)
        if (named[k].family == family && named[k].value == value) {
            const int64_t logged = NAMED_BASE - (int64_t)k;
            frame->wildcard |= logged == LOGGED_ANY_SOURCE || logged == LOGGED_ANY_TAG;
            return logged;
        }
    return value;
}

static int64_t logged_assertion(int value) {
#define MODE(name) name,
    static const int modes[] = {ASSERTIONS(MODE)};
    int64_t bits = 0;
    for (size_t k = 0; k < sizeof modes / sizeof modes[0]; k++)
        bits |= (int64_t)((value & modes[k]) != 0) << k;
    return bits;
}

static double real_at(const Frame *frame, const void *numbers, int index) {
    const char precision = frame->tracked->signature.precision;
    return precision == 's' || precision == 'c' ? ((const float *)numbers)[index]
                                                : ((const double *)numbers)[index];
}

/* With its bytes reversed, a round number is a small one. */
static void put_real(Frame *frame, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put(frame, (int64_t)__builtin_bswap64(bits));
}

static void put_matrix(Frame *frame, int argument) {
    const Word *words = frame->words + frame->tracked->signature.words[argument];
    const int *desc = words[3];
    int64_t items[MATRIX_ITEMS] = {LOGGED_NULL};
    const GridPosition grid =
        desc && desc[DESC_TYPE] == 1 ? shape_grid(desc[DESC_CONTEXT]) : (GridPosition){.row = -1};
    if (grid.row >= 0 && desc) {
        const int64_t mb = desc[DESC_MB] > 0 ? desc[DESC_MB] : 1, blocks = desc[DESC_M] / mb;
        const int64_t turn = ((int64_t)grid.row + grid.rows - desc[DESC_RSRC] % grid.rows) % grid.rows,
                      extra = blocks % grid.rows;
        const int64_t rows = blocks / grid.rows * mb + (turn < extra    ? mb
                                                        : turn == extra ? desc[DESC_M] % mb
                                                                        : 0);
        items[MATRIX_GRID] = handle_number(HANDLE_GRID, (uintptr_t)desc[DESC_CONTEXT]);
        items[MATRIX_M] = desc[DESC_M];
        items[MATRIX_N] = desc[DESC_N];
        items[MATRIX_MB] = desc[DESC_MB];
        items[MATRIX_NB] = desc[DESC_NB];
        items[MATRIX_I] = frame_integer_at(frame, words[1]);
        items[MATRIX_J] = frame_integer_at(frame, words[2]);
        items[MATRIX_RSRC] = desc[DESC_RSRC];
        items[MATRIX_CSRC] = desc[DESC_CSRC];
        items[MATRIX_PADDING] = desc[DESC_LLD] - (rows > 1 ? rows : 1);
    }
    put_all(frame, items, MATRIX_ITEMS);
}

static uintptr_t key_of(const Frame *frame, int argument, HandleKind kind, bool pointed) {
    Word word = frame_word(frame, argument);
    if (kind == HANDLE_GRID && frame->tracked->signature.is_elpa)
        return (uintptr_t)shape_elpa_object(frame);
    if (kind == HANDLE_GRID)
        return (uintptr_t)frame_integer(frame, argument);
    if (pointed)
        return word ? (uintptr_t)*(const Handle *)word : 0;
    return (uintptr_t)HANDLE_IN(word);
}

/* MPI overwrites the handles of the requests that complete, so they are read first. */
static void keep_requests(Frame *frame, int argument, ArgumentKind kind) {
    const Handle *handles = frame_word(frame, argument);
    const int wanted = handles ? shape_length(frame, argument) : 0;
    int count = wanted > 0 ? wanted : 0;
    if (count > FEW_REQUESTS && !(frame->requests = malloc((size_t)count * sizeof *frame->requests))) {
        frame->requests = frame->few_requests;
        frame->too_long = true;
        count = 0;
    }
    frame->request_count = count;
    if (kind == ARG_SOME_REQUESTS) {
        for (int i = 0; i < count; i++)
            frame->requests[i].key = (uintptr_t)handles[i];
        return;
    }
    ArrayWriter array = {};
    put(frame, count);
    for (int i = 0; i < count; i++) {
        const int number = frame->tracked->signature.role == ROLE_START
                               ? handle_number(HANDLE_REQUEST, (uintptr_t)handles[i])
                               : handle_take(HANDLE_REQUEST, (uintptr_t)handles[i]);
        frame->requests[i].number = number;
        array_add(frame, &array, number);
    }
    array_flush(frame, &array);
}

/* The kinds that most MPI calls do not have. */
static void put_rare_argument(Frame *frame, int i, const Argument *argument) {
    Word word = frame_word(frame, i);
    switch (argument->kind) {
    case ARG_ADDRESS_SIZED:
        return put(frame, (intptr_t)word);
    case ARG_ASSERTION:
        return put(frame, logged_assertion(frame_integer(frame, i)));
    case ARG_LETTER:
        return put(frame, word ? toupper(*(const unsigned char *)word) : 0);
    case ARG_REAL:
        return put_real(frame, word ? real_at(frame, word, 0) : 0);
    case ARG_SCALAR:
        put_real(frame, real_at(frame, word, 0));
        return put_real(frame, strchr("cz", frame->tracked->signature.precision) ? real_at(frame, word, 1) : 0);
    case ARG_INTEGERS:
    case ARG_COUNTS:
    case ARG_ADDRESSES:
    case ARG_DATATYPES:
        return put_array(frame, i, argument->kind);
    case ARG_POINTED_HANDLE:
        return put(frame, handle_number(argument->detail, key_of(frame, i, argument->detail, true)));
    case ARG_FREED_HANDLE:
        return put(frame,
                   frame->freed = handle_take(argument->detail, key_of(frame, i, argument->detail, true)));
    case ARG_REQUESTS:
    case ARG_SOME_REQUESTS:
        return keep_requests(frame, i, argument->kind);
    case ARG_MATRIX:
        return put_matrix(frame, i);
    case ARG_WORKSPACE_SIZE:
        return put(frame, frame_integer(frame, i));
    case ARG_GRID_MAP:
        return put_grid_map(frame, i);
    default:
        return;
    }
}

static bool is_ignored(const MPI_Status *status) {
    // NOLINTNEXTLINE(misc-redundant-expression): the standard lets the two differ
    return status == MPI_STATUS_IGNORE || status == MPI_STATUSES_IGNORE;
}

static void lend_statuses(Frame *frame) {
    Word *word = &frame->words[frame->tracked->status];
    if (!is_ignored(*word))
        return;
    frame->statuses = frame->request_count > FEW_REQUESTS
                          ? malloc((size_t)frame->request_count * sizeof(MPI_Status))
                          : frame->few_statuses;
    if (frame->statuses)
        *word = frame->statuses;
}

void describe_before(Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const Signature *signature = &tracked->signature;
    frame->end = number_put(frame->bytes, (uint64_t)tracked->routine);
    frame->wildcard = frame->too_long = false;
    frame->freed = frame->made = frame->request_count = 0;
    frame->requests = frame->few_requests;
    frame->statuses = nullptr;
    if (frame->symbol->convention == UNREADABLE)
        return;
    frame->skipped = tracked->has_conditions ? shape_skipped(frame) : 0;
    frame->end = number_put(frame->end, frame->skipped);
    for (int i = 0; i < signature->count; i++) {
        const Argument *argument = &signature->arguments[i];
        if (frame->skipped >> i & 1 || (argument->only & ONCE_SET_UP))
            continue;
        if (argument->only & IN_OBJECT)
            put(frame, shape_elpa_setting(frame, argument->name));
        else if (argument->kind == ARG_COUNT || argument->kind == ARG_INTEGER)
            put(frame, frame_integer(frame, i));
        else if (argument->kind == ARG_HANDLE)
            put(frame, handle_number(argument->detail, key_of(frame, i, argument->detail, false)));
        else if (argument->kind == ARG_CONSTANT)
            put(frame, logged_constant(frame, argument->detail, frame_integer(frame, i)));
        else if (argument->kind == ARG_BUFFER)
            put(frame, frame_word(frame, i) == MPI_IN_PLACE ? BUFFER_IN_PLACE : BUFFER_PLAIN);
        else if (argument->kind != ARG_UNLOGGED)
            put_rare_argument(frame, i, argument);
    }
    if (tracked->status >= 0 &&
        (frame->wildcard || (signature->role == ROLE_COMPLETE && requests_have_wildcard())))
        lend_statuses(frame);
    if (signature->role == ROLE_GRID) {
        memset(new_grid.made, 0, sizeof new_grid.made);
        new_grid.awaited = true;
    }
}

void describe_inner(const Frame *frame) {
    const int at = frame->tracked->handle;
    if (!new_grid.awaited || at < 0 || frame->tracked->signature.arguments[at].kind != ARG_NEW_HANDLE ||
        frame->tracked->signature.arguments[at].detail != HANDLE_COMM)
        return;
    new_grid.awaited = false;
    new_grid.made[MADE_PARENT] =
        handle_number(HANDLE_COMM, key_of(frame, frame->tracked->comm, HANDLE_COMM, false));
    if (key_of(frame, at, HANDLE_COMM, true) != null_handles[HANDLE_COMM])
        shape_members(*(const MPI_Comm *)frame_word(frame, at), new_grid.made);
}

static void put_new_handle(Frame *frame, int argument, HandleKind kind) {
    Word word = frame_word(frame, argument);
    const bool is_elpa = frame->tracked->signature.is_elpa;
    const uintptr_t key =
        kind == HANDLE_GRID && !is_elpa ? (uintptr_t)*(const int *)word : key_of(frame, argument, kind, true);
    /* What a call without its arguments has made stays unknown. */
    const int number = frame->too_long ? LOGGED_UNKNOWN : handle_add(kind, key);
    if (kind != HANDLE_REQUEST || frame->tracked->signature.persistent) {
        frame->made = number;
        frame->made_kind = kind;
    }
    if (kind == HANDLE_REQUEST && frame->wildcard)
        request_mark_wildcard(number);
    if (kind != HANDLE_COMM && kind != HANDLE_WINDOW && kind != HANDLE_GRID)
        return put(frame, number);
    int64_t made[MADE_ITEMS] = {};
    /* A window has its communicator's members, and so has a duplicate that is not ready yet. */
    if (is_elpa)
        shape_elpa_members(frame, made);
    else if (kind == HANDLE_GRID)
        memcpy(made, new_grid.made, sizeof made);
    else if (kind == HANDLE_WINDOW || frame->tracked->signature.nonblocking)
        shape_members(HANDLE_IN(frame_word(frame, frame->tracked->comm)), made);
    else if (number > 0)
        shape_members(*(const MPI_Comm *)word, made);
    new_grid.awaited &= kind != HANDLE_GRID;
    made[MADE_NUMBER] = number;
    put_all(frame, made, MADE_ITEMS);
}

/* Leaves the numbers of the requests that completed in frame->requests, in the order of their statuses. */
static void put_completed(Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const int *indices = tracked->index >= 0 ? frame_word(frame, tracked->index) : nullptr;
    int count = frame->request_count;
    if (indices)
        count = tracked->outcount >= 0 ? *(const int *)frame_word(frame, tracked->outcount)
                                       : indices[0] != MPI_UNDEFINED;
    if (count == MPI_UNDEFINED || count > frame->request_count)
        count = 0;
    ArrayWriter array = {};
    put(frame, count);
    for (int k = 0; k < count; k++) {
        frame->requests[k].number = handle_take(HANDLE_REQUEST, frame->requests[indices ? indices[k] : k].key);
        array_add(frame, &array, frame->requests[k].number);
    }
    array_flush(frame, &array);
    frame->request_count = count;
}

/* The source and tag that each wildcard matched. */
static void put_statuses(Frame *frame, int argument) {
    const MPI_Status *statuses = frame_word(frame, argument);
    const bool known = !is_ignored(statuses);
    const bool of_requests = frame->tracked->signature.role == ROLE_COMPLETE;
    const int count = !known ? 0 : of_requests ? frame->request_count : 1;
    int wildcards = 0;
    for (int k = 0; k < count; k++)
        wildcards += of_requests ? request_is_wildcard(frame->requests[k].number) : frame->wildcard;
    put(frame, 3 * (int64_t)wildcards);
    ArrayWriter array = {};
    for (int k = 0; k < count && wildcards; k++)
        if (!of_requests || request_is_wildcard(frame->requests[k].number)) {
            array_add(frame, &array, of_requests ? frame->requests[k].number : 0);
            array_add(frame, &array, statuses[k].MPI_SOURCE);
            array_add(frame, &array, statuses[k].MPI_TAG);
        }
    array_flush(frame, &array);
}

static void put_late_argument(Frame *frame, int i, const Argument *argument) {
    Word word = frame_word(frame, i);
    double size = 0;
    switch (argument->kind) {
    case ARG_FLAG:
    case ARG_INDEX:
    case ARG_OUTCOUNT:
        return;
    case ARG_NEW_HANDLE:
        return put_new_handle(frame, i, argument->detail);
    case ARG_SOME_REQUESTS:
        return put_completed(frame);
    case ARG_STATUS:
        return put_statuses(frame, i);
    case ARG_WORKSPACE:
        if (word && frame_is_query(frame))
            size = argument->name[0] == 'i' ? *(const int *)word : real_at(frame, word, 0);
        return put(frame, size > 0 && size < 1e18 ? (int64_t)size : 0);
    case ARG_RESULT:
        return put(frame,
                   word && (argument->name[0] == 'i' || !frame_is_query(frame)) ? *(const int *)word : 0);
    default:
        return put(frame, shape_elpa_setting(frame, argument->name));
    }
}

/* A persistent request outlives its completion, and every handle a call that failed. */
static void settle_handles(const Frame *frame, bool succeeded) {
    const Tracked *tracked = frame->tracked;
    if (frame->freed && succeeded)
        handle_release(tracked->signature.arguments[tracked->handle].detail, frame->freed);
    else if (frame->freed)
        handle_put_back(tracked->signature.arguments[tracked->handle].detail, frame->freed);
    if (tracked->signature.role != ROLE_COMPLETE ||
        (!succeeded && tracked->signature.arguments[tracked->requests].kind == ARG_SOME_REQUESTS))
        return;
    const Handle *after = frame_word(frame, tracked->requests);
    const int *indices = tracked->index >= 0 ? frame_word(frame, tracked->index) : nullptr;
    for (int k = 0; k < frame->request_count; k++) {
        if ((uintptr_t)after[indices ? indices[k] : k] == null_handles[HANDLE_REQUEST])
            handle_release(HANDLE_REQUEST, frame->requests[k].number);
        else
            handle_put_back(HANDLE_REQUEST, frame->requests[k].number);
    }
}

bool describe_after(Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const Signature *signature = &tracked->signature;
    const bool succeeded =
        !signature->is_mpi || ((int)frame->result == MPI_SUCCESS && !frame_polled_in_vain(frame));
    if (succeeded && tracked->has_late && frame->symbol->convention != UNREADABLE)
        for (int i = 0; i < signature->count; i++)
            if (argument_is_logged_late(&signature->arguments[i]))
                put_late_argument(frame, i, &signature->arguments[i]);
    settle_handles(frame, succeeded);
    if (frame->requests != frame->few_requests)
        free(frame->requests);
    if (frame->statuses && frame->statuses != frame->few_statuses)
        free(frame->statuses);
    if (frame->too_long)
        frame->end = number_put(frame->bytes, (uint64_t)tracked->routine);
    memset(frame->end, 0, sizeof(uint64_t));
    if (frame->made)
        handle_keep_maker(frame->made_kind, frame->made, frame->bytes, (size_t)(frame->end - frame->bytes));
    return succeeded;
}
