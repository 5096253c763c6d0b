/* One step of the warm solver: bring F up to date, solve for K, make the density. */
#include "kernels/warm/warm.h"

#include "diag/probe/phase.h"
#include "kernels/share.h"
#include "kernels/warm/riccati.h"

#include <math.h>
#include <string.h>

/* Single precision is left when K moves by less than this in a step, well before its noise would show. */
static const double ANCHOR_MOVE = 1e-3;

/* Beyond this size of K the anchored density's third-order error shows. */
static const double ANCHOR_REACH = 1e-3;

enum { MOST_ANCHORS = 6 }; /* in one step */

static void end_phase(Warm *w, int phase) {
    w->flops[phase] += dense_flops;
    dense_flops = 0;
    phase_end();
}

static bool definite(Warm *w, const Matrix *f, float sign, double shift) {
    Matrix trial = dense_view(&w->square, f->n, f->n);
    dense_copy(f, &trial);
    dense_combine(sign, f, 0, &trial);
    dense_shift(&trial, nullptr, -sign * shift);
    return dense_cholesky(&trial);
}

/* The diagonals only bound the gap from outside, so the band's place in it is found by bisection. */
static bool find_band(Warm *w, double top, double bottom, double width) {
    double low = top, high = bottom - width;
    for (int trial = 0; trial < 4; trial++) {
        const double start = (low + high) / 2;
        const bool above_occupied = definite(w, &w->foo, -1, start),
                   below_empty = definite(w, &w->fvv, 1, start + width);
        if (above_occupied == below_empty)
            return above_occupied;
        *(above_occupied ? &high : &low) = start;
    }
    return false;
}

/* If Foo lies below a band and Fvv above it, then so do H's lowest levels and all the others (Courant-Fischer),
 * whatever Fvo is. Two Cholesky factors prove that, so a level that has crossed cannot go unseen. */
static bool prove_gap(Warm *w) {
    const int n = w->y.m, o = w->occupied;
    memset(w->levels, 0, (size_t)n * sizeof(double));
    dense_diagonal(&w->foo, w->levels);
    dense_diagonal(&w->fvv, w->levels + o);
    share_sum(w->levels, n);
    double top = -HUGE_VAL, bottom = HUGE_VAL;
    for (int i = 0; i < n; i++) {
        top = i < o ? fmax(top, w->levels[i]) : top;
        bottom = i < o ? bottom : fmin(bottom, w->levels[i]);
    }
    const double spare = bottom - top - w->least_gap;
    for (int attempt = 0; spare > 0 && attempt < 2; attempt++) {
        w->margin = attempt ? 0 : spare / 8;
        if (find_band(w, top, bottom, w->least_gap + 2 * w->margin))
            return true;
    }
    return false;
}

/* Makes `h` the reference. The occupied columns of F are left alone where the caller has better ones. */
static bool transform(Warm *w, const Matrix *h, bool occupied_too) {
    Matrix hy = dense_view(&w->tall, h->n, w->y.n), hz = dense_view(&w->tall, h->n, w->z.n);
    dense_narrow(h, nullptr, &w->square);
    if (occupied_too) {
        dense_multiply("NN", 1, &w->square, &w->y, 0, &hy);
        dense_multiply("HN", 1, &w->y, &hy, 0, &w->foo);
        dense_multiply("HN", 1, &w->z, &hy, 0, &w->fvo);
    }
    dense_multiply("NN", 1, &w->square, &w->z, 0, &hz);
    dense_multiply("HN", 1, &w->z, &hz, 0, &w->fvv);
    dense_copy(h, &w->reference);
    dense_copy(&w->foo, &w->foo_now);
    dense_copy(&w->fvo, &w->fvo_now);

    return prove_gap(w);
}

/* Applies the change in H, which is in w->square, to the occupied space alone. What that leaves out is the
 * change times this step's move, and the next step takes it in. */
