#include "kernels/warm/dense.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/share.h"

#include <math.h>
#include <string.h>

Gemm psgemm_, pcgemm_;
Herk pssyrk_, pcherk_;
Trsm pstrsm_, pctrsm_;
Potrf pspotrf_, pcpotrf_;
typedef void Her2k(const char *uplo, const char *trans, const int *n, const int *k, const void *alpha,
                   DISTRIBUTED, DISTRIBUTED, const void *beta, DISTRIBUTED);
Her2k pssyr2k_, pcher2k_;
typedef void Geadd(const char *trans, const int *m, const int *n, const void *alpha, DISTRIBUTED,
                   const void *beta, DISTRIBUTED);
Geadd psgeadd_, pcgeadd_;

static const Scalar singles[2] = {
    {.width = 1,
     .bytes = sizeof(float),
     .adjoint = "T",
     .gemm = psgemm_,
     .herk = pssyrk_,
     .trsm = pstrsm_,
     .potrf = pspotrf_,
     .potrf_name = "pspotrf"},
    {.width = 2,
     .bytes = 2 * sizeof(float),
     .adjoint = "C",
     .gemm = pcgemm_,
     .herk = pcherk_,
     .trsm = pctrsm_,
     .potrf = pcpotrf_,
     .potrf_name = "pcpotrf"},
};

/* A real number as a PBLAS argument of a matrix's type. */
typedef union {
    float narrow[2];
    double wide[2];
} Multiplier;

static Multiplier multiplier_for(const Matrix *a, double value) {
    const Scalar *scalar = a->layout.scalar;
    return scalar == &singles[scalar->width - 1] ? (Multiplier){.narrow = {(float)value, 0}}
                                                 : (Multiplier){.wide = {value, 0}};
}

static const char *operation(const Matrix *a, char op) {
    return op == 'N' ? "N" : a->layout.scalar->adjoint;
}

double dense_flops;

/* For a product with so many multiplications of entries. */
static void count_flops(const Matrix *result, double depth) {
    dense_flops +=
        2.0 * result->layout.scalar->width * result->layout.scalar->width * result->m * result->n * depth;
}

Layout dense_single_layout(const Layout *layout) {
    return (Layout){layout->grid, layout->block, &singles[layout->scalar->width - 1]};
}

Matrix dense_view(const Matrix *storage, int m, int n) {
    Matrix view = matrix_shape(&storage->layout, m, n);
    view.data = storage->data;
    return view;
}

void dense_multiply(const char ops[2], double alpha, const Matrix *a, const Matrix *b, double beta, Matrix *c) {
    const Multiplier x = multiplier_for(c, alpha), y = multiplier_for(c, beta);
    count_flops(c, ops[0] == 'N' ? a->n : a->m);
    c->layout.scalar->gemm(operation(a, ops[0]), operation(b, ops[1]), &c->m, &c->n,
                           ops[0] == 'N' ? &a->n : &a->m, &x, WHOLE(a), WHOLE(b), &y, WHOLE(c));
}

void dense_square(char op, double alpha, const Matrix *a, Matrix *c) {
    const Multiplier x = multiplier_for(c, alpha), zero = multiplier_for(c, 0);
    count_flops(c, (op == 'N' ? a->n : a->m) / 2.0);
    c->layout.scalar->herk("L", operation(a, op), &c->n, op == 'N' ? &a->n : &a->m, &x, WHOLE(a), &zero,
                           WHOLE(c));
}

void dense_cross(double alpha, const Matrix *a, const Matrix *b, Matrix *c) {
    const Multiplier x = multiplier_for(c, alpha), zero = multiplier_for(c, 0);
    count_flops(c, a->n);
    (c->layout.scalar->width == 1 ? pssyr2k_ : pcher2k_)("L", "N", &c->n, &a->n, &x, WHOLE(a), WHOLE(b), &zero,
                                                         WHOLE(c));
}

bool dense_cholesky(Matrix *a) {
    int info = 0;
    count_flops(a, a->n / 6.0);
    a->layout.scalar->potrf("L", &a->n, WHOLE(a), &info, 1);
    if (info < 0)
        phase_fatal(LIBRARY_ERROR, "%s refused its argument %d", a->layout.scalar->potrf_name, -info);
    double worst = info;
    share_max(&worst, 1);
    return worst == 0;
}

void dense_divide(Matrix *a, const Matrix *factor) {
    const Multiplier one = multiplier_for(a, 1);
    count_flops(a, a->n / 2.0);
    a->layout.scalar->trsm("R", "L", a->layout.scalar->adjoint, "N", &a->m, &a->n, &one, WHOLE(factor),
                           WHOLE(a));
}

