/* check.json, which is the check's report too (docs/report.md). */
#include "app/search/check/check.h"
#include "diag/probe/phase.h"
#include "diag/report/findings_json.h"
#include "diag/study/checks.h"
#include "diag/study/studies.h"

static json_t *names_json(const Index *names) {
    json_t *array = json_array();
    for (uint32_t i = 0; i < names->count; i++)
        json_array_append_new(array, text_json(index_key(names, i)));
    return array;
}

static json_t *known_json(const Known *known) {
    if (!known)
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "what", text_json(known->what.s), "seen", text_json(known->seen.s),
                     "report", known->report.s[0] ? text_json(known->report.s) : json_null());
}

static void add_fault(const Fault *fault, json_t *findings) {
    const char *does = finding_kind(fault->symptom.id.s).symptom;
    char *settings = settings_text(&fault->settings);
    json_t *finding =
        study_finding_add(findings, (StudyFinding){fault->symptom.id.s, .call = fault->routine.s}, "%s %s%s%s.",
                          fault->routine.s, does ? does : "fails", settings[0] ? ", with " : "", settings);
    json_object_update_new(finding,
                           json_pack("{s:o, s:o, s:o, s:b, s:o, s:o, s:o, s:I, s:I, s:I}", "key",
                                     text_json(fault->key.s), "point", text_json(fault->area.s), "record",
                                     text_json(fault->record.s), "default_settings", !settings[0], "settings",
                                     text_json(settings), "known", known_json(fault->known), "met_by",
                                     names_json(&fault->also), "hits", (json_int_t)fault->hits, "launch_ranks",
                                     (json_int_t)fault->ranks, "index", (json_int_t)fault->index));
    free(settings);
}

/* More ranks than cores are the check's own doing. */
static void add_reference_findings(const Check *check, json_t *findings) {
    json_t *finding;
    if (check_energy_is_wrong(check->reference))
        json_object_update_new(
            study_finding_add(findings, (StudyFinding){"wrong-result"},
                              "The SCF of " CHECK_GEOMETRY " gives %.9f hartree, and the reference is %.9f.",
                              json_number_at(json_object_get(check->reference, "result"), "energy"),
                              CHECK_ENERGY),
            json_pack("{s:s, s:s, s:b, s:i}", "key", "SCF energy", "point", check->tallies[TALLY_SCF].name,
                      "default_settings", true, "index", -1));
    JSON_EACH (json_object_get(check->reference, "findings"), finding) {
        if (streq(json_text_at(finding, "severity"), "warning") &&
            !streq(json_text_at(finding, "id"), "oversubscribed"))
            json_array_append(findings, finding);
    }
}

static json_t *area_json(const Check *check, const Tally *tally) {
    json_t *reached = json_object();
    for (const Lane *lane = check->lanes; lane < check->lanes + check->lane_count; lane++)
        if (lane->tally == tally)
            json_object_set_new(reached, phrase_of("%lld", (long long)lane->ranks).s, json_integer(lane->next));
    return json_pack("{s:s, s:s, s:I, s:I, s:I, s:o}", "label", tally->name, "status",
                     tally->tried == 0              ? "inconclusive"
                     : tally->passed < tally->tried ? "failed"
                                                    : "ok",
                     "tried", (json_int_t)tally->tried, "passed", (json_int_t)tally->passed, "skipped",
                     (json_int_t)tally->skipped, "reached", reached);
}

static void conclude(const Check *check, json_t *report) {
    int64_t tried = 0, untried = 0;
    for (const Lane *lane = check->lanes; lane < check->lanes + check->lane_count; lane++)
        untried += lane->tally->tried == 0;
    for (int i = 0; i < TALLIES; i++)
        tried += check->tallies[i].tried;
    const char *doubt = json_object_get(check->reference, "lost") ? "the first launch did not start"
                        : !check->finished                        ? "the check has not come to its end"
                        : check->unconfirmed.count                ? "a case failed, and did not fail again"
                        : untried                                 ? "the budget did not reach every area"
                                                                  : nullptr;
    char *verdict = doubt ? text_format("INCONCLUSIVE: %s", doubt)
                          : text_format("OK: no fault in %s", text_count((double)tried, "case").s);
    study_conclude(report, nullptr, doubt ? "inconclusive" : "ok", verdict);
    size_t faults = 0;
    const json_t *finding;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        faults += streq(json_text_at(finding, "severity"), "fault");
    }
    if (faults)
        json_object_set_new(report, "verdict",
                            json_sprintf("FAILED: %s in %s", text_count((double)faults, "fault").s,
                                         text_count((double)tried, "case").s));
    free(verdict);
}

bool check_save(const Check *check, Text *error) {
    const json_t *stack = json_object_get(check->reference, "stack");
    json_t *launch = study_launch(check->reference), *findings = json_array(), *areas = json_array();
    for (const Fault *fault = check->faults; fault < check->faults + check->fault_count; fault++)
        add_fault(fault, findings);
    add_reference_findings(check, findings);
    if (!check->no_known)
        json_array_append_new(areas, area_json(check, &check->tallies[TALLY_KNOWN]));
    for (int i = 0; i < check->area_count; i++)
        json_array_append_new(areas, area_json(check, &check->tallies[i]));
    json_array_append_new(areas, area_json(check, &check->tallies[TALLY_SCF]));
    json_t *report = json_pack(
        "{s:i, s:s, s:o, s:I, s:f, s:f, s:I, s:I, s:b, s:O, s:O*, s:o, s:o, s:o}", "format", RECORD_FORMAT,
        "kind", "check", "title",
        stack ? json_sprintf("%s; %s; %s", json_text_at(json_object_get(stack, "mpi"), "name"),
                             json_text_at(json_object_get(stack, "scalapack"), "name"),
                             json_text_at(json_object_get(stack, "blas"), "name"))
              : json_string("not known"),
        "seed", (json_int_t)check->seed, "budget", check->budget, "seconds", phase_clock() - check->started,
        "ranks", (json_int_t)check->most_ranks, "launches", (json_int_t)check->launches, "finished",
        check->finished, "software", json_object_get(launch, "software"), "launcher_output",
        json_object_get(check->reference, "lost"), "findings", findings, "points", areas, "unconfirmed",
        names_json(&check->unconfirmed));
    conclude(check, report);
    const bool saved = record_write_json(check->folder, CHECK_MANIFEST, report, error);
    json_decref(report);
    json_decref(launch);
    return saved;
}
