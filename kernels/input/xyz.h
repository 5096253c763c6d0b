/* XYZ geometries: a count, a comment line, then an element and x y z for each atom (docs/model.md). */
#ifndef MINISCF_XYZ_H
#define MINISCF_XYZ_H

#include "kernels/model/elements.h"

/* Needs no MPI. On success the caller frees geometry->atoms with own_free. */
int xyz_read(const char *path, Geometry *geometry);

#endif
