/* The proofs of ScaLAPACK's factorisations, solves and eigensolvers. */
#include "kernels/checks/eigenpairs.h"
#include "kernels/replay/proof.h"

#include <math.h>

static const Form PLAIN = {}, ADJOINT = {.trans = 'C'};

static int64_t order_of(const Prover *p) {
    return call_integer(p->call, "n", 0);
}

static Form hermitian(const Prover *p) {
    return (Form){prover_letter(p, "uplo", 'L'), .mirror = 'H'};
}

/* L x, or L^H x, for a Cholesky factor in either triangle. */
static Vector factor_times(Prover *p, const char *matrix, bool adjoint, Vector x) {
    const char part = prover_letter(p, "uplo", 'L');
    return vector_times(p, matrix, (Form){part, .trans = adjoint == (part == 'L') ? 'C' : 'N'}, x);
}

static Vector factored_times(Prover *p, const char *matrix, Vector x) {
    return factor_times(p, matrix, false, factor_times(p, matrix, true, x));
}

Vector prove_cholesky(Prover *p) {
    const Vector x = vector_random(p, order_of(p));
    return p->after ? factored_times(p, "a", x) : vector_times(p, "a", hermitian(p), x);
}

/* Without its pivots. */
static Vector lu_times(Prover *p, char trans, Vector x) {
    const MatrixNeed a = prover_operand(p, "a")->need;
    const int64_t least = a.rows < a.cols ? a.rows : a.cols;
    const Form lower = {'L', 'U', .trans = trans, .cols = least}, upper = {'U', .trans = trans, .rows = least};
    return trans == 'N' ? vector_times(p, "a", lower, vector_times(p, "a", upper, x))
                        : vector_times(p, "a", upper, vector_times(p, "a", lower, x));
}

/* The rank that holds an entry of the diagonal has its pivot. It changes `y`. */
static Vector pivoted(Prover *p, Vector y, bool undo) {
    if (p->notation) /* the pivots that a routine is given there swap nothing */
        return prover_is(p, "getrf") ? p->notation->unpivoted(p, y) : y;
    const Operand *a = prover_operand(p, "a");
    const Vector pivots = vector_zeros(p, a->need.rows < a->need.cols ? a->need.rows : a->need.cols);
    for (int64_t row = 0, col = 0; row < a->rows.count; row++) {
        while (col < a->cols.count && a->cols.global[col] < a->rows.global[row])
            col++;
        if (col < a->cols.count && a->cols.global[col] == a->rows.global[row])
            pivots.at[a->rows.global[row]] =
                ((const int *)prover_word(p, "ipiv"))[a->rows.local[row]] - (double)a->first[0];
    }
    vector_share(p, pivots);
    for (int64_t turn = 0; turn < pivots.length; turn++) {
        const int64_t i = undo ? pivots.length - 1 - turn : turn;
        const double pivot = creal(pivots.at[i]);
        const int64_t other = pivot >= (double)i && pivot < (double)y.length ? (int64_t)pivot : i;
        const double complex entry = (double)other == pivot ? y.at[other] : NAN;
        y.at[other] = y.at[i];
        y.at[i] = entry;
    }
    return y;
}

Vector prove_lu(Prover *p) {
    const Vector x = vector_random(p, order_of(p));
    if (!p->after)
        return vector_times(p, "a", PLAIN, x);
    p->slack = 1 + sqrt((double)x.length) / 4; /* a random matrix's entries grow as it is eliminated */
    return pivoted(p, lu_times(p, 'N', x), true);
}

/* The matrix whose factors a routine is given. */
static Vector given_times(Prover *p, Vector x) {
    const char trans = prover_letter(p, "trans", 'N');
    if (prover_is(p, "potri potrs"))
        return factored_times(p, "a", x);
    if (prover_is(p, "getri getrs"))
        return trans == 'N' ? pivoted(p, lu_times(p, trans, x), true)
                            : lu_times(p, trans, pivoted(p, x, false));
    return vector_times(
        p, "a", (Form){prover_letter(p, "uplo", 'L'), prover_letter(p, "diag", 'N'), .trans = trans}, x);
}

Vector prove_inverse(Prover *p) {
    if (!p->after) {
        const Vector x = vector_random(p, order_of(p));
        p->kept[0] = given_times(p, x);
        return x;
    }
    return prover_is(p, "trtri")
               ? given_times(p, p->kept[0])
               : vector_times(p, "a", prover_is(p, "potri") ? hermitian(p) : PLAIN, p->kept[0]);
}

