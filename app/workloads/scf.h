/* The state of an SCF, shared by its loop and the two routes to a density matrix. */
#ifndef MINISCF_SCF_H
#define MINISCF_SCF_H

#include "app/workloads/job.h"
#include "kernels/density.h"
#include "kernels/mixer.h"
#include "kernels/model/model.h"

typedef struct {
    Geometry geometry;
    Model model;
    Layout home;
    Diagonaliser diagonaliser;
    Eigenpairs pairs;
    Matrix density;
    Mixer mixer;
    double *occupations, *charges, *new_charges;
    Filling filling;
    double density_error; /* relative, as measured; 0 after a diagonalisation */
    double energy, change;
} Scf;

/* Both are collective. The first leaves checked eigenpairs and their filling in `scf`, and the second makes the
 * density matrix of them. */
int scf_diagonalise(const Job *job, Scf *scf);
int scf_density_from_pairs(const Job *job, Scf *scf);

/* A new matrix: H for the current charges. */
Matrix scf_hamiltonian(const Scf *scf);

/* Another way to the density matrix. */
struct DensityMethod {
    /* Collective. Fills scf->density and scf->density_error, which must come under `goal` if that is above 0.
     */
    int (*density)(const Job *job, Scf *scf, double goal);
    /* Adds its results to the job, and frees its state. */
    void (*finish)(Job *job);
    /* Its peak in local matrices, given the share of the orbitals that is occupied. */
    double (*matrices)(double occupied_share);
};

extern const struct DensityMethod scf_warm_method;

#endif
