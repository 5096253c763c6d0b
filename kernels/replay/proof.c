#include "kernels/replay/proof.h"

#include "diag/probe/phase.h"
#include "kernels/checks/rounding.h"
#include "kernels/checks/vector.h"

static ProofRule *const rules[PROOFS] = {
    [PROOF_VECTORS] = prove_vectors,
    [PROOF_PRODUCT] = prove_product,
    [PROOF_HERMITIAN_PRODUCT] = prove_hermitian_product,
    [PROOF_RANK_UPDATE] = prove_rank_update,
    [PROOF_TRIANGULAR_PRODUCT] = prove_triangular_product,
    [PROOF_TRIANGULAR_SOLVE] = prove_triangular_solve,
    [PROOF_ADD] = prove_add,
    [PROOF_SET] = prove_set,
    [PROOF_COPY] = prove_copy,
    [PROOF_CHOLESKY] = prove_cholesky,
    [PROOF_LU] = prove_lu,
    [PROOF_INVERSE] = prove_inverse,
    [PROOF_FACTORED_SOLVE] = prove_factored_solve,
    [PROOF_SOLVE] = prove_solve,
    [PROOF_LEAST_SQUARES] = prove_least_squares,
    [PROOF_KEEPS_LENGTHS] = prove_keeps_lengths,
    [PROOF_ORTHONORMAL] = prove_orthonormal,
    [PROOF_REDUCTION] = prove_reduction,
    [PROOF_EIGENPAIRS] = prove_eigenpairs,
    [PROOF_SINGULAR_VALUES] = prove_singular_values,
};

void proof_before(Prover *prover) {
    ProofRule *rule = rules[recipe_proof(prover->call)];
    prover->slack = 1;
    prover->unproved |= rule == nullptr;
    prover->unproved |= prover->foreign && rule != prove_eigenpairs && !recipe_holds_for_any(prover->call);
    if (rule && !prover->unproved)
        prover->before = rule(prover);
}

static double order_of(const Prover *prover) {
    int64_t order = 0;
    for (int i = 0; i < prover->call->signature->count; i++)
        order += prover->operands[i].need.rows + prover->operands[i].need.cols;
    return (double)order;
}

Vector proof_second_way(Prover *prover) {
    prover->after = true;
    return rules[recipe_proof(prover->call)](prover);
}

static double epsilon_of(const Prover *prover) {
    return strchr("sc", prover->call->signature->precision) ? FLT_EPSILON : DBL_EPSILON;
}

static double scaled_error(const Prover *prover, Vector after, double size) {
    return rounding_scale(vector_distance(after.at, prover->before.at, after.length),
                          epsilon_of(prover) * size);
}

/* A reproducer gives no factors tau, and its matrices hold no integers. */
bool proof_can_be_written(const Call *call) {
    const Proof proof = recipe_proof(call);
    return proof != PROOF_NONE && proof != PROOF_SET && proof != PROOF_EIGENPAIRS &&
           call->signature->precision != 'i' && !streq(recipe_stem(call), "swap") &&
           recipe_need(call, "a").content != CONTENT_REFLECTORS;
}

double proof_tolerance(const Prover *prover) {
    return CHECK_LIMIT * epsilon_of(prover) * prover->slack * sqrt(order_of(prover));
}

/* The matrices are generated, and well conditioned, so the size of what they gave before the call sets the
 * tolerance. */
static double error_of_generated(Prover *prover) {
    const Vector after = proof_second_way(prover);
    const double size = fmax(vector_distance(prover->before.at, nullptr, prover->before.length), 1);
    return scaled_error(prover, after, prover->slack * sqrt(order_of(prover)) * size);
}

/* The bound on the backward error, which for a solve has the answer's norm in it. A wrong entry cannot excuse
 * itself by that, as it widens the bound by a rounding error of its own size. A singular matrix may rightly
 * overflow. */
static double error_of_foreign(Prover *prover) {
    const Proof proof = recipe_proof(prover->call);
    const bool divides = proof == PROOF_TRIANGULAR_SOLVE || proof == PROOF_FACTORED_SOLVE ||
                         proof == PROOF_SOLVE || proof == PROOF_LU;
    const Vector after = proof_second_way(prover);
    prover->unproved |= !isfinite(prover->before.size) || (divides && !isfinite(after.size));
    return prover->unproved
               ? 0
               : scaled_error(prover, after,
                              order_of(prover) * (prover->before.size + (divides ? after.size : 0)));
}

/* The proof of eigenpairs scales its errors itself. */
double proof_after(Prover *prover) {
    if (prover->foreign && recipe_proof(prover->call) != PROOF_EIGENPAIRS)
        return error_of_foreign(prover);
    return error_of_generated(prover);
}

void proof_free(Prover *prover) {
    for (int i = 0; i < prover->vector_count; i++)
        own_free(prover->vectors[i]);
}
