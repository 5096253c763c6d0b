/* One finding (docs/findings.md), and what rules make it with. */
#ifndef MINISCF_FINDING_H
#define MINISCF_FINDING_H

#include "diag/base/numbers.h"

/* A value behind the message, under its name in the report. A real number that is not finite is unknown. */
typedef struct {
    const char *name;
    enum { FIGURE_COUNT, FIGURE_REAL, FIGURE_FLAG, FIGURE_TEXT, FIGURE_COUNTS } type;
    double value;
    Phrase text;
    Numbers counts;
} Figure;

/* Where some ranks stood. */
typedef struct {
    Phrase place;
    char *open_call;       /* with its arguments, or NULL */
    const char *backtrace; /* one frame a line */
    Numbers ranks;
} Position;

enum { MOST_FIGURES = 20, MOST_POSITIONS = 16 };

/* It owns its lists, message and open calls. The other texts must outlive it. */
typedef struct {
    const char *id;
    Numbers ranks;      /* those at fault, ascending; empty for none in particular */
    Phrase phase, call; /* "" where unknown */
    const char *next;   /* the next thing to try, or NULL */
    bool warning;       /* else it is a fault */
    Text message;
    Position at;         /* of the rank that the message is about; its backtrace is NULL if it has none */
    Position *positions; /* of all ranks, in a hang */
    size_t position_count;
    Figure figures[MOST_FIGURES];
    size_t figure_count;
} Finding;

/* Start it as {}. */
typedef struct {
    Finding *items;
    size_t count, room;
} Findings;

/* Appends a finding that takes `ranks` over. The pointer is valid until the next one is added. */
Finding *finding_add(Findings *findings, const char *id, Numbers ranks);

/* Either may be NULL. */
void finding_locate(Finding *finding, const char *phase, const char *call);

void finding_count(Finding *finding, const char *name, int64_t value);
void finding_real(Finding *finding, const char *name, double value);
void finding_flag(Finding *finding, const char *name, bool value);
void finding_text(Finding *finding, const char *name, const char *text);
void finding_counts(Finding *finding, const char *name, Numbers counts);

void findings_free(Findings *findings);

#endif
