/* Overlap integrals between shells of real spherical Gaussians. */
#ifndef MINISCF_OVERLAP_H
#define MINISCF_OVERLAP_H

#include "kernels/model/elements.h"

/* Hydrogen's 2s borrows the four primitives of its 1s. */
enum { MOST_PRIMITIVES = 7, MOST_ORBITALS = 5 };

/* What two kinds of shell share, whatever the distance: terms weight[k] exp(-decay R^2), slowest decay first.
 */
typedef struct {
    int l[2], count;
    struct OverlapTerm {
        double decay, weight[3];
    } terms[MOST_PRIMITIVES * MOST_PRIMITIVES];
} ShellPair;

void overlap_prepare(ShellPair *pair, int element_a, int shell_a, int element_b, int shell_b);

/* Fills block[i][j] for orbital i of the first shell and j of the second, which sits at `r` (bohr) from the
 * first. Returns false, and fills nothing, where the whole block is below rounding error. */
bool overlap_block(const ShellPair *pair, const double r[3], double block[MOST_ORBITALS][MOST_ORBITALS]);

#endif
