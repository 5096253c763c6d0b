/* The routines of BLACS, PBLAS, ScaLAPACK and ELPA whose arguments are logged. seen.c names the others. */
#include "diag/calls/table/rows.h"

#define WORK WORKSPACE(work, lwork, 0)
#define RWORK WORKSPACE(rwork, lrwork, ONLY_COMPLEX)
#define IWORK WORKSPACE(iwork, liwork, 0)
/* The estimators of a condition take integers if they are real, and reals if they are complex. */
#define IWORK_OR_RWORK WORKSPACE(iwork, liwork, ONLY_REAL), RWORK
#define VECTOR(name) MATRIX(name), INTEGER(inc##name)
#define VECTORS MATRIX(z, .only = ONLY_WITH_VECTORS)
#define SUBSET REAL(vl), REAL(vu), INTEGER(il), INTEGER(iu)
#define BISECTION                                                                                              \
    SUBSET, REAL(abstol), RESULT(m), RESULT(nz), UNLOGGED(w), REAL(orfac), VECTORS, WORK, RWORK, IWORK,        \
        UNLOGGED(ifail), UNLOGGED(iclustr), UNLOGGED(gap), RESULT(info)
#define HELD .only = IN_OBJECT
#define SET_UP .only = (IN_OBJECT | ONCE_SET_UP)
#define SIZES INTEGER(na, HELD), INTEGER(nev, HELD), INTEGER(nblk, HELD)
#define SETTINGS SIZES, INTEGER(solver, HELD), LETTER(precision, HELD)

