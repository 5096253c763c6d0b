#include "kernels/replay/operand.h"

#include "diag/probe/phase.h"

#include <math.h>

/* A reproducer gets the same matrices. */
#include "kernels/entries/random.h"

#include "kernels/entries/dominant.h"
#include "kernels/entries/spectrum.h"

enum { DESC_LLD = 8 };

size_t precision_bytes(char precision) {
    return precision == 'z' ? 16 : precision == 'd' || precision == 'c' ? 8 : 4;
}

double complex number_get(char precision, const void *numbers, int64_t index) {
    switch (precision) {
    case 'd':
        return ((const double *)numbers)[index];
    case 'z':
        return ((const double complex *)numbers)[index];
    case 's':
        return ((const float *)numbers)[index];
    case 'c':
        return ((const float complex *)numbers)[index];
    default:
        return ((const int *)numbers)[index];
    }
}

void number_set(char precision, void *numbers, int64_t index, double complex value) {
    if (precision == 'd')
        ((double *)numbers)[index] = creal(value);
    else if (precision == 'z')
        ((double complex *)numbers)[index] = value;
    else if (precision == 's')
        ((float *)numbers)[index] = (float)creal(value);
    else if (precision == 'c')
        ((float complex *)numbers)[index] = (float complex)value;
    else
        ((int *)numbers)[index] = (int)(1e6 * creal(value));
}

typedef struct {
    int64_t length, block, source, first, count; /* the last two are of the part */
    int ranks, rank;
} Spread;

/* With a source of -1 every rank has all. */
static Axis axis_of(Spread spread) {
    const int64_t ranks = spread.source < 0 ? 1 : spread.ranks,
                  turn = (spread.rank + ranks - spread.source % ranks) % ranks;
    Axis axis = {own_workspace(spread.count, sizeof(int64_t)), own_workspace(spread.count, sizeof(int64_t))};
    for (int64_t start = turn * spread.block; start < spread.length; start += ranks * spread.block)
        for (int64_t at = start; at < start + spread.block && at < spread.length; at++, axis.stored++)
            if (at >= spread.first && at < spread.first + spread.count) {
                axis.local[axis.count] = axis.stored;
                axis.global[axis.count++] = at - spread.first;
            }
    return axis;
}

Operand operand_view(const int64_t *matrix, GridPlace place, char precision, MatrixNeed need) {
    Operand operand = {{1, place.context, (int)matrix[MATRIX_M], (int)matrix[MATRIX_N], (int)matrix[MATRIX_MB],
                        (int)matrix[MATRIX_NB], (int)matrix[MATRIX_RSRC], (int)matrix[MATRIX_CSRC], 1},
                       {(int)matrix[MATRIX_I], (int)matrix[MATRIX_J]},
                       precision,
                       .need = need,
                       .is_replicated = matrix[MATRIX_RSRC] < 0 || matrix[MATRIX_CSRC] < 0};
    if (place.row >= 0) {
        operand.rows = axis_of((Spread){matrix[MATRIX_M], matrix[MATRIX_MB], matrix[MATRIX_RSRC],
                                        matrix[MATRIX_I] - 1, need.rows, place.rows, place.row});
        operand.cols = axis_of((Spread){matrix[MATRIX_N], matrix[MATRIX_NB], matrix[MATRIX_CSRC],
                                        matrix[MATRIX_J] - 1, need.cols, place.cols, place.col});
        operand.desc[DESC_LLD] =
            (int)((operand.rows.stored > 1 ? operand.rows.stored : 1) + matrix[MATRIX_PADDING]);
    }
    return operand;
}

