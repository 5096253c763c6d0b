/* Hermitian, with a large diagonal: positive definite, and each triangle is well conditioned. */
static inline double complex dominant_entry(int seed, int is_complex, int64_t n, int64_t i, int64_t j) {
    const double complex lower = random_entry(seed, is_complex, n, i > j ? i : j, i > j ? j : i);
    return i == j ? 2.5 + creal(lower) / 2 : (i > j ? lower : conj(lower)) / (2 * (double)n);
}
