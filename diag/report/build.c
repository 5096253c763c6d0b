#include "diag/findings/findings.h"
#include "diag/report/report.h"

#include <math.h>

static json_t *phases_json(const Summary *summary) {
    json_t *phases = json_array();
    for (const PhaseSummary *p = summary->phases; p < summary->phases + summary->phase_count; p++)
        json_array_append_new(
            phases,
            json_pack("{s:s, s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "name", p->name, "calls",
                      (json_int_t)p->calls, "seconds", spread_json(&p->seconds, false), "self_seconds",
                      spread_json(&p->self_seconds, false), "mpi_seconds", spread_json(&p->mpi_seconds, false),
                      "first_seconds", spread_json(&p->first_seconds, false), "peak_bytes",
                      spread_json(&p->peak_bytes, true), "own_bytes", spread_json(&p->own_bytes, true)));
    return phases;
}

static json_t *nodes_json(const Summary *summary) {
    json_t *nodes = json_array();
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++) {
        const Place *p = host->place;
        json_array_append_new(nodes, json_pack("{s:s, s:o, s:s, s:s, s:s, s:I, s:s, s:I, s:I}", "host", p->host,
                                               "ranks", host_ranks(host), "os", p->os, "kernel", p->kernel,
                                               "cpu", p->cpu, "cpus", (json_int_t)p->cpus, "blas_kernel",
                                               p->blas_kernel, "blas_threads", (json_int_t)p->blas_threads,
                                               "memory_room", (json_int_t)p->memory_room));
    }
    return nodes;
}

static const char *status_of(const Record *record, const json_t *findings) {
    bool alive = false, ended = false;
    for (int64_t i = 0; i < record->rank_count; i++) {
        alive |= record->ranks[i].alive;
        ended |= !record->ranks[i].alive;
    }
    if (alive && !ended)
        return "running";
    if (findings_have_fault(findings))
        return "failed";
    return record_finished(record) && !get(record->manifest, "stopped_by") ? "ok" : "incomplete";
}

/* What can be said of a run that has not stored its result. */
static void add_progress(const Record *record, json_t *report) {
    Spread steps = {0}, seconds = {0};
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        spread_add(&steps, (double)rank->head->step, rank->head->rank);
        spread_add(&seconds, rank->head->work_seconds, rank->head->rank);
    }
    json_object_set_new(
        report, "result",
        json_pack("{s:I, s:I}", "n", (json_int_t)record_key(record, "n"), "steps", (json_int_t)steps.min));
    json_object_set_new(report, "seconds", number_json(seconds.max));
}

json_t *report_build(const Record *record) {
    static const char *const carried[] = {"started", "title",   "command",    "ranks",   "deck",  "given",
                                          "result",  "summary", "stopped_by", "seconds", "build", "stack"};
    Summary summary = summary_of(record);
    json_t *findings = findings_of(&summary);
    json_t *report = json_pack("{s:i, s:s, s:o}", "format", RECORD_FORMAT, "status",
                               status_of(record, findings), "findings", findings);
    for (size_t i = 0; i < sizeof carried / sizeof carried[0]; i++)
        if (get(record->manifest, carried[i]))
            json_object_set(report, carried[i], get(record->manifest, carried[i]));
    if (!record_finished(record))
        add_progress(record, report);
    bool sampled = false;
    for (int64_t i = 0; i < record->rank_count; i++)
        sampled |= record->ranks[i].head->peaks_sampled != 0;
    json_object_update_new(report, json_pack("{s:s, s:o, s:o}", "peaks", sampled ? "sampled" : "exact",
                                             "phases", phases_json(&summary), "nodes", nodes_json(&summary)));
    summary_free(&summary);
    return report;
}

int report_exit_status(const json_t *report) {
    if (findings_have_fault(get(report, "findings")))
        return 1;
    return same(get_text(report, "status"), "ok") ? 0 : 3;
}

void report_print_json(const json_t *report, FILE *out) {
    json_dumpf(report, out, JSON_INDENT(2));
    fputc('\n', out);
}
