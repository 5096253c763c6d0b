/* The proofs of PBLAS, and of the routines that only copy. */
#include "kernels/replay/proof.h"

static const Form PLAIN = {};

static double complex scalar(const Prover *p, const char *name) {
    const Value value = call_value(p->call, name);
    const bool is_complex = strchr("cz", p->call->signature->precision) && value.count > 1;
    const double complex number =
        complex_of(logged_real(value.items[0]), is_complex ? logged_real(value.items[1]) : 0);
    return strchr("sc", p->call->signature->precision) ? (float complex)number : number;
}

static Vector probe_for(Prover *p, const char *matrix) {
    return vector_random(p, prover_operand(p, matrix)->need.cols);
}

/* Times one fixed number. */
static Vector entries_of(Prover *p, const char *vector) {
    return vector_times(p, vector, (Form){.trans = prover_operand(p, vector)->need.cols == 1 ? 'N' : 'T'},
                        vector_random(p, 1));
}

Vector prove_vectors(Prover *p) {
    const Vector x = entries_of(p, "x");
    if (prover_is(p, "scal sscal dscal"))
        return p->after ? x : vector_sum(p, scalar(p, "alpha"), x, 0, x);
    const Vector y = entries_of(p, "y");
    if (prover_is(p, "swap"))
        return p->after ? vector_joined(p, y, x) : vector_joined(p, x, y);
    if (p->after || prover_is(p, "copy"))
        return p->after ? y : x;
    if (prover_is(p, "axpy"))
        return vector_sum(p, scalar(p, "alpha"), x, 1, y);
    return vector_sum(p, scalar(p, "alpha"),
                      vector_times(p, "a", (Form){.trans = prover_letter(p, "trans", 'N')}, x),
                      scalar(p, "beta"), y);
}

/* alpha `product` + beta C x */
static Vector added_to_c(Prover *p, Vector product, Form form, Vector x) {
    return vector_sum(p, scalar(p, "alpha"), product, scalar(p, "beta"), vector_times(p, "c", form, x));
}

Vector prove_product(Prover *p) {
    const Vector x = probe_for(p, "c");
    if (p->after)
        return vector_times(p, "c", PLAIN, x);
    const Vector bx = vector_times(p, "b", (Form){.trans = prover_letter(p, "transb", 'N')}, x);
    return added_to_c(p, vector_times(p, "a", (Form){.trans = prover_letter(p, "transa", 'N')}, bx), PLAIN, x);
}

/* A B x, or B A x. */
static Vector on_its_side(Prover *p, Form a, Vector x) {
    if (prover_letter(p, "side", 'L') == 'L')
        return vector_times(p, "a", a, vector_times(p, "b", PLAIN, x));
    return vector_times(p, "b", PLAIN, vector_times(p, "a", a, x));
}

Vector prove_hermitian_product(Prover *p) {
    const Vector x = probe_for(p, "c");
    const Form a = {prover_letter(p, "uplo", 'L'), .mirror = prover_is(p, "hemm") ? 'H' : 'S'};
    return p->after ? vector_times(p, "c", PLAIN, x) : added_to_c(p, on_its_side(p, a, x), PLAIN, x);
}

Vector prove_rank_update(Prover *p) {
    const bool hermitian = prover_is(p, "herk her2k"), turned = prover_letter(p, "trans", 'N') != 'N';
    const Form c = {prover_letter(p, "uplo", 'L'), .mirror = hermitian ? 'H' : 'S'},
               adjoint = {.trans = hermitian ? 'C' : 'T'};
    const Form outer = turned ? adjoint : PLAIN, inner = turned ? PLAIN : adjoint;
    const Vector x = probe_for(p, "c");
    if (p->after)
        return vector_times(p, "c", c, x);
    if (prover_is(p, "syrk herk"))
        return added_to_c(p, vector_times(p, "a", outer, vector_times(p, "a", inner, x)), c, x);
    const Vector first = added_to_c(p, vector_times(p, "a", outer, vector_times(p, "b", inner, x)), c, x);
    return vector_sum(p, 1, first, hermitian ? conj(scalar(p, "alpha")) : scalar(p, "alpha"),
                      vector_times(p, "b", outer, vector_times(p, "a", inner, x)));
}

static Vector scaled(Prover *p, Vector x) {
    return vector_sum(p, scalar(p, "alpha"), x, 0, x);
}

static Form triangle(const Prover *p) {
    return (Form){prover_letter(p, "uplo", 'L'), prover_letter(p, "diag", 'N'),
                  .trans = prover_letter(p, "transa", 'N')};
}

Vector prove_triangular_product(Prover *p) {
    const Vector x = probe_for(p, "b");
    return p->after ? vector_times(p, "b", PLAIN, x) : scaled(p, on_its_side(p, triangle(p), x));
}

Vector prove_triangular_solve(Prover *p) {
    const Vector x = probe_for(p, "b");
    return p->after ? on_its_side(p, triangle(p), x) : scaled(p, vector_times(p, "b", PLAIN, x));
}

/* Libraries differ on where the diagonal of a trapezoid starts. */
static char square_part(Prover *p) {
    const char part = prover_letter(p, "uplo", 'A');
    p->unproved |= strchr("LU", part) && call_integer(p->call, "m", 0) != call_integer(p->call, "n", 0);
    return part;
}

Vector prove_add(Prover *p) {
    const Form c = {square_part(p)};
    Form a = {c.part, .trans = prover_letter(p, "trans", prover_is(p, "tranc") ? 'C' : 'T')};
    const Vector x = probe_for(p, "c");
    if (a.trans != 'N' && a.part != 'A')
        a.part = a.part == 'L' ? 'U' : 'L';
    return p->after ? vector_times(p, "c", c, x) : added_to_c(p, vector_times(p, "a", a, x), c, x);
}

Vector prove_set(Prover *p) {
    const Form form = {prover_letter(p, "uplo", 'A')};
    const Vector x = probe_for(p, "a");
    if (p->after)
        return vector_times(p, "a", form, x);
    const Vector y = vector_zeros(p, call_integer(p->call, "m", 0));
    double complex left = 0, right = 0; /* the sums of x on either side of the diagonal */
    for (int64_t j = 0; j < x.length; j++)
        right += x.at[j];
    for (int64_t i = 0; i < y.length; i++) {
        const double complex diagonal = i < x.length ? x.at[i] : 0;
        right -= diagonal;
        y.at[i] = scalar(p, "beta") * diagonal +
                  scalar(p, "alpha") * ((form.part != 'U') * left + (form.part != 'L') * right);
        left += diagonal;
    }
    return y;
}

Vector prove_copy(Prover *p) {
    const Form form = {square_part(p), prover_letter(p, "diag", 'N') == 'U' ? 'S' : 'N'};
    return vector_times(p, p->after ? "b" : "a", form, probe_for(p, "a"));
}