static void apply_change(Warm *w, double size, double k_size) {
    Matrix product = dense_view(&w->tall, w->y.m, w->y.n);
    dense_copy(&w->foo, &w->foo_now);
    dense_copy(&w->fvo, &w->fvo_now);
    if (size == 0)
        return;
    dense_multiply("NN", 1, &w->square, &w->rotated, 0, &product);
    dense_multiply("HN", 1, &w->z, &product, 1, &w->fvo_now);
    if (!w->anchored || size * k_size > 1e-9) /* Foo acts through K alone */
        dense_multiply("HN", 1, &w->y, &product, 1, &w->foo_now);
}

/* Divides `a` by the Cholesky factor of I + op(K) op(K)^H, which makes the rotated vectors orthonormal again.
 */
static bool normalise(Warm *w, char op, Matrix *a) {
    Matrix gram = dense_view(&w->square, a->n, a->n);
    dense_square(op, 1, &w->k, &gram);
    dense_shift(&gram, nullptr, 1);
    if (!dense_cholesky(&gram))
        return false;
    dense_divide(a, &gram);
    return true;
}

/* In double precision: orthonormal occupied vectors Q, their density, and Fvo from the small residual H Q - S Q
 * Foo. */
static bool anchor_occupied(Warm *w, const Matrix *h, const Matrix *s, Matrix *density) {
    const int n = h->n, o = w->occupied;
    Matrix q = matrix_new(&h->layout, n, o), sq = dense_view(&w->reference, n, o),
           small = matrix_new(&h->layout, o, o);
    Matrix residual = dense_view(density, n, o), narrow = dense_view(&w->tall, n, o);
    dense_widen(&w->rotated, false, false, &q);
    dense_multiply("NN", 1, s, &q, 0, &sq);
    dense_multiply("HN", 1, &q, &sq, 0, &small);
    const bool independent = dense_cholesky(&small);
    if (independent) {
        dense_divide(&q, &small);
        dense_divide(&sq, &small);
        dense_narrow(&q, nullptr, &w->y);
        dense_multiply("NN", 1, h, &q, 0, &residual);
        /* Foo's rounding error lies along S Q, which Z does not see. */
        dense_narrow(&residual, nullptr, &narrow);
        dense_multiply("HN", 1, &w->y, &narrow, 0, &w->foo);
        dense_widen(&w->foo, false, false, &small);
        dense_multiply("NN", -1, &sq, &small, 1, &residual);
        dense_narrow(&residual, nullptr, &narrow);
        dense_multiply("HN", 1, &w->z, &narrow, 0, &w->fvo);
        dense_square('N', 2, &q, density);
    }
    matrix_free(&small);
    matrix_free(&q);
    return independent;
}

/* Turns the basis so that K is 0 again. From then on single precision carries small corrections only. */
static bool anchor(Warm *w, const Matrix *h, const Matrix *s, Matrix *density) {
    dense_multiply("NH", -1, &w->y, &w->k, 1, &w->z);
    if (!normalise(w, 'N', &w->z))
        return false;
    matrix_free(&w->square); /* these two make room for the vectors in double precision */
    matrix_free(&w->correction);
    if (!anchor_occupied(w, h, s, density))
        return false;
    w->square = matrix_new(&w->y.layout, h->n, h->n);
    w->correction = matrix_new(&w->y.layout, h->n, h->n);
    memset(w->k.data, 0, (size_t)dense_count(&w->k) * sizeof(float));
    w->anchored = true;

    return transform(w, h, false);
}

/* Sweeps in single precision leave an error in proportion to K. */
static bool too_large_for(double k_size, double goal) {
    return k_size > ANCHOR_REACH || (goal > 0 && RICCATI_FLOOR * k_size > goal);
}

static void rotate(Warm *w) {
    dense_copy(&w->y, &w->rotated);
    dense_multiply("NN", 1, &w->z, &w->k, 1, &w->rotated);
}

