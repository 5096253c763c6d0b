/* One launch of a check. */
#include "app/deck/tied_list.h"
#include "app/search/check/check.h"
#include "app/search/launch.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"

#include <math.h>
#include <unistd.h>

double check_time_left(const Check *check) {
    return launch_interrupted() || failure.id[0] ? 0 : check->started + check->budget - phase_clock();
}

/* Growth that a check's own list could cause, or that may be warm-up, accuses no library. */
static const json_t *first_fault(const json_t *report) {
    const json_t *finding;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        const char *source = json_text_at(finding, "source");
        if (streq(json_text_at(finding, "severity"), "fault") &&
            !streq(json_text_at(finding, "id"), "killed") &&
            (!source[0] || in_word_list("mpi library preload", source)))
            break;
    }
    return finding;
}

Attempt attempt_run(Check *check, const Candidate *candidate, double seconds, bool hurries) {
    Attempt attempt = {.folder = text_format("%s/%lld", check->scratch, (long long)++check->launches)};
    Launch launch = {
        check->launcher,   nullptr,
        candidate->ranks,  0,
        json_object(),     json_array(),
        .patience = 60,    .deadline = phase_clock() + fmin(seconds, fmax(check_time_left(check), 1)),
        .hurries = hurries};
    Text error = {};
    PAIRS_EACH (&candidate->settings, setting)
        json_object_set_new(launch.environment, setting->name, json_string(setting->value));
    PAIRS_EACH (&candidate->keys, key)
        json_array_append_new(launch.words, key->name[0] ? json_sprintf("%s=%s", key->name, key->value)
                                                         : json_string(key->value));
    if (candidate->calls) {
        json_array_append_new(launch.words, json_string("workload=replay"));
        json_array_append_new(launch.words, json_sprintf("calls=%s/" CASE_CALLS, check->scratch));
        record_write_file(check->scratch, CASE_CALLS, candidate->calls, strlen(candidate->calls), &error);
    }
    json_array_append_new(launch.words, json_sprintf("hang_timeout=%.1f", check->patience * (hurries ? 1 : 2)));
    if (!error.length)
        attempt.report = launch_run(&launch, attempt.folder);
    attempt.fault = first_fault(attempt.report);
    text_free(&error);
    json_decref(launch.environment);
    json_decref(launch.words);
    return attempt;
}

void attempt_free(Attempt *attempt) {
    char *log = text_format("%s.log", attempt->folder);
    unlink(log);
    free(log);
    record_remove_tree(attempt->folder);
    free(attempt->folder);
    json_decref(attempt->report);
}
