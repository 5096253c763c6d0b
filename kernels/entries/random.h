/* Entry (i, j) of a matrix of order n: a fixed pseudo-random number, with parts between -1 and 1. */
static inline double complex random_entry(int seed, int is_complex, int64_t n, int64_t i, int64_t j) {
    uint64_t x = (uint64_t)(seed + 32 * (i + n * j)) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return (int32_t)(x >> 32) * 0x1p-31 + (is_complex ? (int32_t)(x >> 1) * 0x1p-31 : 0) * I;
}
