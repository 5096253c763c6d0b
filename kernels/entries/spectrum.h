/* Hermitian: a diagonal matrix, reflected, with the eigenvalues (2 k + 1) / n - 1 for k from 0 to n - 1. */
static inline double complex spectrum_entry(int seed, int is_complex, int64_t n, int64_t i, int64_t j) {
    const double complex turn = random_entry(seed, is_complex, n, i, 0) * conj(random_entry(seed, is_complex, n, j, 0));
    const double of_i = (double)(2 * ((i + 1) % n) + 1 - n), of_j = (double)(2 * ((j + 1) % n) + 1 - n);
    const double entry = ((i == j) * of_i - 2 * (of_i + of_j) / (double)n) / (double)n;
    return i == j ? entry : entry / sqrt(creal(turn) * creal(turn) + cimag(turn) * cimag(turn)) * turn;
}
