/* repro.c: a list of calls as a C program that needs nothing of miniscf. */
#ifndef MINISCF_REPRO_H
#define MINISCF_REPRO_H

#include "app/deck/symptom.h"
#include "app/deck/tied_list.h"

typedef struct {
    const TiedList *tied;
    Symptom symptom;     /* with no id where the run had no finding */
    bool resident;       /* the memory that grows is resident pages, and not allocations */
    double steps;        /* of the run */
    double seconds;      /* likewise */
    double slow_seconds; /* from which a call is slow */
    bool more_workspace_passes, has_settings;
} ReproCase;

typedef struct {
    char *source;  /* or NULL; the caller frees it */
    Phrase reason; /* why there is none */
    Phrase passed; /* what a right run says that it has seen */
    bool needs_scalapack, needs_elpa;
    bool queries; /* a call at fault takes its workspace from a query */
} Repro;

Repro repro_write(const ReproCase *job);

/* The distinct calls at fault, as a list has them, one a line; or NULL. The caller frees it. */
char *repro_calls_at_fault(const TiedList *tied, const Symptom *symptom);

#endif