Vector prove_factored_solve(Prover *p) {
    const Vector bx = vector_times(p, "b", PLAIN, vector_random(p, call_integer(p->call, "nrhs", 0)));
    return p->after ? given_times(p, bx) : bx;
}

/* The routine destroys A, so the probe comes from the left: X^H (A^H y) must be B^H y. */
Vector prove_solve(Prover *p) {
    if (p->after && prover_is(p, "gesv")) /* its factors may be larger than A */
        p->kept[0].size += lu_times(p, 'N', vector_random(p, order_of(p))).size;
    if (p->after)
        return vector_times(p, prover_is(p, "posvx gesvx") ? "x" : "b", ADJOINT, p->kept[0]);
    const char trans = prover_letter(p, "trans", 'N');
    const Vector y = vector_random(p, order_of(p));
    p->unproved |= prover_letter(p, "fact", 'N') == 'F';
    p->slack = 1 + sqrt((double)y.length); /* one right side's sum may cancel */
    const Form adjoint = {.trans = (char)(trans == 'N' ? 'C' : trans == 'T' ? 'R' : 'N')};
    p->kept[0] = vector_times(p, "a", prover_is(p, "posv posvx") ? hermitian(p) : adjoint, y);
    return vector_times(p, "b", ADJOINT, y);
}

/* The normal equations, which define the answer where there are more equations than unknowns. */
Vector prove_least_squares(Prover *p) {
    const int64_t n = order_of(p);
    if (p->after)
        return vector_times(p, "b", (Form){.trans = 'C', .rows = n}, p->kept[0]);
    p->unproved |= prover_letter(p, "trans", 'N') != 'N' || call_integer(p->call, "m", 0) < n;
    if (p->unproved)
        return (Vector){nullptr};
    const Vector ay = vector_times(p, "a", PLAIN, vector_random(p, n));
    p->slack = 1 + sqrt((double)ay.length);
    p->kept[0] = vector_times(p, "a", ADJOINT, ay);
    return vector_times(p, "b", ADJOINT, ay);
}

/* A unitary factor leaves the products of the columns, or of the rows, as they were. */
Vector prove_keeps_lengths(Prover *p) {
    const char *matrix = prover_is(p, "geqrf") ? "a" : "c",
               part = prover_is(p, "geqrf") && p->after ? 'U' : 'A';
    const bool of_rows = prover_letter(p, "side", 'L') == 'R';
    const Vector x = vector_random(p, call_integer(p->call, of_rows ? "m" : "n", 0));
    return vector_times(p, matrix, (Form){part, .trans = of_rows ? 'N' : 'C'},
                        vector_times(p, matrix, (Form){part, .trans = of_rows ? 'C' : 'N'}, x));
}

Vector prove_orthonormal(Prover *p) {
    const Vector x = vector_random(p, order_of(p));
    return p->after ? vector_times(p, "a", ADJOINT, vector_times(p, "a", PLAIN, x)) : x;
}

/* L C L^H is A for the first kind of problem, and C is L^H A L for the others. */
Vector prove_reduction(Prover *p) {
    const Vector x = vector_random(p, order_of(p));
    const bool first_kind = call_integer(p->call, "ibtype", 1) == 1;
    if (p->after != first_kind)
        return vector_times(p, "a", hermitian(p), x);
    return factor_times(p, "b", !first_kind,
                        vector_times(p, "a", hermitian(p), factor_times(p, "b", first_kind, x)));
}

/* From the rank that holds the matrix's first entry: p?syevd leaves those of one block there alone. */
static Vector real_results(Prover *p, const char *argument, int64_t count) {
    const Operand *a = prover_operand(p, "a");
    const Vector values = vector_zeros(p, count);
    const bool holds_first =
        a->rows.count > 0 && a->cols.count > 0 && a->rows.global[0] == 0 && a->cols.global[0] == 0;
    for (int64_t k = 0; holds_first && k < count; k++)
        values.at[k] = number_get(strchr("sc", a->precision) ? 's' : 'd', prover_word(p, argument), k);
    vector_share(p, values);
    return values;
}

static Vector entrywise(Prover *p, Vector a, Vector b) {
    const Vector product = vector_zeros(p, a.length);
    for (int64_t k = 0; k < a.length; k++)
        product.at[k] = a.at[k] * b.at[k];
    return product;
}

/* How many of the spectrum's eigenvalues are at most `bound`. */
static int64_t count_up_to(double bound, int64_t n) {
    return (int64_t)fmin(fmax(floor((bound + 1) * (double)n / 2 + 0.5), 0), (double)n);
}

