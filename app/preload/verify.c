#include "app/preload/verify.h"

#include "app/preload/steps.h"
#include "diag/probe/probe.h"
#include "kernels/checks/eigenpairs.h"
#include "kernels/checks/rounding.h"

#include <stdio.h>

static EigenProbe input;
static OverlapProbe overlap; /* its order is 0 in a standard problem */

void verify_before(const Operands *call) {
    if (call->role != ROLE_EIGENSOLVE || !call->readable || call->z.n == 0)
        return;
    steps_switch("verify");
    if (call->b.n)
        overlap = overlap_probe(&call->b, call->triangle);
    input = eigen_probe(&call->a, call->triangle, call->b.n ? &overlap : nullptr,
                        probe.log->head.solves.eigensolves);
}

static EigenAnswer answer_of(const Operands *call, int count) {
    const bool takes_subset = operand(call, "range") != nullptr;
    const char range = operand_letter(call, "range", 'A');
    return (EigenAnswer){.vectors = &call->z,
                         .values = operand(call, "w"),
                         .count = count,
                         .all_values = !takes_subset,
                         .remains = &call->a,
                         .triangle = call->triangle,
                         .skipped = range == 'I' ? operand_integer(call, "il", 1) - 1 : 0,
                         .by_value = range == 'V',
                         .above = range == 'V' ? operand_real(call, "vl", 0) : 0,
                         .below = range == 'V' ? operand_real(call, "vu", 0) : 0,
                         .slack = takes_subset ? SUBSET_SLACK : 1,
                         .unscaled = call->is_elpa,
                         .bisects = operand(call, "abstol") != nullptr,
                         .abstol = operand_real(call, "abstol", 0),
                         .orfac = operand_real(call, "orfac", -1)};
}

void verify_report(const Frame *frame, const char *fault) {
    SolveLog *log = &probe.log->head.solves;
    const char *name = frame->tracked->name;
    if (log->wrong_solve)
        return;
    snprintf(log->wrong_routine, sizeof log->wrong_routine, "%s", name);
    snprintf(log->wrong_message, sizeof log->wrong_message, "the program's call of %s reported success, but %s",
             name, fault);
    log->wrong_solve = log->eigensolves + 1;
}

static void judge(const Operands *call, int count) {
    /* ScaLAPACK promises to leave the overlap's factor in B. ELPA leaves its inverse there, and promises
     * nothing. */
    const Factor factor = {&call->b, call->triangle, .inverted = call->is_elpa};
    if (overlap.n && check_factor(&overlap, &factor) > CHECK_LIMIT) {
        if (!factor.inverted)
            verify_report(call->frame, "the overlap's Cholesky factor is wrong");
        return;
    }
    const EigenAnswer answer = answer_of(call, count);
    const EigenVerdict verdict =
        check_eigenpairs(&input, overlap.n ? &overlap : nullptr, overlap.n ? &factor : nullptr, &answer);
    /* pdsyevd leaves the eigenvalues of a one-block matrix on its owner alone. */
    const Grid *grid = &call->a.layout.grid;
    const bool has_values = call->a.n > call->a.layout.block || grid->row + grid->col == 0;
    if (has_values && verdict.fault[0])
        verify_report(call->frame, verdict.fault);
    else if (!answer.by_value && count < call->wanted)
        verify_report(call->frame, "it returned fewer eigenpairs than were asked for");
    else if (has_values && !verdict.complete)
        probe.log->head.solves.unproven_subsets++;
    probe.log->head.solves.verified++;
}

/* A solve that told the program of its failure, or whose input held no numbers, is not the library's fault. */
void verify_after(const Operands *call) {
    if (!input.av)
        return;
    steps_switch("verify");
    const int count = operand_integer(call, "nz", call->wanted), n = call->a.n;
    const bool sound = isfinite(input.size) && (!overlap.n || isfinite(overlap_size_of(&overlap, overlap.sx)));
    if (!operands_any(call, operand_integer(call, "info", 0) != 0 || count < 1 || count > n || !sound))
        judge(call, count);
    eigen_probe_free(&input);
    overlap_probe_free(&overlap);
}
