/* The routines that are named, counted and timed, but have no row. Names have spaces between them. */
#ifndef MINISCF_SEEN_H
#define MINISCF_SEEN_H

/* What follows p and the letter of a precision, and the letters that each has. */
typedef struct {
    const char *precisions, *stems;
} SeenFamily;
extern const SeenFamily seen_families[];

extern const char seen_blacs[];

/* Patterns for fnmatch. */
extern const char local_routines[]; /* that do not communicate */
extern const char real_valued[];    /* that return a floating-point number */
bool seen_matches(const char *patterns, const char *name);

/* ELPA's name for a routine in its symbols, and ours. */
typedef struct {
    const char *stem, *name;
} ElpaRoutine;
extern const ElpaRoutine elpa_typed_routines[];
extern const char elpa_c_routines[];

#endif
