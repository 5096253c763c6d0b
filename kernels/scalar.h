/* A number type and its routines: real and complex take one code path through this table. */
#ifndef MINISCF_SCALAR_H
#define MINISCF_SCALAR_H

#include "kernels/scalapack.h"

typedef struct {
    int width;    /* real numbers in one entry: 1, or 2 for complex */
    size_t bytes; /* of one entry */
    const char *adjoint;
    Gemr2d *gemr2d;
    Gemm *gemm;
    Herk *herk;
    Trsm *trsm;
    Tran *tran; /* the adjoint */
    Potrf *potrf;
    Hengst *hengst;
    Hegst *hegst;
    const char *gemr2d_name, *herk_name, *trsm_name, *potrf_name, *hengst_name, *hegst_name;
} Scalar;

extern const Scalar scalar_real, scalar_complex;

/* Arguments that Fortran takes by address. The factors serve as real and as complex. */
extern const int FIRST;
extern const double ONE[2], ZERO[2];

#endif
