#include "diag/calls/solve.h"

#include "diag/base/index.h"

#include <ctype.h>

enum { MOST_GRIDS = 1024 };

/* What has happened since the last eigensolve. */
typedef struct {
    int64_t factors, grids;
    int64_t reduced_order, moved_order, moved_block, moved_ranks;
    int64_t reduce_lwork, reduce_asked; /* 0 for p?sygst */
    char triangle;                      /* of the reduction */
} Prelude;

typedef struct {
    Index kinds;
    Solve *solves;
    size_t room;
    int64_t eigensolves;
    Prelude prelude;
    int64_t last_eigensolve, last_factor; /* their places among the solves, from 1 */
    double last_factor_seconds;
    int64_t grid_rows[MOST_GRIDS], grid_cols[MOST_GRIDS];
} Search;

/* False unless the call works on one square matrix, of which this rank holds a part. */
static bool read_kind(const Search *search, const Call *call, SolveKind *kind) {
    const Value matrix = call_value(call, "a");
    const int64_t grid = matrix.items ? matrix.items[MATRIX_GRID] : call_integer(call, "handle", 0);
    memset(kind, 0, sizeof *kind); /* it is compared by its bytes */
    snprintf(kind->routine, sizeof kind->routine, "%s", call->name);
    kind->solver = call->signature->routine->solver;
    kind->is_eigensolve = call->signature->role == ROLE_EIGENSOLVE;
    if (grid <= 0 || grid >= MOST_GRIDS)
        return false;
    kind->rows = search->grid_rows[grid];
    kind->cols = search->grid_cols[grid];
    if (!matrix.items) { /* ELPA's */
        kind->precision = (char)tolower((unsigned char)call_integer(call, "precision", 0));
        kind->triangle = 'U';
        kind->n = call_integer(call, "na", 0);
        kind->block = call_integer(call, "nblk", 0);
        kind->stages = call_integer(call, "solver", 0);
        kind->takes_subset = call_integer(call, "nev", 0) < kind->n;
        kind->values_only = signature_find(call->signature, "z") < 0;
    } else {
        kind->precision = call->signature->precision;
        kind->triangle = call_integer(call, "uplo", 'L') == 'U' ? 'U' : 'L';
        kind->n = call_integer(call, "n", 0);
        kind->block = matrix.items[MATRIX_MB];
        kind->takes_subset = call_integer(call, "range", 'A') != 'A' &&
                             (call_integer(call, "il", 1) > 1 || call_integer(call, "iu", 0) < kind->n);
        kind->values_only = call_integer(call, "jobz", 'V') != 'V';
    }
    const bool square = kind->is_eigensolve || call_integer(call, "m", kind->n) == kind->n;
    return square && kind->n > 0 && kind->n <= INT32_MAX && kind->rows > 0 && kind->rows <= INT32_MAX &&
           kind->cols > 0 && kind->cols <= INT32_MAX;
}

static bool is_shifted(const Call *call) {
    for (int i = 0; i < call->signature->count; i++) {
        const int64_t *matrix = call->values[i].items;
        if (call->signature->arguments[i].kind == ARG_MATRIX && matrix &&
            strchr("abz", call->signature->arguments[i].name[0]) &&
            (matrix[MATRIX_I] != 1 || matrix[MATRIX_J] != 1 || matrix[MATRIX_RSRC] != 0 ||
             matrix[MATRIX_CSRC] != 0))
            return true;
    }
    return false;
}

static int64_t vectors_found(const Call *call, int64_t n) {
    if (call->signature->is_elpa)
        return call_integer(call, "nev", 0);
    if (call_integer(call, "info", 1) == 0 && call_integer(call, "nz", 0) > 0 &&
        call_integer(call, "jobz", 0) == 'V')
        return call_integer(call, "nz", 0);
    if (call_integer(call, "range", 'A') != 'I')
        return n;
    return (int32_t)call_integer(call, "iu", 0) - (int64_t)(int32_t)call_integer(call, "il", 1) + 1;
}

static void describe_workspace(const Call *call, const Prelude *prelude, bool reduced, Solve *solve) {
    static const char *const sizes[] = {"lwork", "lrwork", "liwork"};
    for (int i = 0; i < 3; i++) {
        const Value size = call_value(call, sizes[i]);
        solve->workspace[i] =
            !size.items || size.items[0] == size.items[1] || size.items[0] < 0 ? 0 : size.items[0];
    }
    const Value lwork = call_value(call, "lwork");
    solve->lwork = lwork.items ? lwork.items[0] : 0;
    solve->share_work = reduced && solve->lwork > 0 && solve->lwork == prelude->reduce_lwork;
    if (solve->share_work && lwork.items && solve->lwork == prelude->reduce_asked &&
        solve->lwork > lwork.items[1])
        solve->workspace[0] = 0;
}

static void describe_eigensolve(const Search *search, const Call *call, Solve *solve) {
    const Prelude *prelude = &search->prelude;
    const SolveKind *kind = &solve->kind;
    const bool reduced = prelude->reduced_order == kind->n,
               takes_overlap = signature_find(call->signature, "b") >= 0;
    const int64_t range = call_integer(call, "range", 'A');
    solve->triangle = (char)(reduced && kind->stages ? prelude->triangle : kind->triangle);
    solve->vectors = vectors_found(call, kind->n);
    solve->not_lowest = range == 'V' || (range == 'I' && call_integer(call, "il", 1) > 1);
    describe_workspace(call, prelude, reduced, solve);
    solve->bisects = signature_find(call->signature, "abstol") >= 0;
    solve->abstol = call_real(call, "abstol");
    solve->orfac = call_real(call, "orfac");
    solve->generalized = reduced || takes_overlap;
    solve->reduces_itself = takes_overlap && kind->stages;
    solve->plain_reduction = reduced && prelude->reduce_lwork == 0;
    solve->keep_factor = reduced && prelude->factors == 0 && search->eigensolves > 0;
    solve->regrid = prelude->grids > 0 && search->eigensolves > 0;
    const bool moved = prelude->moved_order == kind->n && prelude->moved_ranks == kind->rows * kind->cols &&
                       (kind->rows > 1 || prelude->moved_block != kind->block);
    solve->column_block = moved ? prelude->moved_block : 0;
}

