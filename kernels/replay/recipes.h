/* What each routine of PBLAS and ScaLAPACK needs of its matrices, and how its answer is proved. Needs no MPI.
 */
#ifndef MINISCF_RECIPES_H
#define MINISCF_RECIPES_H

#include "diag/calls/call.h"

typedef enum {
    CONTENT_RANDOM,
    CONTENT_DOMINANT, /* Hermitian where it is square, with a large diagonal: definite, and each triangle a good
                         factor */
    CONTENT_SPECTRUM, /* Hermitian, with known eigenvalues */
    CONTENT_REFLECTORS /* all entries of one size */
} Content;

typedef enum {
    PROOF_NONE,
    PROOF_VECTORS,
    PROOF_PRODUCT,
    PROOF_HERMITIAN_PRODUCT,
    PROOF_RANK_UPDATE,
    PROOF_TRIANGULAR_PRODUCT,
    PROOF_TRIANGULAR_SOLVE,
    PROOF_ADD,
    PROOF_SET,
    PROOF_COPY,
    PROOF_CHOLESKY,
    PROOF_LU,
    PROOF_INVERSE,
    PROOF_FACTORED_SOLVE,
    PROOF_SOLVE,
    PROOF_LEAST_SQUARES,
    PROOF_KEEPS_LENGTHS,
    PROOF_ORTHONORMAL,
    PROOF_REDUCTION,
    PROOF_EIGENPAIRS,
    PROOF_SINGULAR_VALUES,
    PROOFS
} Proof;

/* The part of a matrix that a call works on, as it is stored. */
typedef struct {
    int64_t rows, cols;
    Content content;
} MatrixNeed;

MatrixNeed recipe_need(const Call *call, const char *matrix);
Proof recipe_proof(const Call *call);

/* Whether the routine promises a small backward error for any matrix; and whether it reads this one. */
bool recipe_holds_for_any(const Call *call);
bool recipe_reads(const Call *call, const char *matrix);

/* The text of ScaLAPACK's call that has the matrices and the answer of this call of ELPA's, which the caller
 * frees; NULL if it has no matrices. */
char *recipe_elpa_twin(const Call *call, const char *grid);

/* The routine's name without its p and precision: "gemm". */
static inline const char *recipe_stem(const Call *call) {
    return call->name + 2;
}

/* The letters that an argument may be, or "" for any. */
const char *recipe_letters(const Call *call, const char *argument);

#endif
