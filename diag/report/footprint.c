/* The memory ledger, by rank and summed by node. */
#include "diag/record/summary.h"
#include "diag/report/report.h"

static const char *const points[LEDGER_POINTS] = {[LEDGER_BEFORE_INIT] = "before_init",
                                                  [LEDGER_AFTER_INIT] = "after_init",
                                                  [LEDGER_FIRST_CONTACT] = "first_contact",
                                                  [LEDGER_STEADY] = "steady"};

static void add_ledger(Ledger *sum, const Ledger *part) {
    *sum = (Ledger){sum->arrays + part->arrays,    sum->workspace + part->workspace, sum->heap + part->heap,
                    sum->shared + part->shared,    sum->code + part->code,           sum->pinned + part->pinned,
                    sum->resident + part->resident};
}

json_t *report_footprint(const Rank *const *ranks, int64_t count) {
    json_t *footprint = json_object();
    for (int point = 0; point < LEDGER_POINTS; point++) {
        Ledger sum = {0};
        for (int64_t i = 0; i < count; i++)
            add_ledger(&sum, &ranks[i]->head->ledger[point]);
        if (sum.resident > 0)
            json_object_set_new(
                footprint, points[point],
                json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "total",
                          ((json_int_t)sum.arrays + sum.workspace + sum.heap + sum.shared + sum.code), "arrays",
                          (json_int_t)sum.arrays, "workspace", (json_int_t)sum.workspace, "other_heap",
                          (json_int_t)sum.heap, "shared", (json_int_t)sum.shared, "code", (json_int_t)sum.code,
                          "pinned", (json_int_t)sum.pinned));
    }
    return footprint;
}