static bool update_f(Warm *w, const Matrix *h, const Matrix *s, double goal, Matrix *density) {
    dense_narrow(h, &w->reference, &w->square);
    const double change = dense_column_norm(&w->square) * w->inverse_overlap;
    const double k_size = dense_norm(&w->k) / sqrt(w->occupied);
    const bool outgrown = change > w->margin || (k_size > 1e-10 && w->moved < 3e-6 * k_size);
    if (w->anchored ? outgrown || too_large_for(k_size, goal) : goal > 0 || w->moved < ANCHOR_MOVE) {
        phase_begin("anchor");
        const bool works = anchor(w, h, s, density);
        end_phase(w, WARM_ANCHOR);
        return works;
    }
    phase_begin("transform");
    const bool works = change <= w->margin || transform(w, h, true);
    if (change <= w->margin)
        apply_change(w, change, k_size);
    end_phase(w, WARM_TRANSFORM);
    return works;
}

/* P = 2 Q Q^H, all in single precision. */
static bool rough_density(Warm *w, bool turned, Matrix *density) {
    Matrix q = dense_view(&w->tall, w->y.m, w->y.n);
    if (turned)
        rotate(w);
    dense_copy(&w->rotated, &q);
    if (turned && !normalise(w, 'H', &q))
        return false;
    dense_square('N', 2, &q, &w->square);
    dense_widen(&w->square, false, true, density);
    return true;
}

/* With Q = Y + E and E = Z K - Y K^H K / 2, P is the anchor's plus 2 ((Y + E/2) E^H + its adjoint). The
 * second-order part moves the energy by about the sum of K^2, and is left out where that is negligible. */
static void anchored_density(Warm *w, double k_norm, Matrix *density) {
    Matrix e = dense_view(&w->tall, w->y.m, w->y.n), gram = dense_view(&w->square, w->y.n, w->y.n);
    dense_multiply("NN", 1, &w->z, &w->k, 0, &e);
    if (k_norm * k_norm > 1e-10) {
        dense_multiply("HN", 1, &w->k, &w->k, 0, &gram);
        dense_multiply("NN", -0.5, &w->y, &gram, 1, &e);
    }
    dense_copy(&w->y, &w->rotated);
    dense_combine(0.5F, &e, 1, &w->rotated);
    dense_cross(2, &w->rotated, &e, &w->square);
    dense_combine(0.5F, &e, 1, &w->rotated);
    dense_combine(1, &w->square, -1, &w->correction);
    dense_widen(&w->correction, true, true, density);
    dense_copy(&w->square, &w->correction);
}

static bool make_density(Warm *w, const Matrix *h, const Matrix *s, double goal, Matrix *density) {
    const double moved = w->moved;
    double residual, k_norm, k_size;
    /* Where K comes out too large for the anchored formulas, the basis is turned again and a smaller K remains.
     */
    for (int round = 0;; round++) {
        if (round == MOST_ANCHORS || !update_f(w, h, s, goal, density))
            return false;
        phase_begin("sweeps");
        residual = riccati_solve(w, goal);
        end_phase(w, WARM_SWEEPS);
        if (residual < 0)
            return false;
        k_norm = dense_norm(&w->k);
        k_size = k_norm / sqrt(w->occupied);
        if (!w->anchored || !too_large_for(k_size, goal))
            break;
        rotate(w);
    }
    if (k_norm == 0 && !w->anchored)
        w->moved = moved; /* a new basis says nothing of how fast H changes */
    const double rounding = 2e-7 * sqrt(w->inverse_overlap);
    w->claim =
        residual + 0.1 * w->moved + (w->anchored ? rounding * (k_size + 1e-6) + k_size * k_size : rounding);

    phase_begin("density");
    const bool works = w->anchored || rough_density(w, k_norm > 0, density);
    if (w->anchored)
        anchored_density(w, k_norm, density);
    end_phase(w, WARM_DENSITY);
    return works;
}

bool warm_density(Warm *warm, const Matrix *h, const Matrix *s, double goal, Matrix *density) {
    if (!density->data)
        *density = matrix_new(&h->layout, h->n, h->n);
    dense_use_wide_panels(true);
    const bool works = make_density(warm, h, s, goal, density);
    dense_use_wide_panels(false);
    return works;
}
