/* A deck file and key=value words, turned into a Case. Needs no MPI; every failure is bad input. */
#ifndef MINISCF_DECK_H
#define MINISCF_DECK_H

#include "app/deck/keys.h"

typedef struct {
    Case c;
    int lines[MOST_KEYS]; /* where each key was set: its line in the file, FROM_COMMAND, or 0 for nowhere */
    const char *path;     /* of the file, or NULL; the caller keeps it alive */
} Deck;

enum { FROM_COMMAND = -1 };

/* Starts from the defaults. */
void deck_init(Deck *deck);

/* Reads a file. Keys that the command line has set are checked, but keep their values. */
int deck_read(Deck *deck, const char *path);

/* Takes one key=value word from the command line. */
int deck_assign(Deck *deck, const char *word);

bool deck_has(const Deck *deck, const char *key);

/* Bad input that starts with the place where `key` was set. Returns 1. */
int deck_fail(const Deck *deck, const char *key, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* New references: every key with its value, and the names of those that the user set. */
json_t *deck_json(const Deck *deck);
json_t *deck_given_json(const Deck *deck);

#endif
