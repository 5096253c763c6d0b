/* The check of a replayed library call. It multiplies the matrices with random vectors, in plain loops and in
 * O(n^2): once before the call and once after, in two ways that must give the same vector. */
#ifndef MINISCF_PROOF_H
#define MINISCF_PROOF_H

#include "kernels/replay/operand.h"

/* Every rank of the grid holds it whole. */
typedef struct {
    double complex *at;
    int64_t length;
    double size;         /* of the terms that made it, had none cancelled */
    const char *formula; /* in place of the entries, where the proof is being written down */
} Vector;

enum { MOST_VECTORS = 48 };

typedef struct Prover Prover;

/* The steps of a proof, for someone who writes it down as formulas and does not work it out. */
typedef struct {
    Vector (*random)(Prover *prover, int64_t length);
    Vector (*sum)(Prover *prover, double complex a, Vector x, double complex b, Vector y);
    Vector (*times)(Prover *prover, const char *matrix, Form form, Vector x);
    Vector (*unpivoted)(Prover *prover, Vector y);
    Vector (*by_singular_values)(Prover *prover, Vector x);
} Notation;

struct Prover {
    const Call *call;
    const Operand *operands; /* at the places of the call's arguments */
    void *const *words;      /* likewise, for the arguments that are no matrices */
    int context;             /* of a grid that holds all the matrices */
    bool foreign;            /* miniscf did not make the matrices */
    bool whole_b;            /* a generalized eigensolver has left B, and not its factor */
    bool after;
    bool unproved;  /* set where these arguments have no proof */
    double slack;   /* by which the tolerance is widened */
    Vector kept[2]; /* from before the call */
    Vector before;
    void *vectors[MOST_VECTORS];
    int vector_count;
    const Notation *notation; /* or NULL */
};

/* Collective on the grid. The second returns a scaled error (kernels/checks/rounding.h). Either sets `unproved`
 * where the matrices give nothing to go by. */
void proof_before(Prover *prover);
double proof_after(Prover *prover);

/* For a notation: whether it has the steps of the call's proof; the vector that must equal `before`; and by how
 * much the two may differ, as a share of the largest entry or of 1. */
bool proof_can_be_written(const Call *call);
Vector proof_second_way(Prover *prover);
double proof_tolerance(const Prover *prover);

void proof_free(Prover *prover);

/* What the proofs are written with. Vectors last until proof_free. */
Vector vector_zeros(Prover *prover, int64_t length);
Vector vector_random(Prover *prover, int64_t length);
Vector vector_sum(Prover *prover, double complex a, Vector x, double complex b, Vector y);
Vector vector_joined(Prover *prover, Vector x, Vector y);
void vector_share(const Prover *prover, Vector x); /* sums it over the grid */
Vector vector_times(Prover *prover, const char *matrix, Form form, Vector x);
const Operand *prover_operand(const Prover *prover, const char *matrix);
void *prover_word(const Prover *prover, const char *argument);

static inline char prover_letter(const Prover *prover, const char *argument, char otherwise) {
    return (char)call_integer(prover->call, argument, otherwise);
}

static inline bool prover_is(const Prover *prover, const char *stems) {
    return in_word_list(stems, recipe_stem(prover->call));
}

typedef Vector ProofRule(Prover *prover);
ProofRule prove_vectors, prove_product, prove_hermitian_product, prove_rank_update, prove_triangular_product,
    prove_triangular_solve, prove_add, prove_set, prove_copy;
ProofRule prove_cholesky, prove_lu, prove_inverse, prove_factored_solve, prove_solve, prove_least_squares,
    prove_keeps_lengths, prove_orthonormal, prove_reduction, prove_eigenpairs, prove_singular_values;

#endif
