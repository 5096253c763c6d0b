/* The phases and files of a watched run. */
#ifndef MINISCF_WATCH_NAMES_H
#define MINISCF_WATCH_NAMES_H

#define WATCH_ROOT "program"
#define WATCH_APPLICATION "application"
#define WATCH_REPLAY "replay.deck"
#define WATCH_SAVED "saved.deck"
#define WATCH_MATRIX "H.mtx"
#define WATCH_OVERLAP "S.mtx"

/* The seconds of a step, while no solves mark them. */
#define WATCH_TICK 0.1

#endif
