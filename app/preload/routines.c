/* The routines that become phases. Every argument of theirs is a pointer or an integer, so one wrapper shape
 * serves all: it passes on a fixed number of machine words, and the routine ignores those beyond its own. */
#include "app/preload/routine.h"
#include "diag/probe/account.h"

typedef void *Word;

#define WATCH(function, ...)                                                                                   \
    INTERPOSER intptr_t function(                                                                              \
        Word w0, Word w1, Word w2, Word w3, Word w4, Word w5, Word w6, Word w7, Word w8, Word w9, Word w10,    \
        Word w11, Word w12, Word w13, Word w14, Word w15, Word w16, Word w17, Word w18, Word w19, Word w20,    \
        Word w21, Word w22, Word w23, Word w24, Word w25, Word w26, Word w27, Word w28, Word w29, Word w30,    \
        Word w31, Word w32, Word w33, Word w34, Word w35, Word w36, Word w37) {                                \
        static Routine routine = {#function, __VA_ARGS__};                                                     \
        const Word words[ROUTINE_WORDS] = {w0,  w1,  w2,  w3,  w4,  w5,  w6,  w7,  w8,  w9,  w10, w11, w12,    \
                                           w13, w14, w15, w16, w17, w18, w19, w20, w21, w22, w23, w24, w25,    \
                                           w26, w27, w28, w29, w30, w31, w32, w33, w34, w35, w36, w37};        \
        return routine_call(&routine, words);                                                                  \
    }

/* A routine's twins, which take the same arguments. */
#define WATCH2(first, second, ...) WATCH(first, __VA_ARGS__) WATCH(second, __VA_ARGS__)
#define WATCH4(first, second, third, fourth, ...)                                                              \
    WATCH2(first, second, __VA_ARGS__) WATCH2(third, fourth, __VA_ARGS__)

// clang-format off
WATCH2(blacs_gridinit_, Cblacs_gridinit, ROUTINE_GRID, "", .name = "blacs_gridinit")
WATCH2(blacs_gridmap_, Cblacs_gridmap, ROUTINE_GRID, "", .name = "blacs_gridmap")
WATCH2(blacs_gridexit_, Cblacs_gridexit, ROUTINE_PLAIN, "", .name = "blacs_gridexit")

WATCH2(pssyevd_, pdsyevd_, ROUTINE_EIGEN, "junAwZ.k.ie", "evd")
WATCH2(pcheevd_, pzheevd_, ROUTINE_EIGEN, "junAwZ.k.q.ie", "evd")
WATCH2(pssyev_, pdsyev_, ROUTINE_EIGEN, "junAwZ.ke", "ev")
WATCH2(pcheev_, pzheev_, ROUTINE_EIGEN, "junAwZ.k.qe", "ev")
WATCH2(pssyevr_, pdsyevr_, ROUTINE_EIGEN, "jrunAgplh.fwZ.k.ie", "evr")
WATCH2(pcheevr_, pzheevr_, ROUTINE_EIGEN, "jrunAgplh.fwZ.k.q.ie", "evr")
WATCH2(pssyevx_, pdsyevx_, ROUTINE_EIGEN, "jrunAgplht.fwoZ.k.i...e", "evx")
WATCH2(pcheevx_, pzheevx_, ROUTINE_EIGEN, "jrunAgplht.fwoZ.k.q.i...e", "evx")
WATCH2(pssygvx_, pdsygvx_, ROUTINE_EIGEN, "yjrunABgplht.fwoZ.k.i...e", "gvx")
WATCH2(pchegvx_, pzhegvx_, ROUTINE_EIGEN, "yjrunABgplht.fwoZ.k.q.i...e", "gvx")

WATCH4(psgemr2d_, pdgemr2d_, pcgemr2d_, pzgemr2d_, ROUTINE_MOVE, "mnA")
WATCH(Cpdgemr2d, ROUTINE_PLAIN, "", .name = "pdgemr2d")
WATCH(Cpzgemr2d, ROUTINE_PLAIN, "", .name = "pzgemr2d")
WATCH4(pspotrf_, pdpotrf_, pcpotrf_, pzpotrf_, ROUTINE_FACTOR, "unA", "cholesky")
WATCH4(pssyngst_, pdsyngst_, pchengst_, pzhengst_, ROUTINE_REDUCE, "yunAB..k")
WATCH4(pssygst_, pdsygst_, pchegst_, pzhegst_, ROUTINE_REDUCE, "yunAB")
WATCH4(pstrsm_, pdtrsm_, pctrsm_, pztrsm_, ROUTINE_BACK, "s...mn")

WATCH4(psgetrf_, pdgetrf_, pcgetrf_, pzgetrf_, ROUTINE_LINEAR, "mnA", "lu")
WATCH4(psgesv_, pdgesv_, pcgesv_, pzgesv_, ROUTINE_LINEAR, "n.A", "lu")
WATCH4(psposv_, pdposv_, pcposv_, pzposv_, ROUTINE_LINEAR, "un.A", "cholesky")
WATCH4(psgeqrf_, pdgeqrf_, pcgeqrf_, pzgeqrf_, ROUTINE_LINEAR, "mnA..k", "qr")
WATCH4(psgels_, pdgels_, pcgels_, pzgels_, ROUTINE_LINEAR, ".mn.A.....k", "qr")

WATCH4(psgetrs_, pdgetrs_, pcgetrs_, pzgetrs_, ROUTINE_PLAIN, "")
WATCH4(pspotrs_, pdpotrs_, pcpotrs_, pzpotrs_, ROUTINE_PLAIN, "")
WATCH4(pspotri_, pdpotri_, pcpotri_, pzpotri_, ROUTINE_PLAIN, "")
WATCH4(pstrtri_, pdtrtri_, pctrtri_, pztrtri_, ROUTINE_PLAIN, "")
WATCH4(pstrtrs_, pdtrtrs_, pctrtrs_, pztrtrs_, ROUTINE_PLAIN, "")
WATCH4(psgemm_, pdgemm_, pcgemm_, pzgemm_, ROUTINE_PLAIN, "")
WATCH4(pssymm_, pdsymm_, pcsymm_, pzsymm_, ROUTINE_PLAIN, "")
WATCH4(pssyrk_, pdsyrk_, pcherk_, pzherk_, ROUTINE_PLAIN, "")
WATCH4(pssyr2k_, pdsyr2k_, pcher2k_, pzher2k_, ROUTINE_PLAIN, "")
WATCH4(pstrmm_, pdtrmm_, pctrmm_, pztrmm_, ROUTINE_PLAIN, "")
WATCH4(pstran_, pdtran_, pctranc_, pztranc_, ROUTINE_PLAIN, "")
WATCH4(psgeadd_, pdgeadd_, pcgeadd_, pzgeadd_, ROUTINE_PLAIN, "")
WATCH4(psgemv_, pdgemv_, pcgemv_, pzgemv_, ROUTINE_PLAIN, "")
WATCH4(pstrmr2d_, pdtrmr2d_, pctrmr2d_, pztrmr2d_, ROUTINE_PLAIN, "")
WATCH4(pslaset_, pdlaset_, pclaset_, pzlaset_, ROUTINE_PLAIN, "")
WATCH4(pslacpy_, pdlacpy_, pclacpy_, pzlacpy_, ROUTINE_PLAIN, "")
WATCH4(pchemm_, pzhemm_, pctranu_, pztranu_, ROUTINE_PLAIN, "")
WATCH4(psgetri_, pdgetri_, pcgetri_, pzgetri_, ROUTINE_PLAIN, ".......k")
WATCH4(psgesvd_, pdgesvd_, pcgesvd_, pzgesvd_, ROUTINE_PLAIN, "..................k")
WATCH4(psormqr_, pdormqr_, pcunmqr_, pzunmqr_, ROUTINE_PLAIN, "...............k")
WATCH4(psorgqr_, pdorgqr_, pcungqr_, pzungqr_, ROUTINE_PLAIN, ".........k")
WATCH4(pssytrd_, pdsytrd_, pchetrd_, pzhetrd_, ROUTINE_PLAIN, "..........k")
WATCH4(pssyntrd_, pdsyntrd_, pchentrd_, pzhentrd_, ROUTINE_PLAIN, "..........k")
WATCH4(psormtr_, pdormtr_, pcunmtr_, pzunmtr_, ROUTINE_PLAIN, "...............k")
WATCH4(psgehrd_, pdgehrd_, pcgehrd_, pzgehrd_, ROUTINE_PLAIN, ".........k")
WATCH2(psstedc_, pdstedc_, ROUTINE_PLAIN, ".........k")

/* ELPA under its names of 2022 and later: those of C, and those behind gfortran's type-bound procedures. */
#define STANDARD(roles, type) ROUTINE_EIGEN, roles, "elpa", "elpa_eigenvectors", type
#define GENERALIZED(roles, type) ROUTINE_EIGEN, roles, "elpa", "elpa_generalized", type
WATCH(elpa_eigenvectors_a_h_a_d, STANDARD("cawze", 'd'))
WATCH(elpa_eigenvalues_a_h_a_d, STANDARD("cawe", 'd'))
WATCH2(elpa_generalized_eigenvectors_d,
       elpa_generalized_eigenvectors_a_h_a_d, GENERALIZED("cabwzde", 'd'))
WATCH(elpa_eigenvectors_a_h_a_dc, STANDARD("cawze", 'z'))
WATCH(elpa_eigenvalues_a_h_a_dc, STANDARD("cawe", 'z'))
WATCH2(elpa_generalized_eigenvectors_dc,
       elpa_generalized_eigenvectors_a_h_a_dc, GENERALIZED("cabwzde", 'z'))
WATCH(__elpa_impl_MOD_elpa_eigenvectors_a_h_a_d, STANDARD("xawze", 'd'))
WATCH(__elpa_impl_MOD_elpa_eigenvalues_a_h_a_d, STANDARD("xawe", 'd'))
WATCH2(__elpa_impl_MOD_elpa_generalized_eigenvectors_d,
       __elpa_impl_MOD_elpa_generalized_eigenvectors_a_h_a_d, GENERALIZED("xabwzde", 'd'))
WATCH(__elpa_impl_MOD_elpa_eigenvectors_a_h_a_dc, STANDARD("xawze", 'z'))
WATCH(__elpa_impl_MOD_elpa_eigenvalues_a_h_a_dc, STANDARD("xawe", 'z'))
WATCH2(__elpa_impl_MOD_elpa_generalized_eigenvectors_dc,
       __elpa_impl_MOD_elpa_generalized_eigenvectors_a_h_a_dc, GENERALIZED("xabwzde", 'z'))
WATCH2(elpa_setup, __elpa_impl_MOD_elpa_setup, ROUTINE_PLAIN, "", .name = "elpa_setup")
WATCH4(elpa_cholesky_a_h_a_d, elpa_cholesky_a_h_a_dc,
       __elpa_impl_MOD_elpa_cholesky_a_h_a_d, __elpa_impl_MOD_elpa_cholesky_a_h_a_dc,
       ROUTINE_PLAIN, "", .name = "elpa_cholesky")
WATCH4(elpa_hermitian_multiply_a_h_a_d, elpa_hermitian_multiply_a_h_a_dc,
       __elpa_impl_MOD_elpa_hermitian_multiply_a_h_a_d, __elpa_impl_MOD_elpa_hermitian_multiply_a_h_a_dc,
       ROUTINE_PLAIN, "", .name = "elpa_multiply")
WATCH4(elpa_invert_trm_a_h_a_d, elpa_invert_trm_a_h_a_dc,
       __elpa_impl_MOD_elpa_invert_trm_a_h_a_d, __elpa_impl_MOD_elpa_invert_trm_a_h_a_dc,
       ROUTINE_PLAIN, "", .name = "elpa_invert_trm")
// clang-format on
