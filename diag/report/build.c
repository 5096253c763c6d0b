#include "diag/base/index.h"
#include "diag/findings/findings.h"
#include "diag/report/findings_json.h"
#include "diag/report/report.h"

#include <math.h>

static json_t *value_json(double value, bool whole) {
    return whole && fabs(value) < 1e18 ? json_integer(llround(value)) : number_json(value);
}

static json_t *spread_json(const Spread *spread, bool whole) {
    return json_pack("{s:o, s:o, s:o, s:I}", "min", value_json(spread->min, whole), "mean",
                     value_json(spread_mean(spread), whole), "max", value_json(spread->max, whole), "max_rank",
                     (json_int_t)spread->max_rank);
}

static json_t *host_ranks(const Host *host) {
    json_t *ranks = json_array();
    for (int64_t i = 0; i < host->rank_count; i++)
        json_array_append_new(ranks, json_integer(host->ranks[i]->head->rank));
    return ranks;
}

/* Up to the last of the timed steps in which the phase ran. */
static json_t *step_seconds_json(const PhaseSummary *phase) {
    json_t *times = json_array();
    int count = LOG_TIMED_STEPS;
    while (count > 0 && !(phase->step_seconds[count - 1] > 0))
        count--;
    for (int step = 0; step < count; step++)
        json_array_append_new(times, number_json(phase->step_seconds[step] / (double)phase->seconds.count));
    return times;
}

static json_t *phases_json(const Summary *summary) {
    json_t *phases = json_array();
    for (const PhaseSummary *p = summary->phases; p < summary->phases + summary->phase_count; p++)
        json_array_append_new(
            phases,
            json_pack("{s:s, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "name", p->name, "calls",
                      (json_int_t)p->calls, "seconds", spread_json(&p->seconds, false), "self_seconds",
                      spread_json(&p->self_seconds, false), "mpi_seconds", spread_json(&p->mpi_seconds, false),
                      "first_seconds", spread_json(&p->first_seconds, false), "peak_bytes",
                      spread_json(&p->peak_bytes, true), "first_peak_bytes",
                      spread_json(&p->first_peak_bytes, true), "own_bytes", spread_json(&p->own_bytes, true),
                      "step_seconds", step_seconds_json(p)));
    return phases;
}

static json_t *calls_json(const Summary *summary) {
    json_t *calls = json_array();
    for (const PhaseSummary *p = summary->phases; p < summary->phases + summary->phase_count; p++)
        for (const CallSummary *c = summary->calls; c < summary->calls + summary->call_count; c++)
            if (streq(c->phase, p->name))
                json_array_append_new(calls,
                                      json_pack("{s:s, s:s, s:o, s:o, s:o, s:o}", "phase", c->phase, "call",
                                                c->name, "calls", number_json(spread_mean(&c->calls)), "bytes",
                                                number_json(spread_mean(&c->bytes)), "seconds",
                                                spread_json(&c->seconds, false), "first_seconds",
                                                spread_json(&c->first_seconds, false)));
    return calls;
}

/* Totals over all ranks. */
static json_t *routines_json(const Record *record) {
    Index names = {};
    RoutineEntry *totals = nullptr;
    size_t room = 0;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        for (const RoutineEntry *entry = rank->routines; entry < rank->routines + rank->head->routine_count;
             entry++) {
            const uint32_t at = index_add(&names, entry->name, strlen(entry->name));
            RESERVE(totals, room, (size_t)at + 1);
            totals[at].calls += entry->calls;
            totals[at].inner_calls += entry->inner_calls;
            totals[at].seconds += entry->seconds;
        }
    json_t *routines = json_array();
    for (uint32_t at = 0; totals && at < names.count; at++) {
        Signature signature;
        signature_of(index_key(&names, at), &signature);
        json_array_append_new(routines, json_pack("{s:s, s:I, s:I, s:o, s:s}", "name", index_key(&names, at),
                                                  "calls", (json_int_t)totals[at].calls, "inner_calls",
                                                  (json_int_t)totals[at].inner_calls, "seconds",
                                                  number_json(totals[at].seconds), "logged",
                                                  signature.routine              ? "with arguments"
                                                  : signature.role == ROLE_LOCAL ? "counted"
                                                                                 : "by name"));
    }
    free(totals);
    index_free(&names);
    return routines;
}