/* The factor was of an overlap, and no solve of its own. */
static void absorb_factor(Search *search, int64_t n) {
    Solve *factor = search->last_factor ? &search->solves[search->last_factor - 1] : nullptr;
    if (factor && factor->kind.n == n) {
        factor->count--;
        factor->seconds -= search->last_factor_seconds;
    }
    search->last_factor = 0;
}

static void note_grid(Search *search, const Call *call) {
    const int64_t number = call_integer(call, call->signature->is_elpa ? "handle" : "context", 0);
    search->prelude.grids += !call->signature->is_elpa;
    if (number > 0 && number < MOST_GRIDS) {
        search->grid_rows[number] = call_integer(call, "nprow", 0);
        search->grid_cols[number] = call_integer(call, "npcol", 0);
    }
}

static void note_back_transform(Search *search, const Call *call) {
    Solve *solve = search->last_eigensolve ? &search->solves[search->last_eigensolve - 1] : nullptr;
    if (solve && solve->generalized && call_integer(call, "side", 'L') == 'L' &&
        call_integer(call, "m", 0) == solve->kind.n) {
        solve->back_columns = call_integer(call, "n", 0);
        solve->backs++;
    }
}

static void note_prelude(Search *search, const Call *call, const SolveKind *kind) {
    const Role role = call->signature->role;
    Prelude *prelude = &search->prelude;
    if (role == ROLE_MOVE && kind->rows == 1) {
        prelude->moved_order = kind->n;
        prelude->moved_block = kind->block;
        prelude->moved_ranks = kind->cols;
    } else if (role == ROLE_CHOLESKY) {
        prelude->factors++;
    } else if (role == ROLE_REDUCTION) {
        const Value lwork = call_value(call, "lwork");
        prelude->reduced_order = kind->n;
        prelude->reduce_lwork = lwork.items ? lwork.items[0] : 0;
        prelude->reduce_asked = lwork.items ? lwork.items[1] : 0;
        prelude->triangle = kind->triangle;
    }
    if (role == ROLE_REDUCTION || role == ROLE_EIGENSOLVE)
        absorb_factor(search, kind->n);
}

/* Returns the solve that the call is, or NULL. */
static const Solve *note_call(Search *search, const Call *call, double seconds) {
    const Role role = call->signature->role;
    SolveKind kind;
    if (role < ROLE_GRID || role == ROLE_MATRIX || !call->has_arguments || call_is_query(call))
        return nullptr;
    if (role == ROLE_GRID)
        note_grid(search, call);
    if (role == ROLE_TRIANGULAR_SOLVE)
        note_back_transform(search, call);
    if (role != ROLE_MOVE)
        search->last_eigensolve = 0;
    if (!read_kind(search, call, &kind))
        return nullptr;
    note_prelude(search, call, &kind);
    if (!kind.solver)
        return nullptr;
    const uint32_t place = index_add(&search->kinds, &kind, sizeof kind);
    RESERVE(search->solves, search->room, (size_t)place + 1);
    Solve *solve = &search->solves[place];
    solve->kind = kind;
    solve->count++;
    solve->seconds += seconds;
    solve->shifted = is_shifted(call);
    if (kind.is_eigensolve) {
        describe_eigensolve(search, call, solve);
        search->eigensolves++;
        search->last_eigensolve = place + 1;
        search->prelude = (Prelude){};
    } else {
        search->last_factor = role == ROLE_CHOLESKY ? place + 1 : 0;
        search->last_factor_seconds = seconds;
    }
    return solve;
}

static bool has_solver(const Rank *rank) {
    Signature signature;
    for (int64_t i = 0; i < rank->head->routine_count; i++) {
        if (starts_with(rank->routines[i].name, "MPI_"))
            continue;
        signature_of(rank->routines[i].name, &signature);
        if (signature.routine && signature.routine->solver)
            return true;
    }
    return false;
}

bool solve_find(const Rank *rank, int64_t wanted, Solve *found) {
    if (!has_solver(rank))
        return false;
    Search *search = text_calloc(1, sizeof *search);
    CallReader *reader = call_reader_open(rank);
    const Solve *best = nullptr;
    const Call *call;
    while (!best && (call = call_reader_next(reader))) {
        const Solve *solve =
            note_call(search, call, call->signature->role >= ROLE_CHOLESKY ? call_reader_seconds(reader) : 0);
        best = wanted && search->eigensolves == wanted ? solve : nullptr;
    }
    if (!best && (call = call_reader_open_call(reader, OPEN_ROUTINE)))
        best = note_call(search, call, 0);
    if (wanted && search->eigensolves != wanted)
        best = nullptr;
    const bool chosen = best != nullptr || wanted;
    for (size_t i = 0; !chosen && i < search->kinds.count; i++)
        if (search->solves[i].count > 0 && (!best || search->solves[i].seconds > best->seconds))
            best = &search->solves[i];
    if (best)
        *found = *best;
    const bool has_one = best != nullptr;
    call_reader_close(reader);
    index_free(&search->kinds);
    free(search->solves);
    free(search);
    return has_one;
}