/* The errors of the eigenvalues against the spectrum's, which shows too that none is missing. An end of an
 * interval may lie on an eigenvalue. */
static Vector value_errors(Prover *p, Vector w) {
    const int64_t n = order_of(p);
    const char range = prover_letter(p, "range", 'A');
    const double margin = 1e-4 / (double)n + 1e-5, low = call_real(p->call, "vl"),
                 high = call_real(p->call, "vu");
    int64_t first = range == 'I' ? call_integer(p->call, "il", 1) - 1 : 0;
    bool complete = w.length == (range == 'I' ? call_integer(p->call, "iu", 1) : n) - first;
    if (range == 'V') {
        first = w.length ? count_up_to(creal(w.at[0]) - 1 / (double)n, n) : count_up_to(low + margin, n);
        complete = first <= count_up_to(low + margin, n) && first + w.length >= count_up_to(high - margin, n);
    }
    const Vector errors = vector_zeros(p, w.length + 1);
    errors.at[w.length] = complete ? 0 : HUGE_VAL;
    for (int64_t k = 0; k < w.length; k++)
        errors.at[k] = w.at[k] - operand_eigenvalue(first + k, n);
    return errors;
}

static double norm_of_a(const Prover *p) {
    return p->foreign ? p->kept[0].size : 1;
}

/* Z^H A v must be w Z^H B v, and Z^H B Z x must be x. */
static Vector vector_errors(Prover *p, Vector w, bool generalized) {
    const Form z = {.cols = w.length}, adjoint = {.trans = 'C', .cols = w.length};
    const Vector residuals =
        vector_sum(p, 1 / norm_of_a(p), vector_times(p, "z", adjoint, p->kept[0]), -1 / norm_of_a(p),
                   entrywise(p, w, vector_times(p, "z", adjoint, p->kept[1])));
    const Vector x = vector_random(p, w.length);
    Vector bzx = vector_times(p, "z", z, x);
    if (generalized)
        bzx = p->whole_b ? vector_times(p, "b", hermitian(p), bzx) : factored_times(p, "b", bzx);
    const Vector losses = vector_sum(p, 1, vector_times(p, "z", adjoint, bzx), -1, x);
    /* The subset solvers do not orthogonalise every pair, and say so in info if workspace kept them from it. */
    double weight = *(const int *)prover_word(p, "info") == 0;
    if (prover_word(p, "range"))
        weight *= p->foreign ? 0 : 1.0 / SUBSET_SLACK;
    return vector_joined(p, residuals, vector_sum(p, weight, losses, 0, losses));
}

/* It gives errors, which must be zeros. A loose abstol spoils the vectors as far as it likes. */
Vector prove_eigenpairs(Prover *p) {
    const int64_t n = order_of(p);
    const bool generalized = prover_is(p, "sygvx hegvx"), has_vectors = prover_letter(p, "jobz", 'N') == 'V';
    if (!p->after) {
        const Vector v = vector_random(p, n);
        p->unproved |= generalized && (!has_vectors || call_integer(p->call, "ibtype", 1) != 1);
        p->unproved |= p->foreign && (generalized || !has_vectors);
        p->kept[0] = vector_times(p, "a", hermitian(p), v);
        p->kept[1] = generalized ? vector_times(p, "b", hermitian(p), v) : v;
        p->slack = sqrt((double)n) + (double)n * fmax(call_real(p->call, "abstol"), 0) / norm_of_a(p) /
                                         (strchr("sc", p->call->signature->precision) ? 1e-7 : 1e-16);
        return vector_zeros(p, 3 * n + 1);
    }
    const int64_t found = prover_word(p, "range") ? *(const int *)prover_word(p, "m") : n;
    const Vector w = real_results(p, "w", found >= 0 && found <= n ? found : 0);
    const Vector of_values = generalized || p->foreign ? vector_zeros(p, 0) : value_errors(p, w);
    return has_vectors && w.length > 0 ? vector_joined(p, of_values, vector_errors(p, w, generalized))
                                       : of_values;
}

Vector prove_singular_values(Prover *p) {
    const Vector x = vector_random(p, order_of(p));
    p->unproved |= prover_letter(p, "jobu", 'N') != 'V' || prover_letter(p, "jobvt", 'N') != 'V';
    p->slack = sqrt((double)x.length);
    if (!p->after)
        return vector_times(p, "a", PLAIN, x);
    const Vector vx = vector_times(p, "vt", PLAIN, x);
    return vector_times(p, "u", PLAIN,
                        p->notation ? p->notation->by_singular_values(p, vx)
                                    : entrywise(p, real_results(p, "s", vx.length), vx));
}
