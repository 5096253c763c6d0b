/* The phases and files of a watched run. */
#ifndef MINISCF_WATCH_NAMES_H
#define MINISCF_WATCH_NAMES_H

#include "diag/base/text.h"

#define WATCH_ROOT "program"
#define WATCH_APPLICATION "application"
#define WATCH_REPLAY "replay.deck"
#define WATCH_SAVED "saved.deck"
#define WATCH_MATRIX "H.mtx"
#define WATCH_OVERLAP "S.mtx"
#define WATCH_INPUT "%s.%s.mtx" /* a routine and one of its matrices */

/* The seconds of a step, while no solves mark them. */
#define WATCH_TICK 0.1

/* Whether a phase is a watched program's call of a library routine, which its last part names. */
static inline bool phase_is_routine(const char *phase) {
    return starts_with(phase, WATCH_ROOT "/") &&
           !in_word_list(WATCH_APPLICATION " verify save other", basename(phase));
}

#endif
