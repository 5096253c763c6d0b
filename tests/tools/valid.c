/* valid SEED COUNT SOLVER...: solves COUNT hard but valid problems with each solver, under miniscf's checks.
 * Where a check accuses a solver, its whole answer is held against serial LAPACK's. Exits 1 if one that is
 * about as good as LAPACK's was accused, or if the eigenvalues that passed are not LAPACK's. */
#include "app/workloads/catalogue.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"
#include "kernels/random.h"
#include "kernels/share.h"

#include <float.h>
#include <math.h>
#include <mpi.h>

void zhegv_(const int *type, const char *jobz, const char *uplo, const int *n, double complex *a,
            const int *lda, double complex *b, const int *ldb, double *w, double complex *work,
            const int *lwork, double *rwork, int *info, size_t, size_t);

enum { MOST = 72 };
typedef struct {
    double complex at[MOST][MOST]; /* column, row */
} Dense;

typedef struct {
    int n;
    bool is_complex, generalized;
    double condition, size;
    Dense h, s;
    char words[160];
} Problem;

static uint64_t dice;

static int roll(int sides) {
    return (int)((dice = random_mix(dice)) % (uint64_t)sides);
}

static double complex random_number(const Problem *p) {
    return random_at(roll(1 << 30), 0) + (p->is_complex ? random_at(roll(1 << 30), 1) * I : 0);
}

/* A product of reflections. */
static void random_unitary(const Problem *p, Dense *q) {
    for (int j = 0; j < p->n; j++)
        for (int i = 0; i < p->n; i++)
            q->at[j][i] = i == j;
    for (int turn = 0; turn < p->n / 4 + 3; turn++) {
        double complex v[MOST];
        double squares = 0;
        for (int i = 0; i < p->n; i++)
            squares += pow(cabs(v[i] = random_number(p)), 2);
        for (int j = 0; j < p->n; j++) {
            double complex along = 0;
            for (int i = 0; i < p->n; i++)
                along += conj(v[i]) * q->at[j][i];
            for (int i = 0; i < p->n; i++)
                q->at[j][i] -= 2 * along / squares * v[i];
        }
    }
}

/* X diag(d) X^H, or X X^H if `d` is NULL. */
static void compose(int n, const Dense *x, const double *d, Dense *a) {
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++) {
            double complex sum = 0;
            for (int k = 0; k < n; k++)
                sum += x->at[k][i] * (d ? d[k] : 1) * conj(x->at[k][j]);
            a->at[j][i] = i == j ? creal(sum) : sum;
            a->at[i][j] = conj(a->at[j][i]);
        }
}

static const char *const spectra[] = {"spread",    "graded",   "shifted", "degenerate",
                                      "clustered", "rank one", "zero"};

static double eigenvalue(int kind, int k, int n) {
    const double t = (double)k / n, group = floor(k / 6.0);
    const double values[] = {
        2 * t - 1, (k % 2 ? 1 : -1) * pow(1e-12, t), 1e6 + t, group, group + 1e-9 * k, k == 0, 0};
    return values[kind];
}

static const char *const overlaps[] = {"none", "geometric", "one small", "one large", "scaled rows"};

/* S = X X^H. H has the spectrum either as a pencil with S, or by itself, which makes the pencil's a graded one.
 */
