/* From a sweep's words to its points. Every failure is bad input. */
#ifndef MINISCF_POINTS_H
#define MINISCF_POINTS_H

#include "app/deck/keys.h"
#include "app/search/launch.h"

enum { SWEEP_MOST_LAUNCHES = 100000 };

/* Fills in a sweep's manifest: "title", "axes", "work_exponent" and "points". Each point is checked as run
 * would check it. */
int points_build(int count, char **words, const char *launcher, bool weak, json_t *manifest);

/* Checks a deck and key=value words as run would. */
int points_check(const json_t *words, int64_t ranks);

/* Borrows from the point. */
Launch points_launch(const json_t *point);

#endif
