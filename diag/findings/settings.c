/* setting-ignored. A value that reads back proves nothing: a verdict needs a known gate or the fingerprint. */
#include "diag/findings/rules.h"

#include <strings.h>

/* The shape of the reduction that each forced allreduce algorithm must give. */
static const struct {
    const char *name, *values, *shape;
} algorithms[] = {
    {"coll_tuned_allreduce_algorithm", "1 basic_linear", "chain"},
    {"coll_tuned_allreduce_algorithm", "3 recursive_doubling 6 rabenseifner", "tree"},
    {"coll_tuned_allreduce_algorithm", "4 ring 5 segmented_ring", "ring"},
    {"I_MPI_ADJUST_ALLREDUCE", "1 2", "tree"},
    {"I_MPI_ADJUST_ALLREDUCE", "8", "ring"},
};

static SettingVerdict verdict(const char *state, const char *reason, const char *next) {
    SettingVerdict made = {state, .next = next};
    snprintf(made.reason.s, sizeof made.reason.s, "%s", reason);
    return made;
}

/* NULL where it is not known. */
static const char *expected_shape(const char *name, const char *asked) {
    for (size_t i = 0; i < sizeof algorithms / sizeof algorithms[0]; i++)
        if (streq(algorithms[i].name, name) && in_word_list(algorithms[i].values, asked))
            return algorithms[i].shape;
    return nullptr;
}

/* The large message decides: libraries may leave a forced algorithm for a small one. */
static SettingVerdict judge_by_fingerprint(const char *expected, const char *shape) {
    if (!expected)
        return verdict("undetermined", "no gate or fingerprint is known for it", nullptr);
    if (!shape[0] || streq(shape, "unknown"))
        return verdict("undetermined", "the reduction fingerprint needs 4 ranks or more", nullptr);
    char reason[sizeof(Phrase)];
    snprintf(reason, sizeof reason, "the algorithm adds in a %s, and the fingerprint shows a %.20s", expected,
             shape);
    if (!streq(shape, expected))
        return verdict("overridden", reason,
                       "Look for another collective component or a rules file that takes precedence.");
    if (streq(shape, "tree"))
        return verdict("undetermined", "the fingerprint fits, but the default algorithms add in a tree too",
                       nullptr);
    return verdict("in effect", reason, nullptr);
}

static bool asks_for(const Manifest *run, const char *name, const char *value) {
    for (const Setting *setting = run->settings; setting < run->settings + run->setting_count; setting++)
        if (streq(setting->name, name) && streq(setting->asked, value))
            return true;
    return false;
}

static SettingVerdict judge_algorithm(const Manifest *run, const Setting *setting) {
    const char *name = setting->name;
    const bool forces = strstr(name, "_algorithm") || streq(name, "coll_tuned_dynamic_rules_filename");
    if (forces && setting->dynamic_rules_off && !in_word_list("0 ignore", setting->asked))
        return verdict("gated off", "Open MPI uses it only with coll_tuned_use_dynamic_rules, which is off",
                       "Add --mca coll_tuned_use_dynamic_rules 1.");
    if (in_word_list("I_MPI_ADJUST_ALLREDUCE I_MPI_ADJUST_GATHERV", name) && asks_for(run, "I_MPI_CBWR", "2"))
        return verdict(
            "gated off", "under I_MPI_CBWR=2 Intel MPI chooses this algorithm itself",
            "Choose between the forced algorithm and I_MPI_CBWR; compare the reduction fingerprints of both.");
    return judge_by_fingerprint(expected_shape(name, setting->asked), run->reduction_shape);
}

SettingVerdict setting_judge(const Manifest *run, const Setting *setting) {
    if (setting->differs_on_ranks && !setting->missing_on_ranks)
        return verdict("undetermined", "its value differs between ranks", nullptr);
    if (setting->foreign)
        return verdict("unknown", "it belongs to another MPI library",
                       "Remove it, or use this library's own setting.");
    if (setting->unknown)
        return verdict("unknown", "the library has no variable of that name",
                       "Check the name against ompi_info --all or mpivars.");
    if (setting->missing_on_ranks) {
        char reason[100];
        snprintf(reason, sizeof reason, "it did not reach %lld of the ranks",
                 (long long)setting->missing_on_ranks);
        return verdict("partial", reason, "Have the launcher export it: mpirun -x NAME, or srun --export=ALL.");
    }
    if (setting->closed)
        return verdict("undetermined",
                       "Open MPI has no open component of that name: it was not selected, or is not installed",
                       nullptr);
    /* OpenBLAS reports what it does, not what it was told. */
    if (starts_with(setting->name, "OPENBLAS_") && setting->read)
        return strcasecmp(setting->asked, setting->read) == 0
                   ? verdict("in effect", "OpenBLAS reports it in use", nullptr)
                   : verdict("overridden", "OpenBLAS reports another value in use",
                             "OpenBLAS takes no more threads than the rank's binding allows, and only kernels "
                             "that it was built with.");
    return judge_algorithm(run, setting);
}

void rule_settings(const Summary *summary, Findings *findings) {
    const Manifest *run = &summary->run;
    for (const Setting *setting = run->settings; setting < run->settings + run->setting_count; setting++) {
        const SettingVerdict judged = setting_judge(run, setting);
        if (!judged.next)
            continue;
        Finding *finding = finding_add(findings, "setting-ignored", (Numbers){});
        const char *read = setting->read ? setting->read : "",
                   *shape = expected_shape(setting->name, setting->asked);
        text_add(&finding->message, "%s=%s (from %s%s%s) is not in effect: %s.", setting->name, setting->asked,
                 setting->source, read[0] ? "; reads back as " : "", read, judged.reason.s);
        finding->next = judged.next;
        finding_text(finding, "setting", setting->name);
        finding_text(finding, "state", judged.state);
        if (shape && !streq(shape, "tree")) /* a tree would not tell it from the default */
            finding_text(finding, "expected_shape", shape);
    }
}
