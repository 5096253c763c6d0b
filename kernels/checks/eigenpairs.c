#include "kernels/checks/eigenpairs.h"

#include "diag/probe/phase.h"
#include "kernels/checks/rounding.h"
#include "kernels/checks/tridiagonal.h"
#include "kernels/checks/vector.h"

#include <stdio.h>
#include <string.h>

EigenProbe eigen_probe(const Matrix *a, char triangle, const OverlapProbe *overlap, int64_t seed) {
    EigenProbe input = {.bv = vector_probe(a->n, 2 * seed), .seed = seed};
    input.av = vector_hermitian_product(a, triangle, overlap ? overlap->x : input.bv);
    if (overlap) {
        memcpy(input.bv, overlap->sx, (size_t)a->n * sizeof *input.bv);
        input.size = overlap_size_of(overlap, input.av);
        return input;
    }
    input.size = vector_length(input.av, a->n);
    double complex *diagonal = vector_diagonal(a, 0);
    for (int i = 0; i < a->n; i++)
        input.trace += creal(diagonal[i]);
    own_free(diagonal);
    return input;
}

void eigen_probe_free(EigenProbe *input) {
    own_free(input->av);
    own_free(input->bv);
    *input = (EigenProbe){.av = nullptr};
}

static double eigen_residual(const EigenProbe *input, const EigenAnswer *answer) {
    double complex *left = vector_adjoint_product(answer->vectors, answer->count, input->av);
    double complex *right = vector_adjoint_product(answer->vectors, answer->count, input->bv);
    for (int k = 0; k < answer->count; k++)
        right[k] *= answer->values[k];
    const double residual = vector_distance(left, right, answer->count);
    own_free(right);
    own_free(left);
    return residual;
}

/* Z^H B Z x must give x back. */
static double orthogonality_loss(const Factor *factor, const EigenAnswer *answer, int64_t seed) {
    double complex *x = vector_probe(answer->count, 2 * seed + 1);
    double complex *y = vector_product(answer->vectors, answer->count, x);
    if (factor) {
        double complex *half = factor_product(factor, true, y);
        own_free(y);
        y = factor_product(factor, false, half);
        own_free(half);
    }
    double complex *back = vector_adjoint_product(answer->vectors, answer->count, y);
    const double loss = vector_distance(back, x, answer->count);
    own_free(back);
    own_free(y);
    own_free(x);
    return loss;
}

/* The error in an eigenvalue that the caller asked for no less than. */
static double asked_error(const EigenAnswer *answer) {
    return answer->bisects ? fmax(answer->abstol, 0) : 0;
}

/* Inverse iteration leaves vectors alone whose eigenvalues are more than orfac apart. */
static double explained_loss(const EigenAnswer *answer, double unit, double size) {
    if (!answer->bisects)
        return unit * answer->slack;
    const double gap = answer->orfac < 0 ? 1e-3 : fmax(answer->orfac, DBL_EPSILON);
    return unit * answer->slack + fmin((DBL_EPSILON + asked_error(answer) / fmax(size, DBL_MIN)) / gap, 1);
}

static double count_margin(const Tridiagonal *t, const EigenAnswer *answer) {
    return CHECK_LIMIT * (rounding_unit(t->n) * t->size + asked_error(answer)) + DBL_MIN;
}

/* A solver that does not scale a small matrix makes errors as for one of norm 1. That is excused as long as it
 * costs no more than five digits. */
static double working_size(const EigenAnswer *answer, double size) {
    return answer->unscaled ? fmax(size, fmin(1, 1e5 * size)) : size;
}

static bool has_trace(const EigenProbe *input, const EigenAnswer *answer, double trace) {
    const int n = answer->vectors->m;
    const double explained = rounding_unit(n) * sqrt(n) * working_size(answer, input->size);
    return rounding_scale(fabs(trace - input->trace), explained) <= CHECK_LIMIT;
}

/* Whether the solver did leave its tridiagonal matrix behind: then the answer's eigenvalues are among its own.
 */
static bool is_witness(const Tridiagonal *t, const EigenAnswer *answer) {
    const double margin = count_margin(t, answer);
    bool found = isfinite(t->size);
    for (int64_t sample = 0; found && sample <= 4; sample++) {
        const double value = answer->values[(answer->count - 1) * sample / 4];
        found = tridiagonal_count(t, value + margin) > tridiagonal_count(t, value - margin);
    }
    return found;
}

