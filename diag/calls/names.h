/* The words for MPI's predefined handles and named integers in the text form of a call. */
#ifndef MINISCF_NAMES_H
#define MINISCF_NAMES_H

#include "diag/calls/routine.h"

#include <stddef.h>

/* In the order of constants.h. */
typedef struct {
    const char *const *names;
    size_t count;
} Names;

typedef struct {
    const char *stem, *noun;
    Names predefined;
} HandleNames;

extern const HandleNames handle_names[HANDLE_KINDS];
extern const Names integer_names, assertion_names;

/* The word's place, in any case; or -1. */
int names_find(const Names *names, const char *word);

#endif
