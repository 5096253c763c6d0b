#include "kernels/checks/tridiagonal.h"

#include "diag/probe/phase.h"
#include "kernels/checks/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

Tridiagonal tridiagonal_left_in(const Matrix *a, char triangle) {
    Tridiagonal t = {a->n, vector_diagonal(a, 0), vector_diagonal(a, triangle == 'L' ? 1 : -1)};
    if (triangle == 'L') {
        memmove(t.coupling + 1, t.coupling, (size_t)(t.n - 1) * sizeof *t.coupling);
        t.coupling[0] = 0;
    }
    for (int i = 0; i < t.n; i++)
        t.trace += creal(t.diagonal[i]);
    t.size = vector_length(t.diagonal, t.n) + vector_length(t.coupling, t.n);
    return t;
}

void tridiagonal_free(Tridiagonal *t) {
    own_free(t->diagonal);
    own_free(t->coupling);
}

/* Sturm's count: the negative pivots of T - value, scaled so that no square overflows. */
int tridiagonal_count(const Tridiagonal *t, double value) {
    const double scale = fmax(t->size, DBL_MIN);
    double pivot = 1;
    int count = 0;
    for (int i = 0; i < t->n; i++) {
        const double complex coupling = t->coupling[i] / scale;
        pivot = (creal(t->diagonal[i]) - value) / scale - creal(coupling * conj(coupling)) / pivot;
        if (fabs(pivot) < DBL_MIN)
            pivot = DBL_MIN;
        count += pivot < 0;
    }
    return count;
}
