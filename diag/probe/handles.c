#include "diag/probe/handles.h"

#include "diag/calls/constants.h"
#include "diag/probe/mpi_library.h"

#include <string.h>

/* A handle's place is from 1: the predefined ones, and from FIRST_OWN on the program's. */
enum { PLACES = 1 << 15, FIRST_OWN = 128, BUCKET_BITS = 9, KEPT_MAKERS = 1024, MAKER_BYTES = 63 };

typedef struct {
    uintptr_t key;
    uint16_t next;
    bool wildcard;
} Entry;

typedef struct {
    uint16_t first, last;
} Bucket;

typedef struct {
    uint8_t length, bytes[MAKER_BYTES];
} Maker;

typedef struct {
    Bucket buckets[1 << BUCKET_BITS];
    uint64_t used[PLACES / 64];
    int first_gap; /* no word of `used` before this one has a free place */
    Entry entries[PLACES];
    Maker makers[KEPT_MAKERS];
} Table;

static Table tables[HANDLE_KINDS];
static int wildcards;
uintptr_t null_handles[HANDLE_KINDS];

static Bucket *bucket_of(Table *table, uintptr_t key) {
    return &table->buckets[(uint64_t)key * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

static int number_at(int place) {
    if (place == 0)
        return LOGGED_UNKNOWN;
    return place < FIRST_OWN ? 1 - place : place - FIRST_OWN + 1;
}

static int place_of(int number) {
    return number + FIRST_OWN - 1;
}

static void link_place(Table *table, int place) {
    Bucket *bucket = bucket_of(table, table->entries[place].key);
    table->entries[place].next = 0;
    if (bucket->first)
        table->entries[bucket->last].next = (uint16_t)place;
    else
        bucket->first = (uint16_t)place;
    bucket->last = (uint16_t)place;
}

static void predefine(HandleKind kind, const uintptr_t *keys, size_t count) {
    null_handles[kind] = keys[0];
    tables[kind].first_gap = FIRST_OWN / 64;
    for (size_t i = 0; i < count; i++) {
        tables[kind].entries[i + 1].key = keys[i];
        link_place(&tables[kind], (int)i + 1);
    }
}

#define KEY(handle) (uintptr_t)(handle),
#define PREDEFINE(kind, list)                                                                                  \
    {                                                                                                          \
        const uintptr_t keys[] = {list(KEY)};                                                                  \
        predefine(kind, keys, sizeof keys / sizeof keys[0]);                                                   \
    }

void handles_start(void) {
    PREDEFINED_HANDLES(PREDEFINE)
    predefine(HANDLE_GRID, &(uintptr_t){(uintptr_t)-1}, 1); /* the context of a rank outside the grid */
}

int handle_number(HandleKind kind, uintptr_t key) {
    Table *table = &tables[kind];
    int place = bucket_of(table, key)->first;
    while (place && table->entries[place].key != key)
        place = table->entries[place].next;
    return number_at(place);
}

int handle_add(HandleKind kind, uintptr_t key) {
    Table *table = &tables[kind];
    const int known = handle_number(kind, key);
    if (known <= 0 && known != LOGGED_UNKNOWN)
        return known;
    while (table->first_gap < PLACES / 64 && table->used[table->first_gap] == UINT64_MAX)
        table->first_gap++;
    if (table->first_gap == PLACES / 64)
        return LOGGED_UNKNOWN;
    const int place = 64 * table->first_gap + __builtin_ctzll(~table->used[table->first_gap]);
    table->used[place / 64] |= 1ULL << place % 64;
    table->entries[place] = (Entry){key};
    link_place(table, place);
    return number_at(place);
}

int handle_take(HandleKind kind, uintptr_t key) {
    Table *table = &tables[kind];
    Bucket *bucket = bucket_of(table, key);
    uint16_t before = 0, place = bucket->first;
    for (; place && table->entries[place].key != key; place = table->entries[place].next)
        before = place;
    if (place < FIRST_OWN)
        return number_at(place);
    if (before)
        table->entries[before].next = table->entries[place].next;
    else
        bucket->first = table->entries[place].next;
    if (bucket->last == place)
        bucket->last = before;
    return number_at(place);
}

void handle_release(HandleKind kind, int number) {
    Table *table = &tables[kind];
    const int place = place_of(number);
    if (number <= 0)
        return;
    wildcards -= table->entries[place].wildcard;
    table->used[place / 64] &= ~(1ULL << place % 64);
    if (place / 64 < table->first_gap)
        table->first_gap = place / 64;
    if (number < KEPT_MAKERS && table->makers[number].length)
        table->makers[number].length = 0;
}

void handle_put_back(HandleKind kind, int number) {
    if (number > 0)
        link_place(&tables[kind], place_of(number));
}

int datatype_bytes(uintptr_t key) {
    static int (*type_size)(MPI_Datatype, int *);
    int size = 0;
    if (!type_size)
        *(void **)&type_size = symbol_next("PMPI_Type_size");
    if (key == null_handles[HANDLE_TYPE] || type_size((MPI_Datatype)HANDLE_IN(key), &size) != MPI_SUCCESS ||
        size < 0)
        return 0;
    return size;
}

void request_mark_wildcard(int number) {
    if (number > 0) {
        tables[HANDLE_REQUEST].entries[place_of(number)].wildcard = true;
        wildcards++;
    }
}

bool request_is_wildcard(int number) {
    return number > 0 && tables[HANDLE_REQUEST].entries[place_of(number)].wildcard;
}

bool requests_have_wildcard(void) {
    return wildcards > 0;
}

void handle_keep_maker(HandleKind kind, int number, const uint8_t *entry, size_t length) {
    if (number <= 0 || number >= KEPT_MAKERS || length > MAKER_BYTES)
        return;
    Maker *maker = &tables[kind].makers[number];
    maker->length = (uint8_t)length;
    memcpy(maker->bytes, entry, length);
}

void handles_each_maker(void (*act)(const uint8_t *entry, size_t length)) {
    for (const Table *table = tables; table < tables + HANDLE_KINDS; table++)
        for (const Maker *maker = table->makers; maker < table->makers + KEPT_MAKERS; maker++)
            if (maker->length)
                act(maker->bytes, maker->length);
}
