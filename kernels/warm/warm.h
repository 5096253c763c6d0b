/* The density matrix of a gapped H and S, from the eigenvectors of an earlier H (docs/warm-solver.md).
 *
 * The basis is [Y Z], S-orthonormal and in single precision. The occupied space is Y + Z K, where K solves
 *     Fvo + Fvv K - K (Foo + Fov K) = 0,    F = [Y Z]^H H [Y Z].
 * All functions are collective. A `false` means that this route does not work here, and the caller must
 * diagonalise. */
#ifndef MINISCF_WARM_H
#define MINISCF_WARM_H

#include "kernels/warm/dense.h"

enum { WARM_TRANSFORM, WARM_SWEEPS, WARM_ANCHOR, WARM_DENSITY, WARM_PHASES };

typedef struct {
    int occupied;     /* orbitals, each with two electrons */
    double least_gap; /* below which occupations are not whole */

    bool ready;    /* there is a basis */
    bool anchored; /* the reference is in double precision */
    double claim;  /* the relative error that the last density may have */
    int64_t sweeps;
    double flops[WARM_PHASES];

    Matrix y, z, rotated;    /* the basis, and Y + Z K */
    Matrix foo, fvo, fvv;    /* F at the reference */
    Matrix foo_now, fvo_now; /* with the change since, as it acts on the occupied space */
    Matrix k, step, last_k, last_step;
    Matrix square, tall;    /* scratch */
    Matrix reference;       /* H, in double precision */
    Matrix correction;      /* what has been added to the density since the anchor */
    double *levels;         /* F's diagonal */
    double inverse_overlap; /* the norm of S^-1 */

    double margin; /* how far F may move before the gap must be proved again */
    double moved;  /* by K in the last step, as a root mean square over columns */
} Warm;

/* Diagonalises in single precision, and takes the vectors as the basis. */
bool warm_start(Warm *warm, const Matrix *h, const Matrix *s);

/* Whether these ascending eigenvalues have gap enough to start from. */
bool warm_has_gap(const Warm *warm, const double *values);

/* Takes all n eigenpairs of `h`, in double precision and with such a gap, as the basis. */
bool warm_adopt(Warm *warm, const Matrix *h, const Matrix *vectors, const double *values);

/* Writes the lower triangle of the density matrix for `h` into `density`, which it allocates if that has no
 * data, and which must not change between calls. With a `goal` above 0 it works in double precision down to
 * that error; else it stays ahead of the change in H. */
bool warm_density(Warm *warm, const Matrix *h, const Matrix *s, double goal, Matrix *density);

/* Gives the basis up and frees its memory. The counts stay. */
void warm_drop(Warm *warm);

/* Doubles at the peak, as a multiple of one local n x n matrix, H and P included. */
double warm_matrices(double occupied_share);

#endif