/* The margins let an eigenvalue that is within rounding of an end of the subset lie on either side of it. */
static void judge_subset(const Tridiagonal *t, const EigenAnswer *answer, EigenVerdict *verdict) {
    const double margin = count_margin(t, answer), *w = answer->values;
    const double top = (answer->by_value ? answer->below : w[answer->count - 1]) - margin;
    const int allowed = answer->by_value ? tridiagonal_count(t, answer->above + margin) : answer->skipped;
    const int there = tridiagonal_count(t, top - margin) - allowed;
    int returned = 0;
    while (returned < answer->count && w[returned] < top)
        returned++;
    if (there > returned)
        snprintf(verdict->fault, sizeof verdict->fault,
                 "it skipped an eigenvalue: %d of those asked for lie below %.10g, and it returned %d", there,
                 top, returned);
    else if (!answer->by_value && tridiagonal_count(t, w[0] + margin) <= answer->skipped)
        snprintf(verdict->fault, sizeof verdict->fault,
                 "its first eigenvalue, %.10g, lies below number %d, which was asked for", w[0],
                 answer->skipped + 1);
    verdict->complete = true;
}

static void judge_all_values(const EigenProbe *input, const EigenAnswer *answer, EigenVerdict *verdict) {
    double sum = 0;
    for (int k = 0; k < answer->vectors->m; k++)
        sum += answer->values[k];
    if (!has_trace(input, answer, sum))
        snprintf(verdict->fault, sizeof verdict->fault,
                 "its eigenvalues add up to %.15g, and the matrix's trace is %.15g", sum, input->trace);
    verdict->complete = true;
}

static void judge_order(const double *w, int count, EigenVerdict *verdict) {
    for (int k = 0; k < count && !verdict->fault[0]; k++)
        if (!isfinite(w[k]) || (k > 0 && w[k] < w[k - 1]))
            snprintf(verdict->fault, sizeof verdict->fault, "eigenvalue %d is %.17g, %s", k + 1, w[k],
                     isfinite(w[k]) ? "below the one before" : "not a finite number");
}

EigenVerdict check_eigenpairs(const EigenProbe *input, const OverlapProbe *overlap, const Factor *factor,
                              const EigenAnswer *answer) {
    const int n = answer->vectors->m;
    Tridiagonal t = tridiagonal_left_in(answer->remains, answer->triangle);
    const bool witness =
        !answer->all_values && is_witness(&t, answer) && (overlap || has_trace(input, answer, t.trace));

    /* A generalized solver works on the reduced matrix. A and B bound its size, and the answer can only lower
     * that. */
    double size = input->size, unit = rounding_unit(n);
    if (overlap) {
        const double shown = answer->all_values ? sqrt(n) * fmax(-answer->values[0], answer->values[n - 1])
                             : witness          ? t.size
                                                : HUGE_VAL;
        size += fmin(shown, input->size * overlap->condition);
        unit *= sqrt(overlap->condition);
    }
    size = working_size(answer, size);
    EigenVerdict verdict = {.complete = answer->count == n};
    verdict.residual = rounding_scale(eigen_residual(input, answer), unit * size + asked_error(answer));
    verdict.orthogonality =
        rounding_scale(orthogonality_loss(factor, answer, input->seed), explained_loss(answer, unit, size));

    judge_order(answer->values, answer->all_values ? n : answer->count, &verdict);
    if (!verdict.fault[0] && fmax(verdict.residual, verdict.orthogonality) > CHECK_LIMIT)
        snprintf(
            verdict.fault, sizeof verdict.fault,
            "its eigenpairs are wrong: scaled residual %.3g, scaled loss of orthogonality %.3g (a right answer "
            "stays under %g)",
            verdict.residual, verdict.orthogonality, CHECK_LIMIT);
    if (!verdict.fault[0] && !verdict.complete) {
        if (witness)
            judge_subset(&t, answer, &verdict);
        else if (answer->all_values && !overlap)
            judge_all_values(input, answer, &verdict);
    }
    tridiagonal_free(&t);
    return verdict;
}
