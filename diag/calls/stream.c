#include "diag/calls/stream.h"

/* Follows the last time that this entry came as a surprise after the same three, or else at all. */
void forecast_miss(Forecast *forecast, uint16_t id) {
    uint32_t context = id;
    for (uint32_t back = 1; back <= 3; back++)
        context = (context * 0x9e3779b1U >> 7) + forecast->history[(forecast->count - back) % STREAM_HISTORY];
    uint32_t *after_context = &forecast->after_context[context * 0x9e3779b1U >> 19];
    forecast->history[forecast->count++ % STREAM_HISTORY] = id;
    const bool same = *after_context && forecast->history[(*after_context - 1) % STREAM_HISTORY] == id;
    forecast->cursor = same ? *after_context : forecast->after_id[id];
    *after_context = forecast->after_id[id] = forecast->count;
}

bool number_take(Bytes *bytes, uint64_t *number) {
    *number = 0;
    for (int shift = 0; bytes->next < bytes->end && shift < 64; shift += 7) {
        const uint8_t byte = *bytes->next++;
        *number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return true;
    }
    return false;
}

bool signed_take(Bytes *bytes, int64_t *value) {
    uint64_t number;
    const bool taken = number_take(bytes, &number);
    *value = (int64_t)(number >> 1 ^ (0 - (number & 1)));
    return taken;
}
