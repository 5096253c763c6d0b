#include "diag/probe/phase.h"
#include "kernels/checks/vector.h"
#include "kernels/replay/proof.h"
#include "kernels/scalapack.h"

#include <assert.h>
#include <math.h>

/* The squares of smaller entries may underflow. */
static const double LEAST_NORM = 1e-150;

static Vector keep(Prover *prover, double complex *entries, int64_t length) {
    assert(prover->vector_count < MOST_VECTORS);
    prover->vectors[prover->vector_count++] = entries;
    return (Vector){entries, length};
}

Vector vector_zeros(Prover *prover, int64_t length) {
    return keep(prover, own_array(length, sizeof(double complex)), length);
}

/* The same before the call and after it. */
Vector vector_random(Prover *prover, int64_t length) {
    if (prover->notation)
        return prover->notation->random(prover, length);
    Vector x = keep(prover, vector_probe(length, length), length);
    x.size = 1;
    return x;
}

Vector vector_sum(Prover *prover, double complex a, Vector x, double complex b, Vector y) {
    if (prover->notation)
        return prover->notation->sum(prover, a, x, b, y);
    Vector sum = vector_zeros(prover, x.length);
    sum.size = cabs(a) * x.size + (b == 0 ? 0 : cabs(b) * y.size);
    for (int64_t i = 0; i < x.length; i++)
        sum.at[i] = a * x.at[i] + (b == 0 ? 0 : b * y.at[i]);
    return sum;
}

Vector vector_joined(Prover *prover, Vector x, Vector y) {
    const Vector both = vector_zeros(prover, x.length + y.length);
    for (int64_t i = 0; i < both.length; i++)
        both.at[i] = i < x.length ? x.at[i] : y.at[i - x.length];
    return both;
}

void vector_share(const Prover *prover, Vector x) {
    if (x.length > 0)
        Cdgsum2d(prover->context, "All", " ", 2 * (int)x.length, 1, (double *)x.at, 2 * (int)x.length, -1, -1);
}

const Operand *prover_operand(const Prover *prover, const char *matrix) {
    return &prover->operands[signature_find(prover->call->signature, matrix)];
}

void *prover_word(const Prover *prover, const char *argument) {
    const int at = signature_find(prover->call->signature, argument);
    return at < 0 ? nullptr : prover->words[at];
}

Vector vector_times(Prover *prover, const char *matrix, Form form, Vector x) {
    const Operand *operand = prover_operand(prover, matrix);
    const bool turned = form.trans == 'T' || form.trans == 'C';
    form.rows = form.rows ? form.rows : operand->need.rows;
    form.cols = form.cols ? form.cols : operand->need.cols;
    assert(x.length == (turned ? form.rows : form.cols));
    if (prover->notation)
        return prover->notation->times(prover, matrix, form, x);
    const int64_t length = turned ? form.cols : form.rows;
    const Vector y = vector_zeros(prover, length + 1); /* the last entry carries the sum of squares */
    y.at[length] = operand_multiply(operand, form, x.at, y.at);
    vector_share(prover, y);
    return (Vector){y.at, length, (sqrt(creal(y.at[length])) + LEAST_NORM) * x.size};
}
