/* The check of an eigensolver's answer: order, residual, orthogonality, and that a subset skips nothing. It
 * costs O(n^2) and copies no matrix: A is Hermitian, so Z^H (A v) must equal w Z^H (B v) for a random v, and
 * those two products can be taken before the solver destroys A and B. All but the freeing is collective. */
#ifndef MINISCF_EIGENPAIRS_H
#define MINISCF_EIGENPAIRS_H

#include "kernels/checks/factor.h"

typedef struct {
    double complex *av, *bv; /* bv is the probe itself in a standard problem */
    double size;             /* of A: about its Frobenius norm, in the scale of B */
    double trace;            /* of A in a standard problem */
    int64_t seed;
} EigenProbe;

/* `overlap` is NULL for a standard problem. */
EigenProbe eigen_probe(const Matrix *a, char triangle, const OverlapProbe *overlap, int64_t seed);
void eigen_probe_free(EigenProbe *input);

/* What a solver returned, and how exact it was asked to be. */
typedef struct {
    const Matrix *vectors;
    const double *values;
    int count;             /* of pairs, at least 1 */
    bool all_values;       /* `values` has all n, even if there are fewer vectors */
    const Matrix *remains; /* what the solver left of A */
    char triangle;

    /* The subset: the pairs after the `skipped` lowest or, if `by_value`, all between `above` and `below`. */
    int skipped;
    bool by_value;
    double above, below;

    double slack;  /* how much less orthogonal than divide and conquer's its vectors may rightly be */
    bool unscaled; /* it deflates as if the matrix's norm were at least 1, as ELPA does */
    bool bisects;  /* if so, it heeds the next two, as p?syevx defines them */
    double abstol, orfac;
} EigenAnswer;

/* Relatively robust representations and inverse iteration do not orthogonalise every pair of vectors. */
#define SUBSET_SLACK 300

typedef struct {
    double residual, orthogonality; /* scaled errors */
    bool complete;                  /* it was shown that no eigenvalue was skipped */
    char fault[200];                /* what is wrong, to follow "but"; "" if nothing is */
} EigenVerdict;

/* For a generalized problem, `factor` must have passed check_factor with `overlap`; else both are NULL. */
EigenVerdict check_eigenpairs(const EigenProbe *input, const OverlapProbe *overlap, const Factor *factor,
                              const EigenAnswer *answer);

#endif