// clang-format off
const Routine library_routines[] = {
    /* BLACS */
    {"blacs_gridinit", ROLE_GRID, {NEW(HANDLE_GRID, context), LETTER(order), INTEGER(nprow), INTEGER(npcol)}},
    {"blacs_gridmap", ROLE_GRID, {NEW(HANDLE_GRID, context), GRID_MAP(usermap), INTEGER(ldumap), INTEGER(nprow), INTEGER(npcol)}},
    {"blacs_gridexit", ROLE_OTHER, {FREED(HANDLE_GRID, context)}},
    {"blacs_barrier", ROLE_OTHER, {GRID(context), LETTER(scope)}},
    {"sgsum2d dgsum2d cgsum2d zgsum2d igsum2d", ROLE_OTHER,
     {GRID(context), LETTER(scope), LETTER(top), INTEGER(m), INTEGER(n), UNLOGGED(a), INTEGER(lda), INTEGER(rdest), INTEGER(cdest)}},
    {"sgebs2d dgebs2d cgebs2d zgebs2d igebs2d", ROLE_OTHER,
     {GRID(context), LETTER(scope), LETTER(top), INTEGER(m), INTEGER(n), UNLOGGED(a), INTEGER(lda)}},
    {"sgebr2d dgebr2d cgebr2d zgebr2d igebr2d", ROLE_OTHER,
     {GRID(context), LETTER(scope), LETTER(top), INTEGER(m), INTEGER(n), UNLOGGED(a), INTEGER(lda), INTEGER(rsrc), INTEGER(csrc)}},
    {"sgesd2d dgesd2d cgesd2d zgesd2d igesd2d", ROLE_OTHER,
     {GRID(context), INTEGER(m), INTEGER(n), UNLOGGED(a), INTEGER(lda), INTEGER(rdest), INTEGER(cdest)}},
    {"sgerv2d dgerv2d cgerv2d zgerv2d igerv2d", ROLE_OTHER,
     {GRID(context), INTEGER(m), INTEGER(n), UNLOGGED(a), INTEGER(lda), INTEGER(rsrc), INTEGER(csrc)}},

    /* Redistribution */
    {"psgemr2d pdgemr2d pcgemr2d pzgemr2d pigemr2d", ROLE_MOVE, {INTEGER(m), INTEGER(n), MATRIX(a), MATRIX(b), GRID(ictxt)}},
    {"pstrmr2d pdtrmr2d pctrmr2d pztrmr2d pitrmr2d", ROLE_MATRIX,
     {LETTER(uplo), LETTER(diag), INTEGER(m), INTEGER(n), MATRIX(a), MATRIX(b), GRID(ictxt)}},

    /* PBLAS of levels 1 and 2. A vector is a column of its matrix, or with an increment of its height a row. */
    {"pscopy pdcopy pccopy pzcopy psswap pdswap pcswap pzswap", ROLE_OTHER, {INTEGER(n), VECTOR(x), VECTOR(y)}},
    {"psaxpy pdaxpy pcaxpy pzaxpy", ROLE_OTHER, {INTEGER(n), SCALAR(alpha), VECTOR(x), VECTOR(y)}},
    {"psscal pdscal pcscal pzscal", ROLE_OTHER, {INTEGER(n), SCALAR(alpha), VECTOR(x)}},
    {"pcsscal pzdscal", ROLE_OTHER, {INTEGER(n), REAL(alpha), VECTOR(x)}},
    {"psdot pddot pcdotc pzdotc pcdotu pzdotu", ROLE_OTHER, {INTEGER(n), UNLOGGED(dot), VECTOR(x), VECTOR(y)}},
    {"psnrm2 pdnrm2 psasum pdasum", ROLE_OTHER, {INTEGER(n), UNLOGGED(norm), VECTOR(x)}},
    {"psgemv pdgemv pcgemv pzgemv", ROLE_MATRIX,
     {LETTER(trans), INTEGER(m), INTEGER(n), SCALAR(alpha), MATRIX(a), VECTOR(x), SCALAR(beta), VECTOR(y)}},

    /* PBLAS of level 3 */
    {"psgemm pdgemm pcgemm pzgemm", ROLE_MATRIX,
     {LETTER(transa), LETTER(transb), INTEGER(m), INTEGER(n), INTEGER(k), SCALAR(alpha), MATRIX(a), MATRIX(b), SCALAR(beta), MATRIX(c)}},
    {"pssymm pdsymm pcsymm pzsymm pchemm pzhemm", ROLE_MATRIX,
     {LETTER(side), LETTER(uplo), INTEGER(m), INTEGER(n), SCALAR(alpha), MATRIX(a), MATRIX(b), SCALAR(beta), MATRIX(c)}},
    {"pssyrk pdsyrk pcsyrk pzsyrk", ROLE_MATRIX,
     {LETTER(uplo), LETTER(trans), INTEGER(n), INTEGER(k), SCALAR(alpha), MATRIX(a), SCALAR(beta), MATRIX(c)}},
    {"pcherk pzherk", ROLE_MATRIX, {LETTER(uplo), LETTER(trans), INTEGER(n), INTEGER(k), REAL(alpha), MATRIX(a), REAL(beta), MATRIX(c)}},
    {"pssyr2k pdsyr2k pcsyr2k pzsyr2k", ROLE_MATRIX,
     {LETTER(uplo), LETTER(trans), INTEGER(n), INTEGER(k), SCALAR(alpha), MATRIX(a), MATRIX(b), SCALAR(beta), MATRIX(c)}},
    {"pcher2k pzher2k", ROLE_MATRIX,
     {LETTER(uplo), LETTER(trans), INTEGER(n), INTEGER(k), SCALAR(alpha), MATRIX(a), MATRIX(b), REAL(beta), MATRIX(c)}},
    {"pstrmm pdtrmm pctrmm pztrmm", ROLE_MATRIX,
     {LETTER(side), LETTER(uplo), LETTER(transa), LETTER(diag), INTEGER(m), INTEGER(n), SCALAR(alpha), MATRIX(a), MATRIX(b)}},
    {"pstrsm pdtrsm pctrsm pztrsm", ROLE_TRIANGULAR_SOLVE,
     {LETTER(side), LETTER(uplo), LETTER(transa), LETTER(diag), INTEGER(m), INTEGER(n), SCALAR(alpha), MATRIX(a), MATRIX(b)}},
    {"pstran pdtran pctranu pztranu pctranc pztranc", ROLE_MATRIX,
     {INTEGER(m), INTEGER(n), SCALAR(alpha), MATRIX(a), SCALAR(beta), MATRIX(c)}},
    {"psgeadd pdgeadd pcgeadd pzgeadd", ROLE_MATRIX,
     {LETTER(trans), INTEGER(m), INTEGER(n), SCALAR(alpha), MATRIX(a), SCALAR(beta), MATRIX(c)}},
    {"pstradd pdtradd pctradd pztradd", ROLE_MATRIX,
     {LETTER(uplo), LETTER(trans), INTEGER(m), INTEGER(n), SCALAR(alpha), MATRIX(a), SCALAR(beta), MATRIX(c)}},
    {"pslaset pdlaset pclaset pzlaset", ROLE_OTHER, {LETTER(uplo), INTEGER(m), INTEGER(n), SCALAR(alpha), SCALAR(beta), MATRIX(a)}},
    {"pslacpy pdlacpy pclacpy pzlacpy", ROLE_OTHER, {LETTER(uplo), INTEGER(m), INTEGER(n), MATRIX(a), MATRIX(b)}},

    /* Factorisations, inverses and solves */
    {"pspotrf pdpotrf pcpotrf pzpotrf", ROLE_CHOLESKY, {LETTER(uplo), INTEGER(n), MATRIX(a), RESULT(info)}, .solver = "cholesky"},
    {"pspotri pdpotri pcpotri pzpotri", ROLE_MATRIX, {LETTER(uplo), INTEGER(n), MATRIX(a), RESULT(info)}},
    {"pspotrs pdpotrs pcpotrs pzpotrs", ROLE_MATRIX, {LETTER(uplo), INTEGER(n), INTEGER(nrhs), MATRIX(a), MATRIX(b), RESULT(info)}},
    {"psposv pdposv pcposv pzposv", ROLE_LINEAR_SOLVE,
     {LETTER(uplo), INTEGER(n), INTEGER(nrhs), MATRIX(a), MATRIX(b), RESULT(info)}, .solver = "cholesky"},
    {"psposvx pdposvx pcposvx pzposvx", ROLE_MATRIX,
     {LETTER(fact), LETTER(uplo), INTEGER(n), INTEGER(nrhs), MATRIX(a), MATRIX(af), UNLOGGED(equed), UNLOGGED(sr), UNLOGGED(sc),
      MATRIX(b), MATRIX(x), UNLOGGED(rcond), UNLOGGED(ferr), UNLOGGED(berr), WORK, IWORK_OR_RWORK, RESULT(info)}},
    {"psgetrf pdgetrf pcgetrf pzgetrf", ROLE_LINEAR_SOLVE, {INTEGER(m), INTEGER(n), MATRIX(a), UNLOGGED(ipiv), RESULT(info)}, .solver = "lu"},
    {"psgetri pdgetri pcgetri pzgetri", ROLE_MATRIX, {INTEGER(n), MATRIX(a), UNLOGGED(ipiv), WORK, IWORK, RESULT(info)}},
    {"psgetrs pdgetrs pcgetrs pzgetrs", ROLE_MATRIX,
     {LETTER(trans), INTEGER(n), INTEGER(nrhs), MATRIX(a), UNLOGGED(ipiv), MATRIX(b), RESULT(info)}},
    {"psgesv pdgesv pcgesv pzgesv", ROLE_LINEAR_SOLVE,
     {INTEGER(n), INTEGER(nrhs), MATRIX(a), UNLOGGED(ipiv), MATRIX(b), RESULT(info)}, .solver = "lu"},
    {"psgesvx pdgesvx pcgesvx pzgesvx", ROLE_MATRIX,
     {LETTER(fact), LETTER(trans), INTEGER(n), INTEGER(nrhs), MATRIX(a), MATRIX(af), UNLOGGED(ipiv), UNLOGGED(equed), UNLOGGED(r),
      UNLOGGED(c), MATRIX(b), MATRIX(x), UNLOGGED(rcond), UNLOGGED(ferr), UNLOGGED(berr), WORK, IWORK_OR_RWORK, RESULT(info)}},
    {"pstrtri pdtrtri pctrtri pztrtri", ROLE_MATRIX, {LETTER(uplo), LETTER(diag), INTEGER(n), MATRIX(a), RESULT(info)}},
    {"pstrtrs pdtrtrs pctrtrs pztrtrs", ROLE_MATRIX,
     {LETTER(uplo), LETTER(trans), LETTER(diag), INTEGER(n), INTEGER(nrhs), MATRIX(a), MATRIX(b), RESULT(info)}},
    {"psgeqrf pdgeqrf pcgeqrf pzgeqrf", ROLE_LINEAR_SOLVE,
     {INTEGER(m), INTEGER(n), MATRIX(a), UNLOGGED(tau), WORK, RESULT(info)}, .solver = "qr"},
    {"psorgqr pdorgqr pcungqr pzungqr", ROLE_MATRIX, {INTEGER(m), INTEGER(n), INTEGER(k), MATRIX(a), UNLOGGED(tau), WORK, RESULT(info)}},
    {"psormqr pdormqr pcunmqr pzunmqr", ROLE_MATRIX,
     {LETTER(side), LETTER(trans), INTEGER(m), INTEGER(n), INTEGER(k), MATRIX(a), UNLOGGED(tau), MATRIX(c), WORK, RESULT(info)}},
    {"psgels pdgels pcgels pzgels", ROLE_LINEAR_SOLVE,
     {LETTER(trans), INTEGER(m), INTEGER(n), INTEGER(nrhs), MATRIX(a), MATRIX(b), WORK, RESULT(info)}, .solver = "qr"},

    /* Eigensolvers, and the SVD */
    {"pssygst pdsygst pchegst pzhegst", ROLE_REDUCTION,
     {INTEGER(ibtype), LETTER(uplo), INTEGER(n), MATRIX(a), MATRIX(b), UNLOGGED(scale), RESULT(info)}},
    {"pssyngst pdsyngst pchengst pzhengst", ROLE_REDUCTION,
     {INTEGER(ibtype), LETTER(uplo), INTEGER(n), MATRIX(a), MATRIX(b), UNLOGGED(scale), WORK, RESULT(info)}},
    {"pssyevd pdsyevd pcheevd pzheevd", ROLE_EIGENSOLVE,
     {LETTER(jobz), LETTER(uplo), INTEGER(n), MATRIX(a), UNLOGGED(w), VECTORS, WORK, RWORK, IWORK, RESULT(info)}, .solver = "evd"},
    {"pssyev pdsyev pcheev pzheev", ROLE_EIGENSOLVE,
     {LETTER(jobz), LETTER(uplo), INTEGER(n), MATRIX(a), UNLOGGED(w), VECTORS, WORK, RWORK, RESULT(info)}, .solver = "ev"},
    {"pssyevr pdsyevr pcheevr pzheevr", ROLE_EIGENSOLVE,
     {LETTER(jobz), LETTER(range), LETTER(uplo), INTEGER(n), MATRIX(a), SUBSET, RESULT(m), RESULT(nz), UNLOGGED(w), VECTORS,
      WORK, RWORK, IWORK, RESULT(info)}, .solver = "evr"},
    {"pssyevx pdsyevx pcheevx pzheevx", ROLE_EIGENSOLVE,
     {LETTER(jobz), LETTER(range), LETTER(uplo), INTEGER(n), MATRIX(a), BISECTION}, .solver = "evx"},
    {"pssygvx pdsygvx pchegvx pzhegvx", ROLE_EIGENSOLVE,
     {INTEGER(ibtype), LETTER(jobz), LETTER(range), LETTER(uplo), INTEGER(n), MATRIX(a), MATRIX(b), BISECTION}, .solver = "gvx"},
    {"pssytrd pdsytrd pchetrd pzhetrd", ROLE_MATRIX,
     {LETTER(uplo), INTEGER(n), MATRIX(a), UNLOGGED(d), UNLOGGED(e), UNLOGGED(tau), WORK, RESULT(info)}},
    {"pssyntrd pdsyntrd pchentrd pzhentrd", ROLE_MATRIX,
     {LETTER(uplo), INTEGER(n), MATRIX(a), UNLOGGED(d), UNLOGGED(e), UNLOGGED(tau), WORK, RWORK, RESULT(info)}},
    {"psormtr pdormtr pcunmtr pzunmtr", ROLE_MATRIX,
     {LETTER(side), LETTER(uplo), LETTER(trans), INTEGER(m), INTEGER(n), MATRIX(a), UNLOGGED(tau), MATRIX(c), WORK, RESULT(info)}},
    {"psstedc pdstedc", ROLE_MATRIX, {LETTER(compz), INTEGER(n), UNLOGGED(d), UNLOGGED(e), MATRIX(q), WORK, IWORK, RESULT(info)}},
    {"psgehrd pdgehrd pcgehrd pzgehrd", ROLE_MATRIX, {INTEGER(n), INTEGER(ilo), INTEGER(ihi), MATRIX(a), UNLOGGED(tau), WORK, RESULT(info)}},
    {"psgesvd pdgesvd pcgesvd pzgesvd", ROLE_MATRIX,
     {LETTER(jobu), LETTER(jobvt), INTEGER(m), INTEGER(n), MATRIX(a), UNLOGGED(s), MATRIX(u, .only = ONLY_WITH_VECTORS),
      MATRIX(vt, .only = ONLY_WITH_VECTORS), WORK, UNLOGGED(rwork, .only = ONLY_COMPLEX), RESULT(info)}},

    /* ELPA */
    {"elpa_setup", ROLE_GRID, {NEW(HANDLE_GRID, handle), SIZES, LETTER(order, SET_UP), INTEGER(nprow, SET_UP), INTEGER(npcol, SET_UP)}},
    {"elpa_deallocate", ROLE_OTHER, {FREED(HANDLE_GRID, handle)}},
    {"elpa_cholesky elpa_invert_trm", ROLE_MATRIX, {GRID(handle), UNLOGGED(a), RESULT(info), SETTINGS}},
    {"elpa_eigenvectors", ROLE_EIGENSOLVE, {GRID(handle), UNLOGGED(a), UNLOGGED(w), UNLOGGED(z), RESULT(info), SETTINGS}, .solver = "elpa"},
    {"elpa_eigenvalues", ROLE_EIGENSOLVE, {GRID(handle), UNLOGGED(a), UNLOGGED(w), RESULT(info), SETTINGS}, .solver = "elpa"},
    {"elpa_generalized", ROLE_EIGENSOLVE,
     {GRID(handle), UNLOGGED(a), UNLOGGED(b), UNLOGGED(w), UNLOGGED(z), INTEGER(is_already_decomposed), RESULT(info), SETTINGS},
     .solver = "elpa"},
    {0}};
// clang-format on
