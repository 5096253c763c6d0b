/* The electronic part of GFN1-xTB (docs/model.md) on distributed matrices. Atomic units throughout. */
#ifndef MINISCF_MODEL_H
#define MINISCF_MODEL_H

#include "kernels/matrix.h"
#include "kernels/model/elements.h"

typedef struct {
    int atom, element;
    int kind;         /* which of the element's shells */
    int first, count; /* its orbitals */
} Shell;

typedef struct {
    const Geometry *geometry;
    Shell *shells;
    int *shell_of; /* each orbital's shell */
    int shell_count, n, electrons;
    Matrix overlap, core; /* S and H0, both triangles */
    Matrix kernel;        /* gamma: real, shell by shell */
    double *potential;    /* on each orbital, from the last model_set_charges */
} Model;

/* Collective. Builds every matrix in place. The geometry must outlive the model. */
Model model_create(const Geometry *geometry, const Layout *layout);
void model_free(Model *model);

/* Collective. Sets the potential from the shell charges, and returns their electrostatic energy. */
double model_set_charges(Model *model, const double *charges);

/* Writes H for the current potential, both triangles, into a matrix of the model's layout. */
void model_hamiltonian(const Model *model, Matrix *h);

typedef struct {
    double electrons;   /* tr(P S) */
    double core_energy; /* tr(P H0) */
    double band_energy; /* tr(P H) */
} Traces;

/* Collective. The Mulliken shell charges of a density matrix, of which the lower triangle is read. */
Traces model_charges(const Model *model, const Matrix *density, double *charges);

#endif
