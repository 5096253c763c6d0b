#include "app/preload/library_call.h"

#include "app/preload/host_state.h"
#include "app/preload/save.h"
#include "app/preload/save_inputs.h"
#include "app/preload/session.h"
#include "app/preload/steps.h"
#include "app/preload/verify.h"
#include "app/preload/verify_routine.h"
#include "diag/base/streq.h"
#include "diag/probe/ledger.h"
#include "diag/probe/probe.h"

/* Phases that are kept back for MPI's end, verify, save and "other". */
enum { SPARE_PHASES = 4 };

/* One call has a phase at a time, on whichever thread. BLACS is not thread-safe, so a second one is local work,
 * and can do without. But every rank must take part in the sums of --verify and --save. */
static pthread_mutex_t measuring = PTHREAD_MUTEX_INITIALIZER;
static Operands operands;
static bool examined; /* that call is checked or saved */

static bool is_solve(Role role) {
    return role == ROLE_CHOLESKY || role == ROLE_LINEAR_SOLVE || role == ROLE_EIGENSOLVE;
}

static bool is_studied(Role role) {
    const WatchConfig *config = session.config;
    return (config->numbers.verify || config->numbers.save) &&
           (role == ROLE_CHOLESKY || role == ROLE_REDUCTION || role == ROLE_EIGENSOLVE);
}

static const char *phase_of(const Tracked *tracked) {
    static const char *phases[LOG_ROUTINES];
    if (!phases[tracked->routine])
        phases[tracked->routine] =
            probe.log->head.phase_count < LOG_PHASES - SPARE_PHASES ? tracked->name : "other";
    return phases[tracked->routine];
}

void library_call_before(Frame *frame) {
    const Role role = frame->tracked->signature.role;
    if (frame_is_query(frame))
        return;
    const WatchConfig *config = session.config;
    const bool studied = is_studied(role), verified = config->numbers.verify && verify_routine_applies(frame);
    const bool wanted = studied || verified || streq(config->saved_routine, frame->tracked->name);
    frame->hooked = (wanted ? pthread_mutex_lock(&measuring) : pthread_mutex_trylock(&measuring)) == 0;
    if (!frame->hooked)
        return;
    examined = wanted;
    if (examined) {
        HostState host;
        host_state_save(&host);
        save_inputs_before(frame, verified || role == ROLE_EIGENSOLVE);
        if (studied) {
            operands = operands_of(frame);
            save_before(&operands);
        }
        if (studied && config->numbers.verify)
            verify_before(&operands);
        if (verified)
            verify_routine_before(frame);
        host_state_restore(&host);
    }
    if (is_solve(role))
        steps_solving();
    steps_switch(phase_of(frame->tracked));
}

void library_call_after(Frame *frame) {
    static int64_t linear_solves;
    const Role role = frame->tracked->signature.role;
    RankHead *head = &probe.log->head;
    HostState host;
    const bool works = is_solve(role) || examined;
    if (works) {
        host_state_save(&host);
        verify_after(&operands);
        verify_routine_after(frame);
        save_inputs_after();
    }
    steps_switch(nullptr);
    if (role == ROLE_EIGENSOLVE)
        steps_solved(MARK_EIGEN, ++head->solves.eigensolves);
    else if (is_solve(role))
        steps_solved(MARK_LINEAR, ++linear_solves);
    if (works)
        host_state_restore(&host);
    if (role == ROLE_GRID && head->ledger[LEDGER_FIRST_CONTACT].resident == 0)
        ledger_take(LEDGER_FIRST_CONTACT);
    pthread_mutex_unlock(&measuring);
}
