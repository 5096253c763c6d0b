/* The solver destroys A and B, and copies would double the program's memory. But they are Hermitian, so
 * Z^H (A v) must equal w Z^H (B v) for a random v, and those two products can be taken before the solve. */
#include "app/watch/verify.h"

#include "app/watch/session.h"
#include "app/watch/solves.h"
#include "app/watch/steps.h"
#include "diag/probe/phase.h"
#include "kernels/check.h"
#include "kernels/solvers/bisection.h"
#include "kernels/vector.h"

#include <float.h>
#include <math.h>

static double complex *v, *av, *bv; /* bv is NULL in a standard problem */

static double root_mean_square(const double complex *x, int count) {
    double length = 0;
    for (int i = 0; i < count; i++)
        length = hypot(length, cabs(x[i]));
    return length / sqrt(count);
}

void verify_before(const Call *call) {
    if (!session.verify || call->routine->kind != ROUTINE_EIGEN || !call->readable || call->z.n == 0)
        return;
    steps_switch("verify");
    v = vector_probe(call->a.n, call->a.n, route.eigensolves);
    av = vector_hermitian_product(&call->a, call->triangle, v);
    bv = call->b.n ? vector_hermitian_product(&call->b, call->triangle, v) : NULL;
}

/* With a loose abstol or orfac the program has asked for less than full accuracy. */
static bool promises_orthogonality(const Call *call, double norm) {
    const double orfac = call_real(call, 'o', -1);
    return (orfac < 0 || orfac >= 1e-6) && call_real(call, 't', 0) <= 1e3 * DBL_EPSILON * norm;
}

static Accuracy measure(const Call *call, const double *w, int count) {
    const Matrix *z = &call->z;
    const int n = z->n;
    double complex *x = vector_probe(n, count, -route.eigensolves - 1), *zx = vector_product(z, count, x, NULL);
    double complex *left = vector_adjoint_product(z, count, av),
                   *right = vector_adjoint_product(z, count, bv ? bv : v);
    /* Z^H Z x must give x back; with an overlap and all the vectors, Z Z^H B v must give v. */
    double complex *back = bv ? vector_product(z, count, right, NULL) : vector_adjoint_product(z, count, zx);
    const double b_norm = bv ? root_mean_square(bv, n) : 1,
                 z_norm = bv ? root_mean_square(zx, n) * sqrt((double)n / count) : 1;
    const double norm = root_mean_square(av, n) + fmax(fabs(w[0]), fabs(w[count - 1])) * b_norm;
    const double slack = call_argument(call, 'r') ? BISECTION_SLACK : 1;
    const double unit = (n + 8) * DBL_EPSILON * slack;
    /* The overlap's condition, as the vectors tell it. Wrong ones must not excuse themselves, hence the caps.
     */
    const double condition = fmax(b_norm * z_norm * z_norm, 1);
    const double lost = bv ? vector_distance(back, v, count == n ? n : 0) : vector_distance(back, x, count);
    for (int i = 0; i < count; i++)
        right[i] *= w[i];
    const double allowed =
        (unit * fmin(condition, 1e6) * norm + fmax(call_real(call, 't', 0), 0) * b_norm) * z_norm;
    const Accuracy accuracy = {z_norm > 0 ? vector_distance(left, right, count) / fmax(allowed, DBL_MIN)
                                          : HUGE_VAL,
                               promises_orthogonality(call, norm) ? lost / (unit * fmin(condition, 1e10)) : 0};
    void *const vectors[] = {x, zx, left, right, back};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        own_free(vectors[i]);
    return accuracy;
}

static void judge(const Call *call, int count) {
    const double *w = call_argument(call, 'w');
    const Grid *grid = &call->a.layout.grid;
    const Accuracy got = measure(call, w, count);
    bool ordered = true;
    for (int i = 1; i < count; i++)
        ordered &= w[i] >= w[i - 1];
    /* pdsyevd leaves the eigenvalues of a one-block matrix on its owner alone. */
    const bool judges = call->a.n > call->a.layout.block || grid->row + grid->col == 0;
    if (judges && !(ordered && got.residual <= CHECK_LIMIT && got.orthogonality <= CHECK_LIMIT)) {
        char *message = text_format(
            "the program's eigensolve with %s reported success, but its eigenpairs are wrong: %sscaled "
            "residual %.3g, scaled loss of orthogonality %.3g (a right answer stays under %g)",
            call->routine->name, ordered ? "" : "eigenvalues out of order, ", got.residual, got.orthogonality,
            CHECK_LIMIT);
        session_fail("wrong-result", call->routine->name, route.eigensolves + 1, message);
        free(message);
    }
    if (session.watch)
        json_object_set_new(session.watch, "verified",
                            json_integer(json_integer_value(get(session.watch, "verified")) + 1));
}

/* A solve that told the program of its failure, or whose input held no numbers, is not the library's fault. */
void verify_after(const Call *call) {
    if (!v)
        return;
    steps_switch("verify");
    const int count = call_integer(call, 'f', call->wanted), n = call->a.n;
    const bool sound = isfinite(root_mean_square(av, n)) && (!bv || isfinite(root_mean_square(bv, n)));
    if (!call_any(call, call_integer(call, 'e', 0) != 0 || count < 1 || count > n || !sound))
        judge(call, count);
    own_free(v);
    own_free(av);
    own_free(bv);
    v = NULL;
}