Operand operand_create(const int64_t *matrix, GridPlace place, char precision, MatrixNeed need) {
    Operand operand = operand_view(matrix, place, precision, need);
    const int64_t stride =
        operand.desc[DESC_LLD] > operand.rows.stored ? operand.desc[DESC_LLD] : operand.rows.stored;
    const bool sliver = 64 * need.rows * need.cols <
                        matrix[MATRIX_M] * matrix[MATRIX_N]; /* clearing the rest would take long */
    operand.data =
        (sliver ? own_workspace : own_array)(stride * operand.cols.stored + 1, precision_bytes(precision));
    return operand;
}

void operand_free(Operand *operand) {
    void *const arrays[] = {operand->rows.local, operand->rows.global, operand->cols.local,
                            operand->cols.global, operand->data};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        own_free(arrays[i]);
}

double operand_eigenvalue(int64_t k, int64_t n) {
    return (2 * (double)k + 1) / (double)n - 1;
}

double operand_reflector_square(const Operand *operand) {
    return 1 / (double)operand->need.rows;
}

static double complex entry_of(const Operand *operand, int seed, int64_t i, int64_t j) {
    const int64_t n = operand->need.rows > operand->need.cols ? operand->need.rows : operand->need.cols;
    const bool is_complex = operand->precision == 'c' || operand->precision == 'z';
    if (operand->need.content == CONTENT_DOMINANT)
        return dominant_entry(seed, is_complex, n, i, j);
    if (operand->need.content == CONTENT_SPECTRUM)
        return spectrum_entry(seed, is_complex, n, i, j);
    const double complex entry = random_entry(seed, is_complex, n, i, j);
    return operand->need.content == CONTENT_REFLECTORS
               ? sqrt(operand_reflector_square(operand)) / cabs(entry) * entry
               : entry;
}

void operand_fill(const Operand *operand, int seed) {
    const Axis *rows = &operand->rows, *cols = &operand->cols;
    for (int64_t j = 0; j < cols->count && operand->desc[DESC_LLD] >= rows->stored; j++)
        for (int64_t i = 0; i < rows->count; i++)
            number_set(operand->precision, operand->data,
                       cols->local[j] * operand->desc[DESC_LLD] + rows->local[i],
                       entry_of(operand, seed, rows->global[i], cols->global[j]));
}

/* C's own product is slowed by its care for infinities. */
static inline void add_product(double complex *sum, double complex a, double complex x) {
    *sum += complex_of(creal(a) * creal(x) - cimag(a) * cimag(x), creal(a) * cimag(x) + cimag(a) * creal(x));
}

static inline void add_entry(const Form *form, int64_t i, int64_t j, double complex entry,
                             const double complex *x, double complex *y) {
    const bool turned = form->trans == 'T' || form->trans == 'C';
    add_product(&y[turned ? j : i], form->trans == 'C' || form->trans == 'R' ? conj(entry) : entry,
                x[turned ? i : j]);
}

double operand_multiply(const Operand *operand, Form form, const double complex *x, double complex *y) {
    const Axis *rows = &operand->rows, *cols = &operand->cols;
    const int64_t stride = operand->desc[DESC_LLD] >= rows->stored ? operand->desc[DESC_LLD] : 0;
    double squares = 0;
    for (int64_t col = 0; col < cols->count && cols->global[col] < form.cols; col++)
        for (int64_t row = 0; row < rows->count && rows->global[row] < form.rows; row++) {
            const int64_t i = rows->global[row], j = cols->global[col];
            if ((form.part == 'L' && i < j) || (form.part == 'U' && i > j) || (i == j && form.diag == 'S'))
                continue;
            double complex entry =
                number_get(operand->precision, operand->data, cols->local[col] * stride + rows->local[row]);
            if (i == j && (form.diag == 'U' || form.mirror == 'H'))
                entry = form.diag == 'U' ? 1 : creal(entry);
            squares += creal(entry) * creal(entry) + cimag(entry) * cimag(entry);
            add_entry(&form, i, j, entry, x, y);
            if (i != j && form.mirror)
                add_entry(&form, j, i, form.mirror == 'H' ? conj(entry) : entry, x, y);
        }
    return squares;
}
