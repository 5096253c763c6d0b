/* The failure on which the ranks agreed: wrong-result, library-error, not-converged, mixed-mpi. */
#include "diag/findings/findings.h"

const char *finding_advice(const Summary *summary, const char *id) {
    const json_t *deck = json_object_get(summary->record->manifest, "deck");
    if (streq(id, "memory-limit"))
        return "Check ulimit -v and the job's memory request against miniscf plan, or use more nodes.";
    if (streq(id, "not-converged"))
        return "Raise max_steps, or the temperature if the system has no gap. Every step's solve passed its "
               "check.";
    if (streq(id, "mixed-mpi"))
        return "Rebuild with the ScaLAPACK that belongs to your mpicc (set SCALAPACK_LIBS), and check "
               "LD_LIBRARY_PATH.";
    if (record_watch(summary->record))
        return json_object_get(record_watch(summary->record), "replay")
                   ? "Run " WATCH_REPLAY ". If the fault shows there too, it is the libraries', and that "
                     "record can be shrunk and bundled."
                   : "Run the program on one node, and with another MPI library, to see whether the fault "
                     "follows.";
    if (json_number_at(deck, "lwork") + json_number_at(deck, "lrwork") + json_number_at(deck, "liwork") > 0)
        return "Run again with workspace=safe lwork=0 lrwork=0 liwork=0. If that passes, the solver was given "
               "too little workspace.";
    if (streq(json_text_at(deck, "workspace"), "queried"))
        return "Run again with workspace=safe. If that passes, the library asks for less workspace than it "
               "uses.";
    return "Run again on one rank, and with another solver, BLAS or MPI library, to see which of them the "
           "fault follows.";
}

void rule_failure(const Summary *summary, json_t *findings) {
    const json_t *manifest = summary->record->manifest, *failure = json_object_get(manifest, "failure");
    if (!failure)
        return;
    const char *id = json_text_at(failure, "id");
    const json_int_t rank = json_integer_value(json_object_get(failure, "rank"));
    const Finding finding = {id, rank >= 0 ? json_pack("[I]", rank) : NULL, json_text_at(failure, "phase"),
                             json_text_at(failure, "call"), finding_advice(summary, id)};
    if (streq(id, "wrong-result") || streq(id, "library-error"))
        finding_add(findings, finding, "In step %.0f, %s.",
                    json_object_get(failure, "step")
                        ? json_number_at(failure, "step")
                        : json_number_at(json_object_get(manifest, "result"), "steps") + 1,
                    json_text_at(failure, "message"));
    else
        finding_add(findings, finding, "%s.", json_text_at(failure, "message"));
}
