#include "diag/calls/call.h"

#include "diag/base/index.h"
#include "diag/calls/stream.h"

/* A log is not expanded beyond these. */
enum { LONGEST_ARRAY = 1 << 24, MOST_ITEMS = 1 << 27 };

typedef struct {
    Signature signature;
    int64_t asked[MOST_ARGUMENTS + 1]; /* by the last query, at the place of each workspace */
} KnownRoutine;

struct CallReader {
    const Rank *rank;
    KnownRoutine *routines[LOG_ROUTINES];
    Call **calls;
    size_t call_count, call_room;
    int64_t items, calls_left;

    Bytes stream;
    Forecast forecast;
    const Call *by_id[STREAM_IDS];
    uint16_t ids;
    uint64_t foreseen, foreseen_at_end;
    bool gave_maker;
};

/* -1 for an array. */
static int item_count(const Argument *argument) {
    if (argument_is_array(argument) || argument->kind == ARG_STATUS)
        return -1;
    switch (argument->kind) {
    case ARG_UNLOGGED:
    case ARG_FLAG:
    case ARG_INDEX:
    case ARG_OUTCOUNT:
        return 0;
    case ARG_SCALAR:
        return 2;
    case ARG_MATRIX:
        return MATRIX_ITEMS;
    case ARG_NEW_HANDLE:
        return argument->detail == HANDLE_COMM || argument->detail == HANDLE_WINDOW ||
                       argument->detail == HANDLE_GRID
                   ? MADE_ITEMS
                   : 1;
    default:
        return 1;
    }
}

static bool take_array(Bytes *bytes, int64_t *items, int64_t count) {
    uint64_t last = 0;
    for (int64_t at = 0, step, repeats; at < count;) {
        if (!signed_take(bytes, &step) || !signed_take(bytes, &repeats) || repeats < 1 || repeats > count - at)
            return false;
        while (repeats-- > 0)
            items[at++] = (int64_t)(last += (uint64_t)step);
    }
    return true;
}

static bool take_value(CallReader *reader, Bytes *bytes, const Argument *argument, Value *value) {
    int64_t count = item_count(argument);
    const bool is_array = count < 0;
    if (count == 0)
        return true;
    if (is_array && (!signed_take(bytes, &count) || count < 0 || count > LONGEST_ARRAY ||
                     (reader->items += count) > MOST_ITEMS))
        return false;
    int64_t *items = text_calloc((size_t)count + 1, sizeof *items);
    bool taken = !is_array || take_array(bytes, items, count);
    for (int64_t i = 0; !is_array && taken && i < count; i++)
        taken = signed_take(bytes, &items[i]);
    if (taken)
        *value = (Value){items, count};
    else
        free(items);
    return taken;
}

static void take_values(CallReader *reader, Bytes bytes, Call *call) {
    const Signature *signature = call->signature;
    uint64_t skipped;
    call->has_arguments = signature->routine && number_take(&bytes, &skipped);
    for (int late = 0; call->has_arguments && late < 2; late++)
        for (int i = 0; i < signature->count; i++)
            if (argument_is_logged_late(&signature->arguments[i]) == late && (late || !(skipped >> i & 1)) &&
                !take_value(reader, &bytes, &signature->arguments[i], &call->values[i]))
                return;
}

/* An array comes just before its size. */
static void note_workspaces(KnownRoutine *routine, Call *call) {
    const bool query = call_is_query(call);
    for (int i = 1; i < call->signature->count; i++) {
        if (call->signature->arguments[i].kind != ARG_WORKSPACE_SIZE || !call->values[i].items)
            continue;
        if (query && call->values[i - 1].items)
            routine->asked[i] = call->values[i - 1].items[0];
        call->values[i].items[1] = routine->asked[i];
    }
}

static const Call *decode(CallReader *reader, Bytes bytes) {
    uint64_t place;
    if (!number_take(&bytes, &place) || place >= (uint64_t)reader->rank->head->routine_count)
        return nullptr;
    const char *name = reader->rank->routines[place].name;
    if (!reader->routines[place]) {
        reader->routines[place] = text_calloc(1, sizeof(KnownRoutine));
        signature_of(name, &reader->routines[place]->signature);
    }
    Call *call = text_calloc(1, sizeof *call);
    *call = (Call){name, &reader->routines[place]->signature, (uint32_t)reader->call_count};
    take_values(reader, bytes, call);
    note_workspaces(reader->routines[place], call);
    RESERVE(reader->calls, reader->call_room, reader->call_count + 1); // NOLINT(bugprone-sizeof-expression)
    return reader->calls[reader->call_count++] = call;
}

