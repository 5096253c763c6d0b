/* The stored form of a rank's calls. An entry is a call's bytes; a stream is a sequence of tokens that gives
 * each distinct entry once. Programs repeat themselves, so writer and reader both foresee the next entry, from
 * what followed last time, and the stream only counts the calls that were foreseen. */
#ifndef MINISCF_STREAM_H
#define MINISCF_STREAM_H

#include <stddef.h>
#include <stdint.h>

/* A token is a number, times TOKEN_KINDS, plus one of these. A token of 0 ends the stream. */
enum {
    TOKEN_FORESEEN, /* so many calls */
    TOKEN_KNOWN,    /* the entry with this id */
    TOKEN_NEW,      /* so many bytes follow, and get the next id, from 1 */
    TOKEN_TIME,     /* the last call took so many microseconds */
    TOKEN_FORGET,   /* all ids */
    TOKEN_MAKER,    /* so many bytes follow: the earlier call that made a handle which is still live */
    TOKEN_KINDS
};

enum { STREAM_IDS = 1 << 14, STREAM_HISTORY = 1 << 17, STREAM_CONTEXTS = 1 << 13, MOST_NUMBER_BYTES = 10 };

/* Start it as all zeros. */
typedef struct {
    uint16_t history[STREAM_HISTORY]; /* a ring of the latest ids */
    uint32_t count, cursor;           /* of calls so far; the place of the one that is foreseen next */
    uint32_t after_id[STREAM_IDS], after_context[STREAM_CONTEXTS];
} Forecast;

/* 0 for none. */
static inline uint16_t forecast_next(const Forecast *forecast) {
    return forecast->cursor ? forecast->history[forecast->cursor % STREAM_HISTORY] : 0;
}

static inline void forecast_hit(Forecast *forecast, uint16_t id) {
    forecast->history[forecast->count++ % STREAM_HISTORY] = id;
    forecast->cursor++;
}

void forecast_miss(Forecast *forecast, uint16_t id);

/* Seven bits a byte, lowest first. Returns the end. */
static inline uint8_t *number_put(uint8_t *to, uint64_t number) {
    for (; number >= 128; number >>= 7)
        *to++ = (uint8_t)(number | 128);
    *to++ = (uint8_t)number;
    return to;
}

/* Small values of either sign stay short. */
static inline uint8_t *signed_put(uint8_t *to, int64_t value) {
    return number_put(to, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

typedef struct {
    const uint8_t *next, *end;
} Bytes;

/* False if the bytes end first. */
bool number_take(Bytes *bytes, uint64_t *number);
bool signed_take(Bytes *bytes, int64_t *value);

#endif
