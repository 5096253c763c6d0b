/* A complaint of ScaLAPACK's explains the fault that followed it. In a watched program, whose answers may go
 * unchecked, it is a library-error by itself. */
#include "diag/findings/rules.h"

#include <ctype.h>

void rule_xerbla(const Summary *summary, Findings *findings) {
    const Record *record = summary->record;
    const RankHead *head = nullptr;
    for (int64_t i = record->rank_count - 1; i >= 0; i--)
        if (record->ranks[i].head->xerbla.routine[0])
            head = record->ranks[i].head;
    if (!head || (findings->count == 0 && !summary->run.watched))
        return;
    Phrase routine = {""};
    for (size_t i = 0; i < strlen(head->xerbla.routine); i++)
        routine.s[i] = (char)tolower((unsigned char)head->xerbla.routine[i]);
    if (findings->count == 0) {
        Finding *finding = finding_add(findings, "library-error", numbers_of(head->rank));
        finding->call = routine;
        finding->next = summary->run.verified ? "Every answer that --verify checks was right. See whether the "
                                                "program uses what that routine should have computed."
                                              : "If the program does not call that routine itself, a driver "
                                                "may have gone on without its work. Watch again with --verify.";
    }
    Text *message = &findings->items[0].message;
    text_add(message, "%sScaLAPACK's %s complained on rank %lld that its argument %lld had an illegal value.",
             message->length ? " " : "", head->xerbla.routine, (long long)head->rank,
             (long long)head->xerbla.argument);
    Signature signature;
    signature_of(routine.s, &signature);
    const int refused = signature_numbered(&signature, head->xerbla.argument);
    if (refused >= 0)
        text_add(message,
                 signature.arguments[refused].kind == ARG_MATRIX ? " That argument describes the matrix %s."
                                                                 : " That argument is %s.",
                 signature.arguments[refused].name);
}
