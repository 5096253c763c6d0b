#include "diag/findings/rules.h"

static const char RUN_THE_REPLAY[] =
    "Run " WATCH_REPLAY
    ". If the fault shows there too, it is the libraries', and that record proves it without your program.";
static const char GIVE_WORKSPACE[] =
    "Run again with workspace=safe. If that passes, the library asks for less workspace than it uses.";
static const char VARY_THE_CASE[] =
    "Run again with another solver, BLAS or MPI library, to see which of them the fault follows.";
static const char VARY_THE_STACK[] =
    "Run the program on fewer ranks, and with another MPI library, to see whether the fault follows.";

/* The call at fault may lie inside a routine, which is then what the replay must make. */
void finding_fit_advice(const Summary *summary, Finding *finding) {
    const char *outermost = phase_is_routine(finding->phase.s) ? basename(finding->phase.s) : finding->call.s;
    if (finding->next == RUN_THE_REPLAY && summary->run.format > 1 && outermost[0] &&
        !routine_is_replayed(outermost))
        finding->next = VARY_THE_STACK;
    if (finding->next == GIVE_WORKSPACE && finding->phase.s[0] && !strstr(finding->phase.s, "solve"))
        finding->next = VARY_THE_CASE;
}

const char *finding_advice(const Summary *summary, const char *id) {
    if (streq(id, "memory-limit"))
        return "Check ulimit -v and the job's memory request against miniscf plan, or use more nodes.";
    if (streq(id, "not-converged"))
        return "Raise max_steps, or the temperature if the system has no gap. Every step's solve passed its "
               "check.";
    if (streq(id, "mixed-mpi"))
        return "Rebuild with the ScaLAPACK that belongs to your mpicc (set SCALAPACK_LIBS), and check "
               "LD_LIBRARY_PATH.";
    if (summary->run.watched)
        return summary->run.has_replay ? RUN_THE_REPLAY : VARY_THE_STACK;
    if (summary->run.is_replay)
        return "Replay the same list on another stack, to see which library the fault follows. shrink and "
               "bundle make "
               "a short C program of it.";
    if (summary->run.workspace_given)
        return "Run again with workspace=safe lwork=0 lrwork=0 liwork=0. If that passes, the solver was given "
               "too little workspace.";
    return summary->run.workspace_queried ? GIVE_WORKSPACE : VARY_THE_CASE;
}
