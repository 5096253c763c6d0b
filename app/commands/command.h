/* The commands. Each takes the words after its name and returns the exit status. */
#ifndef MINISCF_COMMAND_H
#define MINISCF_COMMAND_H

#include "app/deck/deck.h"
#include "diag/record/record.h"

typedef struct {
    const char *name;
    int (*run)(int count, char **words);
    const char *usage, *summary;
    const char *help; /* whole lines */
    bool takes_keys;
} Command;

extern const Command command_run, command_plan, command_report, command_sweep, command_compare, command_shrink,
    command_bundle, command_watch, command_check, command_tune;

enum { EXIT_BAD_INPUT = 2 };

/* Prints the failure and returns EXIT_BAD_INPUT. */
int command_refuse(void);

/* An option that takes a value (`-o DIR`, `--format json`, `--format=json`), a `name=value` word that is no
 * deck key (if the name ends in '='), or, with `flag`, an option without a value. */
typedef struct {
    const char *name;
    const char **value;
    bool *flag;
} Option;

/* Takes the options, whose list ends with an empty one, out of `words`, and lowers *count. Bad input for any
 * other word that starts with a dash. */
int command_options(int *count, char **words, const Option *options);

/* Whether a word is key=value, and not the path of a deck. */
bool command_is_assignment(const char *word);

/* Reads [DECK] [key=value ...]. */
int command_deck(int count, char **words, Deck *deck);

/* Parses the value of an option or word as a whole number from 1 to `most`. Leaves *value alone if `text` is
 * NULL. */
int command_count(const char *name, const char *text, int64_t most, int64_t *value);

/* Parses a time such as 3m, of at least a second. */
int command_seconds(const char *name, const char *text, double *seconds);

/* Bad input unless `format` is one of the space-separated `formats`. */
int command_format(const char **format, const char *formats);

/* Turns an error of diag's, if there is one, into bad input, and frees it. Returns whether there was one. */
int command_fail_with(Text *error);

/* Prints a report in a format, frees it, and returns the exit status. `record` is NULL unless it is a run's. */
int command_print(json_t *report, const Record *record, const char *format, bool full);

#endif
