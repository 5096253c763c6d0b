/* Pseudo-random numbers addressed by position, so that any rank can make any entry and grids agree. */
#ifndef MINISCF_RANDOM_H
#define MINISCF_RANDOM_H

#include <stdint.h>
#include <string.h>

/* The SplitMix64 finaliser. */
static inline uint64_t random_mix(uint64_t x) {
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Uniform in [-0.5, 0.5). */
static inline double random_at(int64_t stream, int64_t index) {
    return (double)(random_mix(random_mix((uint64_t)stream) + (uint64_t)index) >> 11) * 0x1p-53 - 0.5;
}

/* A bitwise digest of eight-byte values at positions first, first + 1, ... The digests of the parts of an array
 * add up to that of the whole. */
static inline uint64_t digest_of(const void *values, int64_t count, int64_t first) {
    uint64_t digest = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, (const char *)values + 8 * i, sizeof bits);
        digest += random_mix(bits ^ random_mix((uint64_t)(first + i)));
    }
    return digest;
}

#endif
