#include "app/preload/verify_routine.h"

#include "app/preload/call_view.h"
#include "app/preload/steps.h"
#include "app/preload/verify.h"
#include "diag/probe/probe.h"
#include "kernels/checks/rounding.h"
#include "kernels/replay/proof.h"

static CallView view;
static Prover prover; /* its call is NULL unless one is being checked */

bool verify_routine_applies(const Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const char precision = tracked->signature.precision;
    return (precision == 'd' || precision == 'z') && recipe_holds_for_any(&(Call){tracked->name});
}

void verify_routine_before(const Frame *frame) {
    if (!call_view_open(frame, &view))
        return;
    steps_switch("verify");
    prover = (Prover){&view.call, view.operands, view.words, view.context, .foreign = true};
    proof_before(&prover);
}

/* A routine that told the program of its failure is not at fault. */
void verify_routine_after(const Frame *frame) {
    if (!prover.call)
        return;
    steps_switch("verify");
    const int *info = prover_word(&prover, "info");
    const bool failed = info && call_view_any(&view, *info != 0);
    const double error = failed ? 0 : proof_after(&prover);
    if (error > CHECK_LIMIT) {
        char fault[120];
        snprintf(fault, sizeof fault, "its answer is wrong: scaled error %.3g (a right answer stays under %g)",
                 error, CHECK_LIMIT);
        verify_report(frame, fault);
    }
    probe.log->head.solves.verified_routines += !failed && !prover.unproved;
    call_view_close(&view);
    proof_free(&prover);
    prover = (Prover){};
}
