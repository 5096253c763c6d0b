#ifndef MINISCF_BUILD_H
#define MINISCF_BUILD_H

#include "diag/base/json.h"

extern const char stack_version[];

/* A new reference: how this program was built. */
json_t *stack_build(void);

#endif
