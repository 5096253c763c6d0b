#include "kernels/scalar.h"

const int FIRST = 1;
const double ONE[2] = {1, 0}, ZERO[2] = {0, 0};

const Scalar scalar_real = {
    .width = 1,
    .bytes = sizeof(double),
    .adjoint = "T",
    .gemr2d = pdgemr2d_,
    .gemm = pdgemm_,
    .herk = pdsyrk_,
    .trsm = pdtrsm_,
    .tran = pdtran_,
    .potrf = pdpotrf_,
    .hengst = pdsyngst_,
    .hegst = pdsygst_,
    .gemr2d_name = "pdgemr2d",
    .herk_name = "pdsyrk",
    .trsm_name = "pdtrsm",
    .potrf_name = "pdpotrf",
    .hengst_name = "pdsyngst",
    .hegst_name = "pdsygst",
};

const Scalar scalar_complex = {
    .width = 2,
    .bytes = 2 * sizeof(double),
    .adjoint = "C",
    .gemr2d = pzgemr2d_,
    .gemm = pzgemm_,
    .herk = pzherk_,
    .trsm = pztrsm_,
    .tran = pztranc_,
    .potrf = pzpotrf_,
    .hengst = pzhengst_,
    .hegst = pzhegst_,
    .gemr2d_name = "pzgemr2d",
    .herk_name = "pzherk",
    .trsm_name = "pztrsm",
    .potrf_name = "pzpotrf",
    .hengst_name = "pzhengst",
    .hegst_name = "pzhegst",
};
