/* From a solve that was seen to the deck that repeats it. */
#ifndef MINISCF_REPLAY_H
#define MINISCF_REPLAY_H

#include "app/preload/solves.h"
#include "diag/base/json.h"

/* A new reference: the deck's keys, with the types that a record gives them. */
json_t *replay_keys(const Solve *solve);

/* Writes a deck of that name into the record's folder. */
void replay_write(const char *name, const Solve *solve, json_t *keys, Text *error);

/* Writes replay.deck for the dominant solve, if there is one, and brings the manifest into line with it.
 * `given` names the keys that the user set. */
void replay_describe(const json_t *defaults, const json_t *given, json_t *manifest, Text *error);

#endif
