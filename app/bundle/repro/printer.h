/* What the files that print a reproducer share. */
#ifndef MINISCF_PRINTER_H
#define MINISCF_PRINTER_H

#include "app/bundle/repro/paste.h"
#include "app/bundle/repro/repro.h"
#include "kernels/replay/operand.h"
#include "kernels/replay/pattern.h"

/* Bounds in bytes on a datatype: on its extent, and on how far from its origin it reaches. */
typedef struct {
    double size, extent, reach;
    bool negative;
} TypeBounds;

/* A check that has to wait until a request is complete. */
typedef struct {
    int64_t request;
    const ListLine *line; /* that made the request, or NULL once it is done */
    char *code;
} LateCheck;

typedef struct {
    const ReproCase *job;
    const List *list;
    Sign sign;
    Phrase obstacle; /* why the fault cannot be shown, or "" */
    bool helpers[HELPERS];
    char precisions[8]; /* of its matrices; the first is that of the call at fault */
    char checked_precision;
    Index prototypes, variables; /* declarations, before main and at its start */
    Index buffers;               /* names */
    double *buffer_bytes;
    size_t buffer_room;
    bool negative_offsets;
    TypeBounds *types;
    bool *commutes; /* for each operator */
    LateCheck *late;
    size_t late_count, late_room;
    int judged, declaring; /* lines so far: that are checked or watched, and that have variables of their own */
    bool one_scope;        /* those variables cannot clash, and need not be freed */

    const ListLine *line; /* the one being printed */
    const Call *call;
    bool at_fault, declares;
    Text code; /* its statements */
} Printer;

/* printer.c */
void say(Printer *printer, const char *format, ...) __attribute__((format(printf, 2, 3))); /* one statement */
void declare(Index *declarations, const char *format, ...) __attribute__((format(printf, 2, 3)));
void give_up(Printer *printer, const char *reason);
void say_call(Printer *printer, const char *statement); /* with what watches a call at fault */
void add_wrapped(Text *out, int depth, const char *statements);
char *rank_condition(const List *list, const ListLine *line); /* NULL for all ranks; the caller frees it */
Phrase handle_word(Printer *printer, HandleKind kind, int64_t number);
Phrase number_word(double complex number);

static inline const LineTies *line_ties(const Printer *printer) {
    return &printer->job->tied->ties.lines[printer->line - printer->list->lines];
}

/* buffers.c */
typedef struct {
    Phrase sent, received, expected;
    double sent_bytes, received_bytes;
} Buffers;
void bounds_of_new_type(Printer *printer, Call *call); /* it may draw the call's displacements together */
TypeBounds bounds_of(const Printer *printer, int64_t type);
Buffers buffers_of_call(const Printer *printer, bool checked);
const char *buffer_use(Printer *printer, const Phrase *name, double bytes);
void buffers_declare(const Printer *printer, Text *out);
void add_array(Printer *printer, const Argument *argument, Value value, Text *text);

/* mpi_call.c and mpi_check.c. The check's first part is said, and the part after the call is returned. */
void print_mpi_call(Printer *printer);
char *typed_reduction_check(Printer *printer, const Buffers *buffers, const char *me); /* reduction_check.c */
bool mpi_is_checked(const Printer *printer);
char *mpi_check(Printer *printer, const Buffers *buffers);

/* library_call.c and library_check.c. `call` has the matrices: it is the twin of a call of ELPA's. */
void print_library_call(Printer *printer);
char *library_check(Printer *printer, const Call *call, const char *count);

#endif