static void forget(CallReader *reader) {
    memset(&reader->forecast, 0, sizeof reader->forecast);
    memset(reader->by_id, 0, sizeof reader->by_id);
    reader->ids = 0;
}

void call_reader_seek(CallReader *reader, int area) {
    const AreaFill *fill = &reader->rank->head->areas[area];
    if (reader->ids > 0)
        forget(reader);
    reader->stream = (Bytes){reader->rank->areas[area], reader->rank->areas[area] + fill->bytes};
    reader->foreseen = 0;
    reader->foreseen_at_end = fill->foreseen;
    reader->calls_left = reader->rank->head->listed_calls;
}

CallReader *call_reader_open(const Rank *rank) {
    CallReader *reader = text_calloc(1, sizeof *reader);
    reader->rank = rank;
    call_reader_seek(reader, AREA_BEGINNING);
    return reader;
}

void call_reader_close(CallReader *reader) {
    for (size_t i = 0; i < reader->call_count; i++) {
        for (int k = 0; k <= MOST_ARGUMENTS; k++)
            free(reader->calls[i]->values[k].items);
        free(reader->calls[i]);
    }
    for (int i = 0; i < LOG_ROUTINES; i++)
        free(reader->routines[i]);
    free(reader->calls);
    free(reader);
}

static const Call *take_entry(CallReader *reader, uint64_t length) {
    Bytes *stream = &reader->stream;
    if (length > (uint64_t)(stream->end - stream->next))
        return nullptr;
    stream->next += length;
    return decode(reader, (Bytes){stream->next - length, stream->next});
}

static const Call *next_call(CallReader *reader) {
    uint64_t token;
    while (reader->foreseen == 0 && number_take(&reader->stream, &token) && token != 0) {
        uint64_t number = token / TOKEN_KINDS;
        switch (token % TOKEN_KINDS) {
        case TOKEN_FORESEEN:
            reader->foreseen = number;
            break;
        case TOKEN_NEW:
            if (reader->ids == STREAM_IDS - 1)
                return nullptr;
            reader->by_id[++reader->ids] = take_entry(reader, number);
            number = reader->ids;
            [[fallthrough]];
        case TOKEN_KNOWN:
            forecast_miss(&reader->forecast, (uint16_t)(number % STREAM_IDS));
            return reader->by_id[number % STREAM_IDS];
        case TOKEN_FORGET:
            forget(reader);
            break;
        case TOKEN_MAKER:
            reader->gave_maker = true;
            return take_entry(reader, number);
        default:
            break;
        }
    }
    if (reader->foreseen == 0 && reader->stream.next == reader->stream.end) {
        reader->foreseen = reader->foreseen_at_end;
        reader->foreseen_at_end = 0;
    }
    if (reader->foreseen == 0)
        return nullptr;
    reader->foreseen--;
    const uint16_t id = forecast_next(&reader->forecast);
    forecast_hit(&reader->forecast, id);
    return reader->by_id[id];
}

const Call *call_reader_next(CallReader *reader) {
    reader->gave_maker = false;
    const Call *call = reader->calls_left > 0 ? next_call(reader) : nullptr;
    reader->calls_left = call ? reader->calls_left - !reader->gave_maker : 0;
    return call;
}

double call_reader_seconds(CallReader *reader) {
    Bytes ahead = reader->stream;
    uint64_t token;
    const bool timed =
        reader->foreseen == 0 && number_take(&ahead, &token) && token % TOKEN_KINDS == TOKEN_TIME;
    const uint64_t microseconds = timed ? token / TOKEN_KINDS : 0;
    return 1e-6 * (double)microseconds;
}

bool call_reader_gave_maker(const CallReader *reader) {
    return reader->gave_maker;
}

const Call *call_reader_open_call(CallReader *reader, int kind) {
    const uint8_t *start = reader->rank->open[kind];
    return decode(reader, (Bytes){start, start + reader->rank->head->open_bytes[kind]});
}
