/* From eigenpairs to a density matrix. */
#ifndef MINISCF_DENSITY_H
#define MINISCF_DENSITY_H

#include "kernels/matrix.h"

typedef struct {
    int occupied;       /* orbitals that hold anything */
    double band_energy; /* sum of occupation times eigenvalue */
    double smearing;    /* minus temperature times entropy */
} Filling;

/* Fermi occupations of `count` ascending levels, summed over two spin channels that hold ceil(N/2) and
 * floor(N/2) electrons. `kt` is in the levels' unit; 0 fills from the bottom. */
Filling density_occupy(const double *levels, int count, int electrons, double kt, double *occupations);

/* Collective. Writes the lower triangle of Z f Z^H into `density`, and leaves the vectors scaled. */
void density_build(Matrix *z, const double *occupations, int occupied, Matrix *density);

/* Collective. Holds the density against the vectors as density_build left them; returns an agreed failure. */
int density_check(const Matrix *z, int occupied, const Matrix *density, int64_t seed);

/* The band energy at 0 K. */
double density_band_energy(const double *values, int count, int electrons);

#endif
