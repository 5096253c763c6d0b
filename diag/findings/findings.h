/* The kinds of finding, and all the findings of a record. */
#ifndef MINISCF_FINDINGS_H
#define MINISCF_FINDINGS_H

#include "diag/findings/rules.h"

/* The ids that are warnings, and so the choices of the key fail_on. */
extern const char finding_warnings[];

/* How a program of plain calls tells that a fault is there. */
typedef enum { SIGN_NONE, SIGN_ANSWER, SIGN_DEATH, SIGN_ERROR, SIGN_GROWTH, SIGN_TIME } Sign;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the table's columns
typedef struct {
    const char *id;
    Rule *rule; /* NULL where another's rule, or a study's, finds it */
    Sign sign;
    const char *symptom;  /* what a call does, for someone who does not know the id */
    const char *expected; /* what a ticket asks of the library; NULL for a clean run and no more */
    bool incidental; /* it tells of the run's surroundings, and is no case for shrink or bundle by default */
} FindingKind;

/* An id that is not listed has no rule of its own, and nothing to tell a ticket. */
FindingKind finding_kind(const char *id);

/* The findings of every rule, faults first. The warnings in the deck's fail_on are faults. */
Findings findings_of(const Summary *summary);

#endif
