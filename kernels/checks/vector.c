#include "kernels/checks/vector.h"

#include "diag/probe/phase.h"
#include "kernels/random.h"

#include <math.h>

double complex *vector_probe(int64_t count, int64_t seed) {
    double complex *x = own_array(count, sizeof *x);
    for (int64_t i = 0; i < count; i++) {
        const double re = 2 * random_at(seed, 2 * i), im = 2 * random_at(seed, 2 * i + 1);
        x[i] = re + copysign(0.5, re) + (im + copysign(0.5, im)) * I;
    }
    return x;
}

static void add_column(int64_t count, const double *restrict column, double complex factor,
                       double *restrict by_real, double *restrict by_imaginary) {
    const double re = creal(factor), im = cimag(factor);
    for (int64_t i = 0; i < count; i++) {
        by_real[i] += column[i] * re;
        by_imaginary[i] += column[i] * im;
    }
}

/* Several running sums, so that the additions do not wait for each other. */
static double dot(int64_t count, const double *a, const double *b) {
    enum { RUNNING_SUMS = 8 };
    double sums[RUNNING_SUMS] = {}, sum = 0;
    int64_t i = 0;
    for (; i + RUNNING_SUMS <= count; i += RUNNING_SUMS)
        for (int k = 0; k < RUNNING_SUMS; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (int k = 0; k < RUNNING_SUMS; k++)
        sum += sums[k];
    return sum;
}

/* Which products one pass over a matrix adds up. With both, the matrix is a Hermitian one's triangle. */
typedef struct {
    int columns;
    char part; /* 'L', 'U', or 'A' for all */
    bool plain, adjoint;
} Pass;

/* A complex column is taken as twice as many real numbers, so that one loop serves real and complex. */
static double complex *multiply(const Matrix *a, Pass pass, const double complex *x) {
    const int64_t width = a->layout.scalar->width, count = a->rows * width;
    const int64_t length = pass.plain ? a->m : pass.columns;
    const bool hermitian = pass.plain && pass.adjoint;
    double complex *y = own_array(length, sizeof *y);
    double *by_real = own_array(4 * count, sizeof(double)), *by_imaginary = by_real + count;
    double *for_real = by_imaginary + count, *for_imaginary = for_real + count;
    for (int64_t i = 0; pass.adjoint && i < a->rows; i++) {
        const double complex value = x[matrix_row(a, i)];
        for_real[i * width] = creal(value);
        for_imaginary[i * width] = cimag(value);
        if (width == 2) {
            for_real[2 * i + 1] = cimag(value);
            for_imaginary[2 * i + 1] = -creal(value);
        }
    }
    for (int64_t j = 0, columns = matrix_cols_before(a, pass.columns); j < columns; j++) {
        const int64_t col = matrix_col(a, j);
        const int64_t above = matrix_rows_before(a, col), below = matrix_rows_before(a, col + 1);
        const int64_t first = width * (pass.part != 'L' ? 0 : hermitian ? below : above);
        const int64_t end = width * (pass.part != 'U' ? a->rows : hermitian ? above : below);
        const double *column = matrix_column(a, j) + first;
        if (pass.plain)
            add_column(end - first, column, x[col], by_real + first, by_imaginary + first);
        if (pass.adjoint)
            y[col] = dot(end - first, column, for_real + first) +
                     dot(end - first, column, for_imaginary + first) * I;
        if (hermitian && below > above) /* LAPACK ignores the diagonal's imaginary part */
            y[col] += creal(matrix_get(a, above, j)) * x[col];
    }
    for (int64_t i = 0; pass.plain && i < a->rows; i++) {
        double complex *sum = &y[matrix_row(a, i)];
        *sum += by_real[i * width] + by_imaginary[i * width] * I;
        if (width == 2)
            *sum += by_real[2 * i + 1] * I - by_imaginary[2 * i + 1];
    }
    own_free(by_real);
    a->layout.grid.sum((double *)y, 2 * length);
    return y;
}

double complex *vector_product(const Matrix *a, int columns, const double complex *x) {
    return multiply(a, (Pass){columns, 'A', .plain = true}, x);
}

double complex *vector_adjoint_product(const Matrix *a, int columns, const double complex *x) {
    return multiply(a, (Pass){columns, 'A', .adjoint = true}, x);
}

double complex *vector_hermitian_product(const Matrix *a, char triangle, const double complex *x) {
    return multiply(a, (Pass){a->n, triangle, .plain = true, .adjoint = true}, x);
}

double complex *vector_triangular_product(const Matrix *a, char triangle, bool adjoint,
                                          const double complex *x) {
    return multiply(a, (Pass){a->n, triangle, .plain = !adjoint, .adjoint = adjoint}, x);
}

double complex *vector_diagonal(const Matrix *a, int below) {
    double complex *entries = own_array(a->n, sizeof *entries);
    for (int64_t j = 0; j < a->cols; j++) {
        const int64_t col = matrix_col(a, j), row = col + below;
        if (row >= 0 && row < a->m && matrix_rows_before(a, row + 1) > matrix_rows_before(a, row))
            entries[col] = matrix_get(a, matrix_rows_before(a, row), j);
    }
    a->layout.grid.sum((double *)entries, 2 * (int64_t)a->n);
    return entries;
}

double vector_distance(const double complex *x, const double complex *y, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        const double complex difference = y ? x[i] - y[i] : x[i];
        /* The modulus is dear, and lies below this sum. */
        if (fabs(creal(difference)) + fabs(cimag(difference)) <= largest)
            continue;
        const double distance = cabs(difference);
        largest = isnan(distance) ? HUGE_VAL : fmax(largest, distance);
    }
    return largest;
}

double vector_length(const double complex *x, int64_t count) {
    const double largest = vector_distance(x, nullptr, count);
    if (largest == 0 || isinf(largest))
        return largest;
    double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        const double complex share = x[i] / largest;
        squares += creal(share) * creal(share) + cimag(share) * cimag(share);
    }
    return largest * sqrt(squares);
}