static void generate(Problem *p) {
    static Dense x, q, product;
    const int n = p->n = 2 + roll(MOST - 1), overlap = roll(5), spectrum = roll(7), in_pencil = roll(2);
    const double size = p->size = pow(10, 4 * (roll(7) - 3));
    p->is_complex = roll(2);
    p->generalized = overlap > 0;
    p->condition = overlap ? pow(100, 1 + roll(6)) : 1;
    snprintf(p->words, sizeof p->words, "n = %d, %s, overlap %s of condition %g, spectrum %s%s, size %g", n,
             p->is_complex ? "complex" : "real", overlaps[overlap], p->condition, spectra[spectrum],
             in_pencil ? " in the pencil" : "", size);
    random_unitary(p, &x);
    random_unitary(p, &q);
    double values[MOST];
    for (int k = 0; k < n; k++) {
        const double depth[] = {0, (double)k / (n - 1), k == 0, k > 0, 0};
        values[k] = size * eigenvalue(spectrum, k, n);
        for (int i = 0; i < n; i++)
            x.at[k][i] *= overlap == 4 ? pow(p->condition, -0.5 * i / n) * (1 + (double)k / n)
                                       : pow(p->condition, -0.5 * depth[overlap]);
    }
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) {
            product.at[j][i] = 0;
            for (int k = 0; k < n; k++)
                product.at[j][i] += x.at[k][i] * q.at[j][k];
        }
    compose(n, in_pencil ? &product : &q, values, &p->h);
    compose(n, &x, nullptr, &p->s);
    for (int j = 0; j < n && !p->generalized; j++)
        for (int i = 0; i < n; i++)
            p->s.at[j][i] = i == j;
}

static Matrix distribute(const Dense *whole, int n, const Layout *layout) {
    Matrix a = matrix_new(layout, n, n);
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            matrix_set(&a, i, j, whole->at[matrix_col(&a, j)][matrix_row(&a, i)]);
    return a;
}

/* The largest entry of Z^H A Z - diag(w), or of Z^H A Z - I if `w` is NULL. */
static double departure(int n, int count, const Dense *z, const Dense *a, const double *w) {
    double worst = 0;
    for (int j = 0; j < count; j++) {
        double complex az[MOST] = {};
        for (int k = 0; k < n; k++)
            for (int i = 0; i < n; i++)
                az[i] += a->at[k][i] * z->at[j][k];
        for (int k = 0; k < count; k++) {
            double complex sum = k != j ? 0 : w ? -w[j] : -1;
            for (int i = 0; i < n; i++)
                sum += conj(z->at[k][i]) * az[i];
            worst = isnan(cabs(sum)) ? HUGE_VAL : fmax(worst, cabs(sum));
        }
    }
    return worst;
}

/* The route's calls again, with no check. Returns the number of pairs. */
static int solve_unchecked(const Diagonaliser *diagonaliser, const Problem *p, Dense *whole, double *values) {
    const Scalar *scalar = diagonaliser->layout.scalar;
    const int count = diagonaliser->solver->all_vectors ? p->n : diagonaliser->wanted;
    const bool reduces = p->generalized && !diagonaliser->solver->generalized;
    Matrix h = distribute(&p->h, p->n, &diagonaliser->layout),
           s = distribute(&p->s, p->n, &diagonaliser->layout),
           z = matrix_new(&diagonaliser->layout, p->n, p->n);
    const Eigenproblem problem = {
        &h, &s, &z, values, diagonaliser->wanted, diagonaliser->uplo, diagonaliser->tuning};
    if (reduces && !matrix_cholesky(&s, diagonaliser->uplo))
        diagonalise_reduce(diagonaliser, problem);
    diagonaliser->solver->solve(&problem);
    if (reduces)
        scalar->trsm("L", diagonaliser->uplo, diagonaliser->uplo[0] == 'L' ? "C" : "N", "N", &p->n, &count, ONE,
                     WHOLE(&s), WHOLE(&z));
    *whole = (Dense){{{0}}};
    for (int64_t j = 0; j < z.cols; j++)
        for (int64_t i = 0; i < z.rows; i++)
            whole->at[matrix_col(&z, j)][matrix_row(&z, i)] = matrix_get(&z, i, j);
    share_sum((double *)whole->at, 2 * MOST * MOST);
    matrix_free(&z);
    matrix_free(&s);
    matrix_free(&h);
    return count;
}

typedef enum { PASSED, REFUSED, RIGHTLY_ACCUSED, FALSELY_ACCUSED, WRONGLY_PASSED, UNPROVEN, OUTCOMES } Outcome;

