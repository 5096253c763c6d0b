#include "diag/findings/rules.h"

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
        return summary->run.has_replay
                   ? "Run " WATCH_REPLAY ". If the fault shows there too, it is the libraries', and that "
                     "record can be shrunk and bundled."
                   : "Run the program on one node, and with another MPI library, to see whether the fault "
                     "follows.";
    if (summary->run.workspace_given)
        return "Run again with workspace=safe lwork=0 lrwork=0 liwork=0. If that passes, the solver was given "
               "too little workspace.";
    if (summary->run.workspace_queried)
        return "Run again with workspace=safe. If that passes, the library asks for less workspace than it "
               "uses.";
    return "Run again on one rank, and with another solver, BLAS or MPI library, to see which of them the "
           "fault follows.";
}
