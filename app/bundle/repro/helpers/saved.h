/* The entries of the file with the seed's number: two lines of heading, and then the matrix by columns. */
double complex saved_entry(int seed, int is_complex, int64_t n, int64_t i, int64_t j) {
    static double complex *entries[32];
    static long rows[32];
    char line[256], *rest;
    snprintf(line, sizeof line, "matrix%d.mtx", seed);
    FILE *file = entries[seed] ? NULL : fopen(line, "r");
    if (!entries[seed] && !(file && (entries[seed] = calloc((size_t)(n * n), 16)))) perror(line), exit(2);
    for (long k = -2; file && fgets(line, sizeof line, file); k++) {
        const double first = strtod(line, &rest);
        if (k == -1) rows[seed] = (long)first;
        if (k >= 0) entries[seed][k] = first + (is_complex ? strtod(rest, NULL) : 0) * I;
    }
    if (file) fclose(file);
    return entries[seed][i + j * rows[seed]];
}
