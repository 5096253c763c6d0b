#include "kernels/vector.h"

#include "diag/probe/phase.h"
#include "kernels/random.h"

#include <math.h>
#include <stdbool.h>

double complex *vector_probe(int64_t length, int64_t count, int64_t seed) {
    double complex *x = own_array(length, sizeof *x);
    for (int64_t i = 0; i < count; i++) {
        const double re = 2 * random_at(seed, 2 * i), im = 2 * random_at(seed, 2 * i + 1);
        x[i] = re + copysign(0.5, re) + (im + copysign(0.5, im)) * I;
    }
    return x;
}

static void add_column(int64_t count, const double *restrict column, double complex factor,
                       double *restrict by_real, double *restrict by_imaginary, double *restrict size) {
    const double re = creal(factor), im = cimag(factor);
    for (int64_t i = 0; i < count; i++) {
        by_real[i] += column[i] * re;
        by_imaginary[i] += column[i] * im;
        if (size)
            size[i] += fabs(column[i]);
    }
}

typedef struct {
    int64_t first, count;
} Span;

/* The numbers of local column j that lie in the triangle 'L' or 'U', or with 'A' all of them. */
static Span column_span(const Matrix *a, int64_t j, char part, bool diagonal) {
    const int64_t width = a->layout.scalar->width, col = matrix_col(a, j);
    const int64_t first = part == 'L' ? matrix_rows_before(a, col + !diagonal) : 0;
    return (Span){first * width,
                  ((part == 'U' ? matrix_rows_before(a, col + diagonal) : a->rows) - first) * width};
}

static double complex *product(const Matrix *a, int columns, char part, const double complex *x, double *norm) {
    const int64_t width = a->layout.scalar->width, count = a->rows * width;
    double *by_real = own_array(3 * count, sizeof(double));
    double *by_imaginary = by_real + count, *size = by_imaginary + count;
    for (int64_t j = 0, end = matrix_cols_before(a, columns); j < end; j++) {
        const Span span = column_span(a, j, part, true);
        add_column(span.count, matrix_column(a, j) + span.first, x[matrix_col(a, j)], by_real + span.first,
                   by_imaginary + span.first, norm ? size : NULL);
    }

    /* The row sums travel behind y, to share its reduction. */
    double complex *y = own_array(3 * (int64_t)a->m, sizeof(double));
    double *row_sums = (double *)(y + a->m);
    for (int64_t k = 0; k < count; k++) {
        const int64_t row = matrix_row(a, k / width);
        y[row] += k % width ? by_real[k] * I - by_imaginary[k] : by_real[k] + by_imaginary[k] * I;
        row_sums[row] += size[k];
    }
    own_free(by_real);
    a->layout.grid.sum((double *)y, (norm ? 3 : 2) * (int64_t)a->m);
    for (int i = 0; norm && i < a->m; i++)
        *norm = i == 0 || row_sums[i] > *norm ? row_sums[i] : *norm;
    return y;
}

double complex *vector_product(const Matrix *a, int columns, const double complex *x, double *norm) {
    return product(a, columns, 'A', x, norm);
}

/* Four running sums, so that the additions do not wait for each other. */
static double dot(int64_t count, const double *a, const double *b) {
    double sums[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int k = 0; k < 4; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static double complex *adjoint_product(const Matrix *a, int columns, char part, const double complex *x) {
    const int64_t width = a->layout.scalar->width, count = a->rows * width;
    double *for_real = own_array(2 * count, sizeof(double)), *for_imaginary = for_real + count;
    for (int64_t k = 0; k < count; k++) {
        const double complex value = x[matrix_row(a, k / width)];
        for_real[k] = k % width ? cimag(value) : creal(value);
        for_imaginary[k] = k % width ? -creal(value) : cimag(value);
    }
    double complex *y = own_array(columns, sizeof *y);
    for (int64_t j = 0, end = matrix_cols_before(a, columns); j < end; j++) {
        const Span span = column_span(a, j, part, false);
        const double *column = matrix_column(a, j) + span.first;
        y[matrix_col(a, j)] = dot(span.count, column, for_real + span.first) +
                              dot(span.count, column, for_imaginary + span.first) * I;
    }
    own_free(for_real);
    a->layout.grid.sum((double *)y, 2 * (int64_t)columns);
    return y;
}

double complex *vector_adjoint_product(const Matrix *a, int columns, const double complex *x) {
    return adjoint_product(a, columns, 'A', x);
}

double complex *vector_hermitian_product(const Matrix *a, char triangle, const double complex *x) {
    double complex *y = product(a, a->n, triangle, x, NULL), *mirrored = adjoint_product(a, a->n, triangle, x);
    for (int i = 0; i < a->n; i++)
        y[i] += mirrored[i];
    own_free(mirrored);
    return y;
}

double vector_distance(const double complex *x, const double complex *y, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        const double distance = cabs(y ? x[i] - y[i] : x[i]);
        if (!(distance <= largest))
            largest = isnan(distance) ? HUGE_VAL : distance;
    }
    return largest;
}