static json_t *nodes_json(const Summary *summary) {
    json_t *nodes = json_array();
    for (const Host *host = summary->hosts; host < summary->hosts + summary->host_count; host++) {
        const NodeInfo *p = host->node;
        json_t *node =
            json_pack("{s:s, s:o, s:s, s:s, s:s, s:s, s:o}", "host", p->host, "ranks", host_ranks(host), "os",
                      p->os, "kernel", p->kernel, "cpu", p->cpu, "blas_kernel", p->blas_kernel, "footprint",
                      report_footprint(host->ranks, host->rank_count));
        const struct {
            const char *name;
            int64_t value;
        } counts[] = {{"cpus", p->cpus},
                      {"cores", p->cores},
                      {"packages", p->packages},
                      {"numa_nodes", p->numa_nodes},
                      {"cache_bytes", p->cache_bytes},
                      {"memory_bytes", p->memory_bytes},
                      {"memory_room", p->memory_room},
                      {"blas_threads", p->blas_threads}};
        for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++)
            json_object_set_new(node, counts[i].name, json_integer(counts[i].value));
        json_object_set_new(node, "memory_owners", report_owners(host->ranks, host->rank_count));
        json_array_append_new(nodes, node);
    }
    return nodes;
}

static const char *state_of(const Rank *rank) {
    static const char *const states[] = {[RANK_FINISHED] = "finished",  [RANK_CRASHED] = "crashed",
                                         [RANK_EXITED] = "exited",      [RANK_HUNG] = "hung",
                                         [RANK_FATAL] = "failed",       [RANK_LOOPING] = "hung",
                                         [RANK_ABANDONED] = "abandoned"};
    const ExitState *ending = &rank->head->exit;
    if (ending->state >= RANK_FINISHED && ending->state <= RANK_ABANDONED)
        return states[ending->state];
    return rank->alive ? "running" : ending->stop_signal ? "signalled" : "killed";
}

static json_t *rank_json(const Rank *rank) {
    const RankHead *h = rank->head;
    json_t *object = json_pack(
        "{s:I, s:s, s:s, s:s, s:I, s:o, s:o, s:o, s:o, s:I, s:o}", "rank", (json_int_t)h->rank, "host",
        h->node.host, "binding", h->node.binding, "state", state_of(rank), "step", (json_int_t)h->step,
        "seconds", number_json(h->work_seconds), "cpu_seconds", number_json(h->cpu_seconds), "mpi_seconds",
        number_json(rank_wait_seconds(rank)), "gflops", number_json(h->node.gflops), "peak_bytes",
        (json_int_t)h->peak_bytes, "footprint", report_footprint(&rank, 1));
    if (h->sample_count > 0) {
        const int32_t *live = rank->samples[h->sample_count - 1].handles;
        json_object_set_new(object, "handles",
                            json_pack("{s:I, s:I, s:I, s:I}", "communicators", (json_int_t)live[HANDLE_COMM],
                                      "groups", (json_int_t)live[HANDLE_GROUP], "datatypes",
                                      (json_int_t)live[HANDLE_TYPE], "requests",
                                      (json_int_t)live[HANDLE_REQUEST]));
    }
    if (h->exit.state != RANK_FINISHED)
        json_object_update_new(object,
                               json_pack("{s:s, s:s, s:s, s:s}", "phase", rank_phase_name(rank, h->phase),
                                         "call", rank_call_name(rank), "position", rank_position(rank).s,
                                         "backtrace", h->exit.backtrace));
    return object;
}

static json_t *findings_json(const Summary *summary) {
    Findings findings = findings_of(summary);
    json_t *list = json_array();
    for (const Finding *finding = findings.items; finding < findings.items + findings.count; finding++) {
        json_t *object = finding_json(finding), *hosts = json_list_at(object, "hosts");
        size_t count;
        const char **names = summary_hosts(summary, &finding->ranks, &count);
        for (size_t i = 0; i < count; i++)
            json_array_append_new(hosts, json_string(names[i]));
        free(names);
        json_array_append_new(list, object);
    }
    findings_free(&findings);
    return list;
}

static json_t *settings_json(const Manifest *run) {
    json_t *rows = json_array();
    for (const Setting *setting = run->settings; setting < run->settings + run->setting_count; setting++) {
        const SettingVerdict verdict = setting_judge(run, setting);
        json_array_append_new(rows, json_pack("{s:s, s:s, s:s?, s:s, s:s, s:s, s:s*}", "name", setting->name,
                                              "asked", setting->asked, "read", setting->read, "source",
                                              setting->source, "state", verdict.state, "reason",
                                              verdict.reason.s, "next", verdict.next));
    }
    return rows;
}

