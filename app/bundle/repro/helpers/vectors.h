/* An answer is checked by multiplying with a fixed vector, in two ways that must agree. */
typedef struct {
    int length;
    double complex *at;
} Vector;
static int whole_grid;

Vector probe(int length) {
    const Vector x = {length, calloc((size_t)length + 1, sizeof *x.at)};
    for (int i = 0; i < length; i++) x.at[i] = cexp(i * (i + 0.5) * I);
    return x;
}

Vector sum(double complex a, Vector x, double complex b, Vector y) {
    for (int i = 0; i < x.length; i++) x.at[i] = a * x.at[i] + (b == 0 ? 0 : b * y.at[i]);
    return x;
}

/* A x. The letters: L or U for a triangle; 1 or 0 for its diagonal; S or H to mirror it; T, and * to conjugate.
 */
Vector times(const Matrix *a, int rows, int cols, const char *how, Vector x) {
#define HAS(letter) (strchr(how, letter) != NULL)
    const Vector y = {HAS('T') ? cols : rows, calloc((size_t)rows + (size_t)cols + 1, sizeof *y.at)};
    for (int j = 0; j < cols; j++)
        for (int i = HAS('L') ? j : 0; i < rows && (i <= j || !HAS('U')); i++) {
            double complex entry = i == j && (HAS('0') || HAS('1')) ? HAS('1') && place(a, i, j) >= 0 : at(a, i, j);
            entry = i == j && HAS('H') ? creal(entry) : HAS('*') ? conj(entry) : entry;
            y.at[HAS('T') ? j : i] += entry * x.at[HAS('T') ? i : j];
            if (i != j && (HAS('S') || HAS('H'))) y.at[j] += (HAS('H') ? conj(entry) : entry) * x.at[i];
        }
    Czgsum2d(whole_grid, "All", " ", y.length, 1, y.at, y.length, -1, -1);
    return y;
}

void compare_vectors(const char *call, Vector observed, Vector expected, double tolerance) {
    double size = 1;
    for (int i = 0; i < expected.length; i++) size = fmax(size, cabs(expected.at[i]));
    for (int i = 0; i < observed.length; i++)
        if (!(cabs(observed.at[i] - expected.at[i]) <= tolerance * size))
            FAULT("%s: expected an error below %.1g, observed %.2g", call, tolerance * size,
                  cabs(observed.at[i] - expected.at[i]));
}
