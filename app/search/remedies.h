/* The settings that a stack's libraries offer, from inputs/settings/: check forces them, and tune tries them.
 */
#ifndef MINISCF_REMEDIES_H
#define MINISCF_REMEDIES_H

#include "diag/base/pairs.h"

typedef struct {
    Phrase kind;    /* transport, protocol, component, algorithm, buffers or kernel */
    char *calls;    /* that it bears on, with commas; "*" for all */
    Pairs settings; /* the last is the one in question, and the others let it take effect */
} Remedy;

typedef struct {
    Remedy *items;
    size_t count, room;
} Remedies;

/* Those of each file whose library is named in `stack`. Failure is bad input; free them whatever the outcome.
 */
int remedies_read(const char *stack, Remedies *remedies);
void remedies_free(Remedies *remedies);

/* "A=1 B=2". The caller frees it. */
char *settings_text(const Pairs *settings);

/* Reads such words. */
bool settings_parse(char *words, Pairs *settings);

#endif
