/* For harmonic polynomials f and g on Gaussians a and b a vector R apart, with p = a + b, Wick's theorem gives
 *   (pi/p)^(3/2) exp(-ab R^2 / p) sum over k of (b/p)^(lf-k) (-a/p)^(lg-k) (2p)^-k  D^k f(R) . D^k g(R) / k!
 * so the primitives are summed once for a pair of shells, and the angular part is three dot products. */
#include "kernels/model/overlap.h"

#include <math.h>
#include <stdlib.h>

/* exp(-34) is 2e-15. */
static const double LAST_EXPONENT = 34;

typedef struct {
    int l, count;
    double exponents[MOST_PRIMITIVES], coefficients[MOST_PRIMITIVES];
} Contraction;

typedef struct {
    double value, gradient[3];
} Harmonic;

static double s_overlap(const Contraction *f, const Contraction *g) {
    double sum = 0;
    for (int i = 0; i < f->count; i++)
        for (int j = 0; j < g->count; j++)
            sum +=
                f->coefficients[i] * g->coefficients[j] * pow(M_PI / (f->exponents[i] + g->exponents[j]), 1.5);
    return sum;
}

static Contraction scaled_expansion(const ShellKind *kind) {
    Contraction c = {.l = kind->expansion->l, .count = kind->expansion->count};
    for (int i = 0; i < c.count; i++) {
        const double a = kind->expansion->exponents[i] * kind->zeta * kind->zeta;
        c.exponents[i] = a;
        c.coefficients[i] = kind->expansion->coefficients[i] * pow(2 * a / M_PI, 0.75) * pow(4 * a, 0.5 * c.l);
    }
    return c;
}

static Contraction contraction_of(int element, int shell) {
    Contraction c = scaled_expansion(&elements[element].shells[shell]);
    if (element != HYDROGEN || shell == 0)
        return c;
    const Contraction core = scaled_expansion(&elements[HYDROGEN].shells[0]);
    const double shared = s_overlap(&c, &core);
    for (int i = 0; i < core.count; i++, c.count++) {
        c.exponents[c.count] = core.exponents[i];
        c.coefficients[c.count] = -shared * core.coefficients[i];
    }
    const double norm = sqrt(s_overlap(&c, &c));
    for (int i = 0; i < c.count; i++)
        c.coefficients[i] /= norm;
    return c;
}

static int by_decay(const void *left, const void *right) {
    const struct OverlapTerm *a = left, *b = right;
    return (a->decay > b->decay) - (a->decay < b->decay);
}

void overlap_prepare(ShellPair *pair, int element_a, int shell_a, int element_b, int shell_b) {
    const Contraction f = contraction_of(element_a, shell_a), g = contraction_of(element_b, shell_b);
    *pair = (ShellPair){.l = {f.l, g.l}};
    for (int i = 0; i < f.count; i++)
        for (int j = 0; j < g.count; j++) {
            const double a = f.exponents[i], b = g.exponents[j], p = a + b;
            struct OverlapTerm *term = &pair->terms[pair->count++];
            term->decay = a * b / p;
            for (int k = 0; k <= f.l && k <= g.l; k++)
                term->weight[k] = f.coefficients[i] * g.coefficients[j] * pow(M_PI / p, 1.5) *
                                  pow(b / p, f.l - k) * pow(-a / p, g.l - k) * pow(2 * p, -k);
        }
    qsort(pair->terms, (size_t)pair->count, sizeof pair->terms[0], by_decay);
}

static void harmonics_at(int l, const double r[3], Harmonic h[MOST_ORBITALS]) {
    const double x = r[0], y = r[1], z = r[2], third = 1 / sqrt(3);
    if (l == 0) {
        h[0] = (Harmonic){1, {0, 0, 0}};
    } else if (l == 1) {
        h[0] = (Harmonic){x, {1, 0, 0}};
        h[1] = (Harmonic){y, {0, 1, 0}};
        h[2] = (Harmonic){z, {0, 0, 1}};
    } else {
        h[0] = (Harmonic){x * y, {y, x, 0}};
        h[1] = (Harmonic){y * z, {0, z, y}};
        h[2] = (Harmonic){x * z, {z, 0, x}};
        h[3] = (Harmonic){(x * x - y * y) / 2, {x, -y, 0}};
        h[4] = (Harmonic){third * (z * z - (x * x + y * y) / 2), {-third * x, -third * y, 2 * third * z}};
    }
}

bool overlap_block(const ShellPair *pair, const double r[3], double block[MOST_ORBITALS][MOST_ORBITALS]) {
    const double r2 = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
    if (pair->terms[0].decay * r2 >= LAST_EXPONENT)
        return false;
    double radial[3] = {0, 0, 0};
    for (int t = 0; t < pair->count && pair->terms[t].decay * r2 < LAST_EXPONENT; t++) {
        const double gaussian = exp(-pair->terms[t].decay * r2);
        for (int k = 0; k < 3; k++)
            radial[k] += pair->terms[t].weight[k] * gaussian;
    }
    Harmonic f[MOST_ORBITALS] = {{0}}, g[MOST_ORBITALS] = {{0}};
    harmonics_at(pair->l[0], r, f);
    harmonics_at(pair->l[1], r, g);
    /* The d functions' second derivatives are orthonormal, so the last term is diagonal. */
    for (int i = 0; i <= 2 * pair->l[0]; i++)
        for (int j = 0; j <= 2 * pair->l[1]; j++)
            block[i][j] =
                radial[0] * f[i].value * g[j].value +
                radial[1] * (f[i].gradient[0] * g[j].gradient[0] + f[i].gradient[1] * g[j].gradient[1] +
                             f[i].gradient[2] * g[j].gradient[2]) +
                (i == j ? radial[2] : 0);
    return true;
}
