#include "app/preload/solves.h"

#include "app/preload/session.h"
#include "app/preload/steps.h"

enum { MOST_KINDS = 64 };

Route route;
static Solve kinds[MOST_KINDS];
static Solve *running, *last_eigensolve, *last_factor;
static bool untried;
static double last_factor_seconds;
static int64_t linear_solves;

/* In a full table the kind that has taken the least time makes room. */
static Solve *kind_of(const Call *call) {
    const Layout *layout = &call->a.layout;
    const int variant = (call->triangle == 'U') + 2 * (call->wanted < call->a.n) + 4 * (call->z.n > 0);
    Solve *lightest = kinds;
    for (Solve *kind = kinds; kind < kinds + MOST_KINDS; kind++) {
        if (kind->routine == call->routine && kind->n == call->a.n && kind->block == layout->block &&
            kind->rows == layout->grid.rows && kind->cols == layout->grid.cols &&
            kind->stages == call->stages && kind->variant == variant)
            return kind;
        if (lightest->routine && (!kind->routine || kind->seconds < lightest->seconds))
            lightest = kind;
    }
    last_factor = last_factor == lightest ? NULL : last_factor;
    *lightest = (Solve){call->routine,     call->a.n,    layout->block, layout->grid.rows,
                        layout->grid.cols, call->stages, variant};
    untried = true;
    return lightest;
}

/* The factor was of an overlap, and no solve of its own. */
static void absorb_factor(int n) {
    if (last_factor && last_factor->n == n) {
        last_factor->count--;
        last_factor->seconds -= last_factor_seconds;
        linear_solves--;
    }
    last_factor = NULL;
}

static void describe_eigensolve(const Call *call, Solve *solve) {
    const bool reduced = route.reduced_order == solve->n;
    solve->triangle = (char)(reduced && call->stages ? route.triangle : call->triangle);
    solve->vectors = call->wanted;
    solve->values_only = call->z.n == 0;
    solve->not_lowest = call_letter(call, 'r', 'A') == 'V' ||
                        (call_letter(call, 'r', 'A') == 'I' && call_integer(call, 'l', 1) > 1);
    for (int i = 0; i < 3; i++) {
        const int given = call_integer(call, "kqi"[i], 0);
        solve->workspace[i] = given == call->routine->asked[i] || given < 0 ? 0 : given;
    }
    solve->lwork = call_integer(call, 'k', 0);
    solve->share_work = reduced && solve->lwork > 0 && solve->lwork == route.reduce_lwork;
    if (solve->share_work && solve->lwork == route.reduce_asked && solve->lwork > call->routine->asked[0])
        solve->workspace[0] = 0;
    solve->abstol = call_real(call, 't', 0);
    solve->orfac = call_real(call, 'o', 0);
    solve->generalized = reduced || call->b.n > 0;
    solve->plain_reduction = reduced && route.reduce_lwork == 0;
    solve->keep_factor = reduced && route.factors == 0 && route.eigensolves > 0;
    solve->regrid = route.grids > 0 && route.eigensolves > 0;
    const bool moved = route.moved_order == solve->n && route.moved_ranks == solve->rows * solve->cols &&
                       (solve->rows > 1 || route.moved_block != solve->block);
    solve->column_block = moved ? route.moved_block : 0;
}

static void note_step_of_route(const Call *call) {
    const RoutineKind kind = call->routine->kind;
    const Layout *layout = &call->a.layout;
    route.grids += kind == ROUTINE_GRID;
    if (kind == ROUTINE_BACK && last_eigensolve && last_eigensolve->generalized &&
        call_letter(call, 's', 'L') == 'L' && call_integer(call, 'm', 0) == last_eigensolve->n) {
        last_eigensolve->back_columns = call_integer(call, 'n', 0);
        last_eigensolve->backs++;
    }
    last_eigensolve = kind == ROUTINE_MOVE ? last_eigensolve : NULL;
    if (!call->square)
        return;
    if (kind == ROUTINE_MOVE && layout->grid.rows == 1) {
        route.moved_order = call->a.n;
        route.moved_block = layout->block;
        route.moved_ranks = layout->grid.cols;
    } else if (kind == ROUTINE_FACTOR) {
        route.factors++;
        route.all_factors++;
        route.factor_order = call->a.n;
    } else if (kind == ROUTINE_REDUCE) {
        route.reduced_order = call->a.n;
        route.reduce_lwork = call_integer(call, 'k', 0);
        route.reduce_asked = call->routine->asked[0];
        route.triangle = call->triangle;
    }
    if (kind == ROUTINE_REDUCE || kind == ROUTINE_EIGEN)
        absorb_factor(call->a.n);
}

const Solve *solves_before(const Call *call) {
    note_step_of_route(call);
    if (!call->square || !call->routine->solver)
        return NULL;
    running = kind_of(call);
    if (call->routine->kind == ROUTINE_EIGEN)
        describe_eigensolve(call, running);
    running->shifted = call->shifted;
    const int64_t count = ++running->count, odd_part = count >> __builtin_ctzll((uint64_t)count);
    /* Solves 1, 2, 3, 4, 6, 8, 12 ... are urgent, so that the count is never far behind at a kill. */
    if (call->routine->kind != ROUTINE_FACTOR || untried || route.eigensolves == 0)
        session_publish(untried || (odd_part <= 3 && count <= 256));
    steps_solving();
    return running;
}

void solves_after(const Call *call, double seconds) {
    Solve *solve = running;
    const bool was_untried = untried;
    if (!solve)
        return;
    running = NULL;
    untried = false;
    solve->seconds += seconds;
    if (call->routine->kind == ROUTINE_EIGEN) {
        if (!solve->values_only && call_integer(call, 'e', 0) == 0)
            solve->vectors = call_integer(call, 'f', solve->vectors);
        last_eigensolve = solve;
        route = (Route){route.eigensolves + 1, route.all_factors, .factor_order = route.factor_order};
        steps_solved(MARK_EIGEN, route.eigensolves);
    } else {
        last_factor = call->routine->kind == ROUTINE_FACTOR ? solve : NULL;
        last_factor_seconds = seconds;
        steps_solved(MARK_LINEAR, ++linear_solves);
    }
    if (was_untried && solves_dominant() != solve)
        session_publish(true);
}

const Solve *solves_dominant(void) {
    const Solve *best = NULL;
    for (const Solve *kind = kinds; kind < kinds + MOST_KINDS; kind++)
        if (kind->count > 0 && (!best || kind->seconds > best->seconds))
            best = kind;
    return untried ? running : best;
}
