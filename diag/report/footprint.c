/* The memory of some ranks: their ledger, its owners, and its course. */
#include "diag/base/index.h"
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
        Ledger sum = {};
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

static int largest_first(const void *left, const void *right) {
    const int64_t a = ((const Holding *)left)->bytes, b = ((const Holding *)right)->bytes;
    return (a < b) - (a > b);
}

/* The name by which reports and comparisons know it. */
static json_t *holding_name(const Holding *holding) {
    const char *library = holding->library;
    if (holding->kind == HOLDING_HEAP)
        return json_sprintf("heap of %s", library);
    if (holding->kind == HOLDING_FREED)
        return json_string("freed blocks that malloc keeps");
    if (holding->kind == HOLDING_FILE)
        return library[0] ? json_sprintf("file %s", library) : json_string("smaller files");
    return json_sprintf("shared %s%s%s", holding->segment[0] ? holding->segment : "memory",
                        library[0] ? " of " : "", library);
}

json_t *report_owners(const Rank *const *ranks, int64_t count) {
    Index names = {};
    Holding *sums = nullptr;
    size_t room = 0;
    for (int64_t i = 0; i < count; i++)
        for (const Holding *holding = ranks[i]->holdings;
             holding < ranks[i]->holdings + ranks[i]->head->holding_count; holding++) {
            const uint32_t at = index_add(&names, holding, offsetof(Holding, bytes));
            RESERVE(sums, room, (size_t)at + 1);
            memcpy(&sums[at], holding, offsetof(Holding, bytes));
            sums[at].bytes += holding->bytes;
        }
    json_t *owners = json_object();
    if (sums)
        qsort(sums, names.count, sizeof *sums, largest_first);
    for (size_t i = 0; sums && i < names.count; i++) {
        json_t *name = holding_name(&sums[i]);
        json_object_set_new(owners, json_string_value(name), json_integer(sums[i].bytes));
        json_decref(name);
    }
    free(sums);
    index_free(&names);
    return owners;
}

json_t *report_trend(const Record *record) {
    Spread rise = {};
    for (int64_t i = 0; i < record->rank_count; i++) {
        const Rank *rank = &record->ranks[i];
        if (rank->head->sample_count > 0)
            spread_add(&rise,
                       (double)rank->samples[rank->head->sample_count - 1].resident -
                           (double)rank->samples[0].resident,
                       i);
    }
    if (rise.count == 0)
        return json_null();
    const Rank *rank = &record->ranks[rise.max_rank];
    json_t *trend =
        json_pack("{s:I, s:b, s:b}", "rank", (json_int_t)rank->head->rank, "allocations_seen",
                  rank->head->allocations_seen != 0, "resident_judged", rank->head->resident_judged != 0);
    for (const StepSample *s = rank->samples; s < rank->samples + rank->head->sample_count; s++) {
        json_array_append_new(json_list_at(trend, "steps"), json_integer(s->step));
        json_array_append_new(json_list_at(trend, "resident_bytes"), json_integer(s->resident));
        json_array_append_new(json_list_at(trend, "library_heap_bytes"), json_integer(s->allocated));
        json_array_append_new(json_list_at(trend, "seconds"), number_json(s->seconds));
        json_array_append_new(json_list_at(trend, "descriptors"), json_integer(s->descriptors));
        json_array_append_new(json_list_at(trend, "threads"), json_integer(s->threads));
    }
    return trend;
}
