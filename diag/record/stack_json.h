#ifndef MINISCF_STACK_JSON_H
#define MINISCF_STACK_JSON_H

#include "diag/base/json.h"
#include "diag/base/pairs.h"

/* A new reference: the pairs of diag/stack/stack.h as a manifest holds them. */
json_t *stack_json(const Pairs *stack);

#endif
