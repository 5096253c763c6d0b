#include "app/deck/symptom.h"

#include "diag/probe/watch_names.h"

static Phrase member(const json_t *finding, const char *name) {
    return phrase_of("%s", json_text_at(finding, name));
}

Symptom symptom_of(const json_t *finding) {
    Symptom symptom = {member(finding, "id"),
                       finding_kind(json_text_at(finding, "id")).sign,
                       member(finding, "call"),
                       member(finding, "routine"),
                       member(finding, "setting"),
                       member(finding, "source"),
                       member(finding, "library"),
                       json_number_at(finding, "seconds"),
                       json_number_at(finding, "bytes_per_step")};
    const char *phase = json_text_at(finding, "phase");
    if (!symptom.routine.s[0] && phase_is_routine(phase) && !starts_with(basename(phase), "MPI_"))
        symptom.routine = phrase_of("%s", basename(phase));
    if (symptom.sign == SIGN_TIME && streq(basename(phase), "grid"))
        symptom.routine = phrase_of("blacs_gridinit");
    if (symptom.sign == SIGN_TIME && starts_with(phase, "survey")) /* that grid is made after any list */
        symptom.routine = symptom.call = phrase_of("the survey's grid");
    if (symptom.sign == SIGN_GROWTH && in_word_list("descriptors threads", json_text_at(finding, "resource")))
        symptom.sign = SIGN_NONE;
    return symptom;
}

/* Spoilt memory makes a call crash in one run, and hang in the next. Where a routine dies within itself varies
 * too, but the place of a leak does not. */
bool symptom_matches(const Symptom *wanted, const Symptom *seen) {
    if (!streq(wanted->id.s, seen->id.s) && !(wanted->sign == SIGN_DEATH && seen->sign == SIGN_DEATH))
        return false;
    if (!streq(wanted->setting.s, seen->setting.s) || !streq(wanted->source.s, seen->source.s))
        return false;
    if (wanted->sign == SIGN_GROWTH)
        return streq(wanted->call.s, seen->call.s) &&
               (streq(wanted->source.s, "mpi") || streq(wanted->library.s, seen->library.s));
    if (wanted->sign == SIGN_TIME)
        return streq(wanted->routine.s, seen->routine.s) || streq(wanted->call.s, seen->call.s);
    return !symptom_outermost(wanted)[0] || streq(symptom_outermost(wanted), symptom_outermost(seen));
}

bool symptom_is_in(const Symptom *symptom, const char *routine) {
    const char *wanted = symptom_outermost(symptom);
    return streq(wanted, routine) || (streq(wanted, "blacs_gridinit") && streq(routine, "blacs_gridmap"));
}