void dense_columns(const Matrix *from, int first, Matrix *to) {
    const Multiplier one = multiplier_for(to, 1), zero = multiplier_for(to, 0);
    const int column = first + 1;
    (to->layout.scalar->width == 1 ? psgeadd_ : pcgeadd_)("N", &to->m, &to->n, &one, from->data, &FIRST,
                                                          &column, from->desc, &zero, WHOLE(to));
}

void dense_copy(const Matrix *from, Matrix *to) {
    memcpy(to->data, from->data, (size_t)(from->rows * from->cols) * from->layout.scalar->bytes);
}

void dense_combine(float a, const Matrix *x, float b, Matrix *y) {
    const float *restrict from = x->data;
    float *restrict to = y->data;
    for (int64_t k = 0, count = dense_count(y); k < count; k++)
        to[k] = a * from[k] + b * to[k];
}

/* The real part of the diagonal entry in local column j, or NULL if another rank has it. */
static float *diagonal_entry(const Matrix *a, int64_t j) {
    const int64_t col = matrix_col(a, j), i = matrix_rows_before(a, col);
    return a->data && i < a->rows && matrix_row(a, i) == col
               ? (float *)a->data + (j * a->rows + i) * a->layout.scalar->width
               : nullptr;
}

void dense_shift(Matrix *a, const double *values, double constant) {
    for (int64_t j = 0; j < a->cols; j++) {
        float *entry = diagonal_entry(a, j);
        if (entry)
            *entry += (float)(values ? values[matrix_col(a, j)] : constant);
    }
}

void dense_diagonal(const Matrix *a, double *values) {
    for (int64_t j = 0; j < a->cols; j++) {
        const float *entry = diagonal_entry(a, j);
        if (entry)
            values[matrix_col(a, j)] += *entry;
    }
}

/* Entries far below rounding are dropped: their products would be subnormal, which many CPUs take slowly. */
static inline float narrowed(double value) {
    const float narrow = (float)value;
    return fabsf(narrow) < 1e-17F ? 0 : narrow;
}

void dense_narrow(const Matrix *from, const Matrix *reference, Matrix *single) {
    const double *restrict values = from->data, *restrict base = reference ? reference->data : nullptr;
    float *restrict to = single->data;
    for (int64_t k = 0, count = dense_count(from); k < count; k++)
        to[k] = narrowed(base ? values[k] - base[k] : values[k]);
}

void dense_widen(const Matrix *single, bool add, bool lower, Matrix *to) {
    const int64_t width = to->layout.scalar->width, count = to->rows * width;
    for (int64_t j = 0; j < to->cols; j++) {
        const float *restrict from = (const float *)single->data + j * count;

        double *restrict column = matrix_column(to, j);
        for (int64_t k = lower ? matrix_rows_before(to, matrix_col(to, j)) * width : 0; k < count; k++)
            column[k] = add ? column[k] + from[k] : from[k];
    }
}

enum { LANES = 8 };

/* The sum of |x| or of x^2, in running sums that do not wait for each other. */
static double sum_sizes(const float *values, int64_t count, bool squares) {
    float lanes[LANES] = {};
    int64_t k = 0;
    for (; k + LANES <= count; k += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += squares ? values[k + lane] * values[k + lane] : fabsf(values[k + lane]);
    double sum = 0;
    for (; k < count; k++)
        sum += squares ? values[k] * values[k] : fabsf(values[k]);
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

/* The same bits on every rank, which MPI does not promise: the solver branches on these sums. */
static void dense_agreed_sum(double *values, int count) {
    share_sum(values, count);
    share_bytes(values, count * (int)sizeof *values);
}

double dense_norm(const Matrix *a) {
    const int64_t count = a->rows * a->layout.scalar->width;
    double sum = 0;
    for (int64_t j = 0; j < a->cols; j++)
        sum += sum_sizes((const float *)a->data + j * count, count, true);
    dense_agreed_sum(&sum, 1);
    return sqrt(sum);
}

double dense_column_norm(const Matrix *a) {
    const int64_t count = a->rows * a->layout.scalar->width;
    double *sums = own_array(a->n, sizeof *sums), largest = 0;
    for (int64_t j = 0; j < a->cols; j++)
        sums[matrix_col(a, j)] = sum_sizes((const float *)a->data + j * count, count, false);
    dense_agreed_sum(sums, a->n);
    for (int j = 0; j < a->n; j++)
        largest = fmax(largest, sums[j]);
    own_free(sums);
    return largest;
}
