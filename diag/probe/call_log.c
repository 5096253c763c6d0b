#include "diag/probe/call_log.h"

#include "diag/calls/stream.h"
#include "diag/probe/handles.h"
#include "diag/probe/journal.h"
#include "diag/probe/probe.h"

#include <string.h>

/* Three tokens and a time may stand around an entry. */
enum { SPARE_BYTES = 4 * MOST_NUMBER_BYTES, HASH_SLOTS = 2 * STREAM_IDS, MOST_FORESEEN = 1 << 30 };

typedef struct {
    uint32_t offset, length; /* within all the areas */
} Known;

static struct {
    Forecast forecast;
    Known known[STREAM_IDS];
    uint16_t slots[HASH_SLOTS];
    uint16_t ids;
} dictionary;

static int area = AREA_BEGINNING;
static AreaFill fill;

static size_t area_room(void) {
    return (size_t)(area_starts[area + 1] - area_starts[area]) - fill.bytes;
}

static void publish_fill(void) {
    __atomic_store(&probe.log->head.areas[area], &fill, __ATOMIC_RELEASE);
}

/* Returns where the bytes lie within all the areas. */
static uint32_t put_token(int kind, uint64_t number, const uint8_t *bytes, size_t length) {
    journal_reserve(area, fill.bytes + 2 * MOST_NUMBER_BYTES + length);
    uint8_t *const areas = journal_areas(), *const start = areas + area_starts[area], *end = start + fill.bytes;
    if (fill.foreseen)
        end = number_put(end, (uint64_t)fill.foreseen * TOKEN_KINDS + TOKEN_FORESEEN);
    end = number_put(end, number * TOKEN_KINDS + (uint64_t)kind);
    if (length > 0)
        memcpy(end, bytes, length);
    fill = (AreaFill){(uint32_t)((size_t)(end - start) + length), 0};
    publish_fill();
    return (uint32_t)(end - areas);
}

static void put_maker(const uint8_t *entry, size_t length) {
    put_token(TOKEN_MAKER, length, entry, length);
}

static void begin_latest(void) {
    RankHead *head = &probe.log->head;
    area = AREA_LATEST + (int)(head->latest_turns % 2);
    fill = (AreaFill){};
    publish_fill();
    head->latest_turns++;
    memset(&dictionary, 0, sizeof dictionary);
    handles_each_maker(put_maker);
}

bool call_log_start(void) {
    memset(&dictionary, 0, sizeof dictionary);
    return journal_areas() != nullptr;
}

static bool is_entry(uint16_t id, const uint8_t *entry, size_t length) {
    const Known *known = &dictionary.known[id];
    return known->length == length && memcmp(journal_areas() + known->offset, entry, length) == 0;
}

static uint16_t *slot_of(const uint8_t *entry, size_t length) {
    uint64_t hash = 0, word;
    for (size_t at = 0; at < length; at += sizeof word) {
        memcpy(&word, entry + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U;
    }
    size_t slot = (hash >> 40) % HASH_SLOTS;
    while (dictionary.slots[slot] && !is_entry(dictionary.slots[slot], entry, length))
        slot = (slot + 1) % HASH_SLOTS;
    return &dictionary.slots[slot];
}

static void add_unforeseen(const uint8_t *entry, size_t length) {
    if (dictionary.ids == STREAM_IDS - 1) {
        put_token(TOKEN_FORGET, 0, nullptr, 0);
        memset(&dictionary, 0, sizeof dictionary);
    }
    uint16_t *slot = slot_of(entry, length);
    if (*slot) {
        put_token(TOKEN_KNOWN, *slot, nullptr, 0);
    } else {
        *slot = ++dictionary.ids;
        dictionary.known[*slot] = (Known){put_token(TOKEN_NEW, length, entry, length), (uint32_t)length};
    }
    forecast_miss(&dictionary.forecast, *slot);
}

void call_log_add(const uint8_t *entry, size_t length) {
    probe.log->head.listed_calls++;
    if (area_room() < length + 2 * SPARE_BYTES)
        begin_latest();
    const uint16_t id = forecast_next(&dictionary.forecast);
    if (!is_entry(id, entry, length) || fill.foreseen == MOST_FORESEEN) {
        add_unforeseen(entry, length);
        return;
    }
    forecast_hit(&dictionary.forecast, id);
    fill.foreseen++;
    publish_fill();
}

void call_log_time(double seconds) {
    put_token(TOKEN_TIME, (uint64_t)(1e6 * seconds), nullptr, 0);
}

void call_log_keep_stack(const char *bytes, size_t length) {
    AreaFill *stack = &probe.log->head.areas[AREA_STACK];
    if (!journal_areas() || stack->bytes + length > (size_t)area_starts[AREA_STACK + 1])
        return;
    journal_reserve(AREA_STACK, stack->bytes + length);
    memcpy(journal_areas() + stack->bytes, bytes, length);
    __atomic_store_n(&stack->bytes, stack->bytes + (uint32_t)length, __ATOMIC_RELEASE);
}
