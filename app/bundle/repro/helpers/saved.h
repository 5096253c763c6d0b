/* The entries of the Matrix Market file with the seed's number, which has `rows` on its second line. */
double complex saved_entry(int seed, int is_complex, int64_t n, int64_t i, int64_t j) {
    static double *numbers[32];
    static long rows[32];
    if (!numbers[seed]) {
        char line[256];
        snprintf(line, sizeof line, "matrix%d.mtx", seed);
        FILE *file = fopen(line, "r");
        if (!file) perror(line), exit(2);
        double *next = numbers[seed] = calloc((size_t)(2 * n * n), sizeof(double));
        for (int number = 0; fgets(line, sizeof line, file); number++) {
            char *rest = line;
            if (number == 1) rows[seed] = strtol(line, NULL, 10);
            if (number > 1) *next++ = strtod(rest, &rest), *next++ = is_complex ? strtod(rest, NULL) : 0;
        }
        fclose(file);
    }
    return numbers[seed][2 * (i + j * rows[seed])] + numbers[seed][2 * (i + j * rows[seed]) + 1] * I;
}