static Outcome judge(Diagonaliser *diagonaliser, const Problem *p) {
    static Dense reference, factor, vectors;
    double complex work[2 * MOST];
    double known[MOST], values[MOST], rwork[3 * MOST];
    int info;
    reference = p->h;
    factor = p->s;
    zhegv_(&FIRST, "V", "L", &p->n, *reference.at, &(int){MOST}, *factor.at, &(int){MOST}, known, work,
           &(int){2 * MOST}, rwork, &info, 1, 1);
    if (info != 0)
        abort();
    const double largest = fmax(-known[0], known[p->n - 1]), unit = p->n * DBL_EPSILON;

    Matrix h = distribute(&p->h, p->n, &diagonaliser->layout),
           s = distribute(&p->s, p->n, &diagonaliser->layout);
    Eigenpairs pairs = {.values = values};
    const int failed = diagonalise(diagonaliser, &h, p->generalized ? &s : nullptr, &pairs);
    matrix_free(&pairs.vectors);
    matrix_free(&s);
    if (failed && failure_is(LIBRARY_ERROR)) /* by the library's own word */
        return REFUSED;
    const Failure accusation = failure;
    failure_clear();
    const int count = failed ? solve_unchecked(diagonaliser, p, &vectors, values) : diagonaliser->wanted;
    bool agrees = !failure.id[0];
    failure = accusation;
    for (int k = 0; k < count; k++)
        agrees &= fabs(values[k] - known[k]) <= 1000 * unit * p->condition * largest + 1e-290;
    if (!failed)
        return !agrees ? WRONGLY_PASSED : diagonaliser->unproven ? UNPROVEN : PASSED;
    agrees &= departure(p->n, count, &vectors, &p->h, values) <=
              100 * fmax(departure(p->n, p->n, &reference, &p->h, known), unit * largest);
    agrees &= departure(p->n, count, &vectors, &p->s, nullptr) <=
              100 * fmax(departure(p->n, p->n, &reference, &p->s, nullptr), unit);
    return agrees ? FALSELY_ACCUSED : RIGHTLY_ACCUSED;
}

int main(int argc, char **argv) {
    static const char *const names[] = {"passed",          "refused_by_library", "rightly_accused",
                                        "falsely_accused", "wrongly_passed",     "unproven"};
    static Problem problem;
    int ranks, counts[OUTCOMES] = {};
    if (argc < 4)
        return 2;
    stack_default_to_one_thread();
    MUST(MPI_Init(nullptr, nullptr));
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    const Grid grid = grid_create(grid_default_rows(ranks), ranks / grid_default_rows(ranks));
    dice = strtoull(argv[1], nullptr, 10);
    for (long left = strtol(argv[2], nullptr, 10); left > 0; left--) {
        generate(&problem);
        for (int i = 3; i < argc; i++) {
            Diagonaliser diagonaliser = {
                .solver = catalogue_solver(argv[i]),
                .layout = {grid, 2 + roll(12), problem.is_complex ? &scalar_complex : &scalar_real},
                .tuning = {.abstol = 4.5e-308, .orfac = 1e-6}};
            diagonaliser.uplo = roll(2) ? "L" : "U";
            diagonaliser.wanted = roll(2) ? problem.n : 1 + roll(problem.n);
            diagonaliser.plain_reduction = roll(2);
            /* ELPA does lose digits on a tiny matrix, so there is no line between right and wrong to test. */
            if ((diagonaliser.solver->generalized && !problem.generalized) ||
                (diagonaliser.solver->unscaled && problem.size < 1e-4) ||
                (diagonaliser.solver->needs_every_rank && problem.n < diagonaliser.layout.block * grid.cols))
                continue;
            const Outcome outcome = judge(&diagonaliser, &problem);
            counts[outcome]++;
            if (outcome != PASSED && grid.rank == 0)
                fprintf(stderr, "%s: %s, %d vectors; %s. %s\n", names[outcome], argv[i], diagonaliser.wanted,
                        problem.words, failure.message);
            failure_clear();
            diagonalise_end(&diagonaliser);
        }
    }
    for (int i = 0; grid.rank == 0 && i < OUTCOMES; i++)
        printf("%s\"%s\": %d%s", i ? ", " : "{", names[i], counts[i], i == OUTCOMES - 1 ? "}\n" : "");
    MUST(MPI_Finalize());
    return counts[FALSELY_ACCUSED] + counts[WRONGLY_PASSED] > 0;
}
