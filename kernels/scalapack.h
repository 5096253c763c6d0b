/* The BLACS, PBLAS and ScaLAPACK routines that miniscf calls; the libraries ship no header. Real and complex
 * twins share a type. A trailing size_t is the hidden length of a Fortran character argument. */
#ifndef MINISCF_SCALAPACK_H
#define MINISCF_SCALAPACK_H

#include <stddef.h>

/* A distributed matrix argument: local array, first row, first column, descriptor. */
#define DISTRIBUTED void *, const int *, const int *, const int *

void Cblacs_pinfo(int *rank, int *ranks);
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cdgsum2d(int context, const char *scope, const char *topology, int m, int n, double *a, int lda, int row,
              int col);
void Cblacs_gridexit(int context);

typedef void Gemr2d(const int *m, const int *n, DISTRIBUTED, DISTRIBUTED, const int *context);
Gemr2d pdgemr2d_, pzgemr2d_;

typedef void Gemm(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                  const void *alpha, DISTRIBUTED, DISTRIBUTED, const void *beta, DISTRIBUTED);
Gemm pdgemm_, pzgemm_;

typedef void Herk(const char *uplo, const char *trans, const int *n, const int *k, const void *alpha,
                  DISTRIBUTED, const void *beta, DISTRIBUTED);
Herk pdsyrk_, pzherk_;

typedef void Trsm(const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
                  const int *n, const void *alpha, DISTRIBUTED, DISTRIBUTED);
Trsm pdtrsm_, pztrsm_;

typedef void Tran(const int *m, const int *n, const void *alpha, DISTRIBUTED, const void *beta, DISTRIBUTED);
Tran pdtran_, pztranc_;

typedef void Potrf(const char *uplo, const int *n, DISTRIBUTED, int *info, size_t);
Potrf pdpotrf_, pzpotrf_;

typedef void Hengst(const int *type, const char *uplo, const int *n, DISTRIBUTED, DISTRIBUTED, double *scale,
                    void *work, const int *lwork, int *info, size_t);
Hengst pdsyngst_, pzhengst_;

typedef void Hegst(const int *type, const char *uplo, const int *n, DISTRIBUTED, DISTRIBUTED, double *scale,
                   int *info, size_t);
Hegst pdsygst_, pzhegst_;

#endif
