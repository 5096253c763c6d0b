/* What marks a finding as one particular fault, so that it is known again in another run. */
#ifndef MINISCF_SYMPTOM_H
#define MINISCF_SYMPTOM_H

#include "diag/base/json.h"
#include "diag/findings/findings.h"

/* Texts are "" where the finding has none. */
typedef struct {
    Phrase id;
    Sign sign;
    Phrase call, routine; /* the innermost call, and the library's routine around it */
    Phrase setting, source, library;
    double seconds, bytes_per_step;
} Symptom;

/* `finding` may be NULL. */
Symptom symptom_of(const json_t *finding);

bool symptom_matches(const Symptom *wanted, const Symptom *seen);

/* The call that the program itself made. */
static inline const char *symptom_outermost(const Symptom *symptom) {
    return symptom->routine.s[0] ? symptom->routine.s : symptom->call.s;
}

/* Whether a list's call of this name is one that is at fault. */
bool symptom_is_in(const Symptom *symptom, const char *routine);

#endif
