/* What the rules make their findings with. */
#include "diag/findings/findings.h"

static json_t *text_or_null(const char *text) {
    return text && text[0] ? text_json(text) : json_null();
}

json_t *finding_add(json_t *findings, Finding finding, const char *format, ...) {
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&message, format, arguments);
    va_end(arguments);
    json_t *object = json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o}", "id", text_json(finding.id), "severity",
                               "fault", "message", text_json(message.data), "next", text_or_null(finding.next),
                               "ranks", finding.ranks ? finding.ranks : json_array(), "phase",
                               text_or_null(finding.phase), "call", text_or_null(finding.call));
    text_free(&message);
    json_array_append_new(findings, object);
    return object;
}

json_t *finding_hosts(const Summary *summary, const json_t *ranks) {
    const size_t total = (size_t)json_number_at(summary->record->manifest, "ranks");
    bool *listed = text_calloc(total, sizeof *listed);
    const json_t *rank;
    JSON_EACH (ranks, rank) {
        if ((size_t)json_integer_value(rank) < total)
            listed[json_integer_value(rank)] = true;
    }
    json_t *names = json_array();
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++)
        for (int64_t i = 0; i < host->rank_count; i++)
            if (listed[host->ranks[i]->head->rank]) {
                json_array_append_new(names, json_string(host->node->host));
                break;
            }
    free(listed);
    return names;
}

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
