/* A complaint of ScaLAPACK's explains the fault that followed it. In a watched program, whose answers may go
 * unchecked, it is a library-error by itself. */
#include "diag/findings/findings.h"

void rule_xerbla(const Summary *summary, json_t *findings) {
    const Record *record = summary->record;
    const RankHead *head = NULL;
    for (int64_t i = record->rank_count - 1; i >= 0; i--)
        if (record->ranks[i].head->xerbla.routine[0])
            head = record->ranks[i].head;
    if (!head)
        return;
    char *sentence =
        text_format("ScaLAPACK's %s complained on rank %lld that its argument %lld had an illegal value.",
                    head->xerbla.routine, (long long)head->rank, (long long)head->xerbla.argument);
    json_t *fault = json_array_get(findings, 0);
    if (fault)
        json_object_set_new(fault, "message", json_sprintf("%s %s", json_text_at(fault, "message"), sentence));
    else if (record_watch(record))
        finding_add(findings,
                    (Finding){"library-error", json_pack("[I]", (json_int_t)head->rank),
                              .next = "If the program does not call that routine itself, a driver may have "
                                      "gone on without its work. Watch again with --verify."},
                    "%s", sentence);
    free(sentence);
}