static void add_survey(const Summary *summary, json_t *report) {
    const Record *record = summary->record;
    const json_t *survey = json_object_get(record->manifest, "survey"),
                 *differ = json_object_get(record->manifest, "digests_differ");
    json_object_update_new(
        report, json_pack("{s:O*, s:O*, s:o}", "transport", json_object_get(survey, "transport"), "fingerprint",
                          json_object_get(survey, "fingerprint"), "settings", settings_json(&summary->run)));
    if (!json_object_get(json_object_get(report, "result"), "digest") || summary->run.failure.id[0])
        return;
    json_t *bits = json_pack("{s:b}", "across_ranks", summary->run.ranks_differ == 0);
    if (json_is_integer(json_object_get(differ, "across_steps")))
        json_object_set_new(bits, "across_steps", json_boolean(summary->run.steps_differ == 0));
    json_object_set_new(report, "reproducible", bits);
}

static const char *status_of(const Summary *summary, const json_t *findings) {
    const Record *record = summary->record;
    bool alive = false, ended = false;
    for (int64_t i = 0; i < record->rank_count; i++) {
        alive |= record->ranks[i].alive;
        ended |= !record->ranks[i].alive && record->ranks[i].head->exit.state != RANK_FINISHED;
    }
    if (alive && !ended)
        return "running";
    if (findings_have_fault(findings))
        return "failed";
    return summary->run.finished && !summary->run.stopped_early ? "ok" : "incomplete";
}

/* What can be said of a run that has stored no result. */
static void add_progress(const Record *record, json_t *report) {
    Spread steps = {}, seconds = {};
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        spread_add(&steps, (double)rank->head->step, rank->head->rank);
        spread_add(&seconds, rank->head->work_seconds, rank->head->rank);
    }
    json_object_set_new(report, "result",
                        json_pack("{s:I, s:I}", "n",
                                  (json_int_t)json_number_at(json_object_get(report, "deck"), "n"), "steps",
                                  (json_int_t)steps.min));
    json_object_set_new(report, "seconds", number_json(seconds.max));
}

json_t *report_build(const Record *record) {
    static const char *const carried[] = {"started", "title",  "command", "ranks",      "deck",
                                          "given",   "result", "summary", "stopped_by", "seconds",
                                          "build",   "stack",  "shrink",  "unsaved",    "cut_off"};
    Summary summary = summary_of(record);
    json_t *findings = findings_json(&summary);
    json_t *report = json_pack("{s:i, s:s, s:o}", "format", RECORD_FORMAT, "status",
                               status_of(&summary, findings), "findings", findings);
    for (size_t i = 0; i < sizeof carried / sizeof carried[0]; i++)
        if (json_object_get(record->manifest, carried[i]))
            json_object_set(report, carried[i], json_object_get(record->manifest, carried[i]));
    if (record_watch(record) || !json_object_get(report, "result"))
        add_progress(record, report);
    if (record_watch(record))
        report_add_watch(record, report);
    add_survey(&summary, report);
    bool sampled = false;
    json_t *ranks = json_array();
    for (int64_t i = 0; i < record->rank_count; i++) {
        if (record->ranks[i].head->exit.stop_signal && streq(json_text_at(report, "status"), "incomplete") &&
            !json_object_get(report, "stopped_by"))
            json_object_set_new(report, "stopped_by", json_string("signal"));
        sampled |= record->ranks[i].head->peaks_sampled != 0;
        json_array_append_new(ranks, rank_json(&record->ranks[i]));
    }
    json_object_update_new(
        report, json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "peaks", sampled ? "sampled" : "exact",
                          "phases", phases_json(&summary), "mpi", calls_json(&summary), "footprint",
                          report_footprint(summary.by_host, record->rank_count), "memory_trend",
                          report_trend(record), "nodes", nodes_json(&summary), "by_rank", ranks));
    json_object_set_new(report, "memory_owners", report_owners(summary.by_host, record->rank_count));
    json_object_set_new(report, "routines", routines_json(record));
    summary_free(&summary);
    return report;
}

int report_exit_status(const json_t *report) {
    if (findings_have_fault(json_object_get(report, "findings")) ||
        streq(json_text_at(report, "status"), "failed"))
        return 1;
    return streq(json_text_at(report, "status"), "ok") ? 0 : 3;
}

void report_print_json(const json_t *report, FILE *out) {
    json_dumpf(report, out, JSON_INDENT(2));
    fputc('\n', out);
}
