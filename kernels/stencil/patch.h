/* One rank's patch of a periodic n x n domain, and WRF's halo exchange. A field is a stack of planes, each with
 * a halo of HALO cells around it. */
#ifndef MINISCF_PATCH_H
#define MINISCF_PATCH_H

#include "kernels/grid.h"

enum { HALO = 3, PATCH_LEAST_SIDE = 10 };

typedef struct {
    int64_t n;
    const int64_t *cuts;
    int64_t x0, y0, nx, ny; /* the first cell and the size, without the halo */
    int64_t pitch, plane;   /* doubles in a row and in a plane, with the halo */
    int neighbours[2][2];   /* [y, x][lower, higher] */
    double *buffers;
} Patch;

/* Where the grid's columns start in x, and then its rows in y, each with n after the last. `speeds` has one for
 * each rank, or is NULL for an even split. Free it with own_free. */
int64_t *patch_cuts(const Grid *grid, int64_t n, const double *speeds);

/* The patch of any rank. The cuts must outlive it. */
Patch patch_of(const Grid *grid, int rank, const int64_t *cuts);

/* No rank counts as slower than the fastest by more than this. */
enum { PATCH_MOST_IMBALANCE = 4 };

/* Makes room to exchange up to so many planes; free patch->buffers with own_free. */
void patch_prepare(Patch *patch, int64_t planes);

/* The first inner cell of row j of a plane. Rows from -HALO to ny + HALO - 1 exist. */
static inline double *patch_row(const Patch *patch, const double *field, int64_t plane, int64_t j) {
    return (double *)field + plane * patch->plane + (j + HALO) * patch->pitch + HALO;
}

/* Collective. Fills `width` cells of halo, in y and then in x, under the phases "pack" and "wait". */
void patch_exchange(const Patch *patch, double *field, int64_t planes, int64_t width);

/* This rank's part of a digest that is the same for any number of ranks. */
uint64_t patch_digest(const Patch *patch, const double *field, int64_t planes);

/* Collective. Gathers the planes on rank 0, as WRF does for output. Returns there the digest of what arrived,
 * and 0 elsewhere. */
uint64_t patch_gather(const Patch *patch, const Grid *grid, const double *field, int64_t planes);

#endif
