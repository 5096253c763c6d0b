/* GFN1-xTB parameters (Grimme, Bannwarth, Shushkov, JCTC 13, 1989, 2017) and the atoms that use them. */
#ifndef MINISCF_ELEMENTS_H
#define MINISCF_ELEMENTS_H

#include <stdint.h>

#define BOHR_IN_ANGSTROM 0.529177210903
#define HARTREE_IN_EV 27.21138505
#define BOLTZMANN 3.166808578545117e-6 /* hartree per kelvin */

/* The filler is no real element: one full s orbital, which brings a generated system to any order. */
enum { HYDROGEN, CARBON, NITROGEN, OXYGEN, SILICON, FILLER, ELEMENT_COUNT };
enum { MOST_SHELLS = 3 };

/* A Slater function with zeta = 1 as a sum of normalised Gaussians (Stewart, J. Chem. Phys. 52, 431, 1970). */
typedef struct {
    int l, count;
    double exponents[6], coefficients[6];
} Expansion;

typedef struct {
    const Expansion *expansion;
    double zeta;  /* 1/bohr */
    double level; /* eV */
    double poly, kappa, electrons;
} ShellKind;

typedef struct {
    const char *symbol;
    double hardness, third_order; /* hartree */
    double electronegativity;
    double radius, covalent_radius; /* angstrom */
    int shell_count;
    ShellKind shells[MOST_SHELLS];
} Element;

extern const Element elements[ELEMENT_COUNT];

typedef struct {
    double position[3]; /* bohr */
    int64_t element;
} Atom;

typedef struct {
    Atom *atoms; /* from own_array */
    int count;
    int charge; /* in elementary charges: an anion's is negative */
} Geometry;

typedef struct {
    int64_t shells, orbitals, electrons;
} BasisSize;

BasisSize geometry_size(const Geometry *geometry);

/* A gapped system with exactly n orbitals: water on a cubic grid, then fillers. The same on every rank. */
Geometry geometry_generate(int n, int64_t seed);

/* Its size, without making it. */
BasisSize geometry_generated_size(int64_t n);

#endif
