/* --verify: the checks of miniscf's own eigensolves, on the program's. */
#include "app/preload/verify.h"

#include "app/preload/session.h"
#include "app/preload/solves.h"
#include "app/preload/steps.h"
#include "kernels/checks/eigenpairs.h"
#include "kernels/checks/rounding.h"

static EigenProbe input;
static OverlapProbe overlap; /* its order is 0 in a standard problem */

void verify_before(const Call *call) {
    if (!session.verify || call->routine->kind != ROUTINE_EIGEN || !call->readable || call->z.n == 0)
        return;
    steps_switch("verify");
    if (call->b.n)
        overlap = overlap_probe(&call->b, call->triangle);
    input = eigen_probe(&call->a, call->triangle, call->b.n ? &overlap : NULL, route.eigensolves);
}

static EigenAnswer answer_of(const Call *call, int count) {
    const bool takes_subset = call_argument(call, 'r') != NULL;
    const char range = call_letter(call, 'r', 'A');
    return (EigenAnswer){.vectors = &call->z,
                         .values = call_argument(call, 'w'),
                         .count = count,
                         .all_values = !takes_subset,
                         .remains = &call->a,
                         .triangle = call->triangle,
                         .skipped = range == 'I' ? call_integer(call, 'l', 1) - 1 : 0,
                         .by_value = range == 'V',
                         .above = range == 'V' ? call_real(call, 'g', 0) : 0,
                         .below = range == 'V' ? call_real(call, 'p', 0) : 0,
                         .slack = takes_subset ? SUBSET_SLACK : 1,
                         .unscaled = call->stages != 0,
                         .bisects = call_argument(call, 't') != NULL,
                         .abstol = call_real(call, 't', 0),
                         .orfac = call_real(call, 'o', -1)};
}

static void count_solve(const char *tally) {
    if (session.watch)
        json_object_set_new(session.watch, tally,
                            json_integer(json_integer_value(json_object_get(session.watch, tally)) + 1));
}

static void report_fault(const Call *call, const char *fault) {
    char *message =
        text_format("the program's call of %s reported success, but %s", call->routine->name, fault);
    session_fail("wrong-result", call->routine->name, route.eigensolves + 1, message);
    free(message);
}

static void judge(const Call *call, int count) {
    /* ScaLAPACK promises to leave the overlap's factor in B. ELPA leaves its inverse there, and promises
     * nothing. */
    const Factor factor = {&call->b, call->triangle, .inverted = call->stages != 0};
    if (overlap.n && check_factor(&overlap, &factor) > CHECK_LIMIT) {
        if (!factor.inverted)
            report_fault(call, "the overlap's Cholesky factor is wrong");
        return;
    }
    const EigenAnswer answer = answer_of(call, count);
    const EigenVerdict verdict =
        check_eigenpairs(&input, overlap.n ? &overlap : NULL, overlap.n ? &factor : NULL, &answer);
    /* pdsyevd leaves the eigenvalues of a one-block matrix on its owner alone. */
    const Grid *grid = &call->a.layout.grid;
    const bool has_values = call->a.n > call->a.layout.block || grid->row + grid->col == 0;
    if (has_values && verdict.fault[0])
        report_fault(call, verdict.fault);
    else if (!answer.by_value && count < call->wanted)
        report_fault(call, "it returned fewer eigenpairs than were asked for");
    else if (has_values && !verdict.complete)
        count_solve("unproven_subsets");
    count_solve("verified");
}

/* A solve that told the program of its failure, or whose input held no numbers, is not the library's fault. */
void verify_after(const Call *call) {
    if (!input.av)
        return;
    steps_switch("verify");
    const int count = call_integer(call, 'f', call->wanted), n = call->a.n;
    const bool sound = isfinite(input.size) && (!overlap.n || isfinite(overlap_size_of(&overlap, overlap.sx)));
    if (!call_any(call, call_integer(call, 'e', 0) != 0 || count < 1 || count > n || !sound))
        judge(call, count);
    eigen_probe_free(&input);
    overlap_probe_free(&overlap);
}
