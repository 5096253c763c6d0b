/* A distributed matrix of a replayed call: any precision, any part of any block-cyclic layout. */
#ifndef MINISCF_OPERAND_H
#define MINISCF_OPERAND_H

#include "kernels/replay/recipes.h"

#include <complex.h>

/* The rows, or columns, of the part that this rank holds: where each is stored, and which of the part's it is.
 */
typedef struct {
    int64_t *local, *global;
    int64_t count, stored;
} Axis;

typedef struct {
    int desc[9], first[2];
    char precision;
    bool is_replicated; /* every row or column of the grid holds it whole */
    MatrixNeed need;
    Axis rows, cols;
    void *data;
} Operand;

static inline int64_t operand_stride(const Operand *operand) {
    return operand->desc[8];
}

static inline double complex complex_of(double real, double imaginary) {
    return (union {
               double parts[2];
               double complex number;
           }){{real, imaginary}}
        .number;
}

size_t precision_bytes(char precision);
double complex number_get(char precision, const void *numbers, int64_t index);
void number_set(char precision, void *numbers, int64_t index, double complex value);

/* `row` is -1 on a rank outside the grid. */
typedef struct {
    int context, rows, cols, row, col;
} GridPlace;

/* `matrix` is as a call holds it. A view has no data, and the other's are not filled. */
Operand operand_view(const int64_t *matrix, GridPlace place, char precision, MatrixNeed need);
Operand operand_create(const int64_t *matrix, GridPlace place, char precision, MatrixNeed need);
void operand_fill(const Operand *operand, int seed);

/* That of the argument at this place. */
static inline int operand_seed(int at) {
    return at + 1;
}

void operand_free(Operand *operand);

/* Eigenvalue number k of CONTENT_SPECTRUM, from 0; and the square of each entry of CONTENT_REFLECTORS. */
double operand_eigenvalue(int64_t k, int64_t n);
double operand_reflector_square(const Operand *operand);

/* How a stored matrix is read. */
typedef struct {
    char part;          /* 'L' or 'U'; anything else is the whole */
    char diag;          /* 'U' for ones, 'S' for zeros, else as stored */
    char mirror;        /* the other triangle: 'H' for the conjugate, 'S' for the same, else zeros */
    char trans;         /* 'T', 'C', 'R' for the conjugate alone, else as it is */
    int64_t rows, cols; /* of the part that counts, if not all */
} Form;

/* Adds this rank's share of the product with `x` to `y`. Returns the sum of the squares of the entries that it
 * read. */
double operand_multiply(const Operand *operand, Form form, const double complex *x, double complex *y);

#endif
