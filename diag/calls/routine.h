/* The table of routines. A row gives a routine's names and its arguments; the wrapper, the log entry and the
 * text form all come from it. Routines without a row are seen too: they are named, counted and timed. */
#ifndef MINISCF_ROUTINE_H
#define MINISCF_ROUTINE_H

#include <stdint.h>

typedef enum {
    ROLE_LOCAL, /* asks or sets something on this rank alone: counted, and not listed */
    ROLE_OTHER, /* listed, and matched with no other rank's call */
    ROLE_INIT,
    ROLE_FINALIZE,
    ROLE_ABORT,
    ROLE_ERROR_HANDLER,
    ROLE_SEND,
    ROLE_RECEIVE,
    ROLE_SEND_RECEIVE,
    ROLE_START,    /* persistent requests */
    ROLE_COMPLETE, /* waits and tests */
    ROLE_COLLECTIVE,
    /* The rest are collective on a BLACS grid or ELPA's. */
    ROLE_GRID,
    ROLE_MOVE,
    ROLE_CHOLESKY, /* of an overlap if an eigensolve follows, else a linear solve */
    ROLE_REDUCTION,
    ROLE_TRIANGULAR_SOLVE,
    ROLE_LINEAR_SOLVE,
    ROLE_EIGENSOLVE,
    ROLE_MATRIX /* any other */
} Role;

typedef enum {
    HANDLE_COMM,
    HANDLE_GROUP,
    HANDLE_TYPE,
    HANDLE_REQUEST,
    HANDLE_OP,
    HANDLE_WINDOW,
    HANDLE_MESSAGE,
    HANDLE_GRID, /* BLACS's context, or ELPA's object */
    HANDLE_KINDS
} HandleKind;

/* The families of MPI's named integers, whose values differ between libraries. */
typedef enum { FAMILY_RANK, FAMILY_TAG, FAMILY_COLOR, FAMILY_SPLIT, FAMILY_LOCK, FAMILY_ORDER } ConstantFamily;

typedef enum {
    ARG_END,
    ARG_UNLOGGED, /* an address, or a result that no later call depends on */
    ARG_INTEGER,
    ARG_COUNT, /* or a displacement: an integer that only an overflow makes negative */
    ARG_ADDRESS_SIZED,
    ARG_CONSTANT,
    ARG_ASSERTION,
    ARG_LETTER,
    ARG_REAL,
    ARG_SCALAR, /* real or complex, as the routine is */
    ARG_BUFFER,
    ARG_INTEGERS,
    ARG_COUNTS,
    ARG_ADDRESSES,
    ARG_DATATYPES,
    ARG_HANDLE,
    ARG_POINTED_HANDLE,
    ARG_FREED_HANDLE,
    ARG_REQUESTS,       /* that are started, or all waited for */
    ARG_MATRIX,         /* four words: the array, the first row and column, and the descriptor */
    ARG_WORKSPACE_SIZE, /* -1 asks for it */
    ARG_GRID_MAP,
    /* These are known only after the call. */
    ARG_NEW_HANDLE,
    ARG_SOME_REQUESTS, /* of which those that completed are logged */
    ARG_STATUS,        /* the source and tag that each wildcard matched */
    ARG_WORKSPACE,     /* the answer to a query */
    ARG_RESULT,        /* an integer that the routine sets */
    /* These say whether a poll succeeded, and what it completed. */
    ARG_FLAG,
    ARG_INDEX,
    ARG_OUTCOUNT
} ArgumentKind;

/* How many entries an array has. */
typedef enum {
    LENGTH_ONE,
    LENGTH_FIRST_INTEGER, /* the routine's first integer or count says */
    LENGTH_TRIPLES,       /* three times that */
    LENGTH_LAST_INTEGER,  /* the integer just before it says */
    LENGTH_PEERS,         /* the communicator's size, or its remote group's */
    LENGTH_GROUP,         /* the size of its local group */
    LENGTH_SOURCES,       /* neighbours in its topology */
    LENGTH_DESTINATIONS,
    LENGTH_DIMENSIONS,
    LENGTH_EDGES,  /* the last entry of the array before it says */
    LENGTH_DEGREES /* the sum of the array before it */
} ArrayLength;

/* When an argument is there, or means anything. */
enum {
    ONLY_COMPLEX = 1,
    ONLY_REAL = 2,
    ONLY_BLOCKING = 4,
    ONLY_AT_ROOT = 8,
    UNLESS_INTER_ROOT = 16, /* not in the root's own group of an intercommunicator */
    UNLESS_IN_PLACE = 32,   /* the buffer before it is not MPI_IN_PLACE */
    ONLY_WITH_VECTORS = 64, /* jobz is V */
    COUNTS_BYTES = 128,     /* this count, with the next datatype, gives the call's bytes */
    IN_OBJECT = 256,        /* it is not passed: ELPA's object holds it */
    ONCE_SET_UP = 512       /* and does so only after the call */
};

typedef struct {
    const char *name; /* in the MPI standard or the library's source */
    uint8_t kind;     /* ArgumentKind */
    uint8_t detail;   /* its HandleKind, ConstantFamily or ArrayLength */
    uint16_t only;
} Argument;

enum { MOST_ARGUMENTS = 30 };

typedef struct {
    const char *names; /* with spaces between them */
    Role role;
    Argument arguments[MOST_ARGUMENTS];
    const char *nonblocking, *persistent; /* the names that take a new request after the same arguments */
    const char *solver;                   /* the deck's word for it */
} Routine;

/* Each ends with an empty row. */
extern const Routine mpi_routines[], library_routines[];

/* A row as one of its names has it. */
typedef struct {
    const Routine *routine; /* NULL if the routine is only seen */
    Role role;
    bool is_mpi, is_elpa, nonblocking, persistent;
    char precision; /* s, d, c, z or i for ScaLAPACK's, else 0 */
    int count;
    Argument arguments[MOST_ARGUMENTS + 1];
    uint8_t words[MOST_ARGUMENTS + 1]; /* where each starts among the machine words of a call */
} Signature;

void signature_of(const char *name, Signature *signature);

/* Whether a replay makes the routine's calls. */
bool routine_is_replayed(const char *name);

/* The argument's place, or -1. */
int signature_find(const Signature *signature, const char *name);
int signature_find_kind(const Signature *signature, ArgumentKind kind);

/* The place of the argument that ScaLAPACK's error number names, or -1. A matrix counts as four. */
int signature_numbered(const Signature *signature, int64_t number);

/* MPI 3 has dropped three of the names under which older programs make datatypes. This gives today's. */
const char *routine_current_name(const char *name);

static inline bool argument_is_array(const Argument *argument) {
    const int kind = argument->kind;
    return (kind >= ARG_INTEGERS && kind <= ARG_DATATYPES) || kind == ARG_REQUESTS ||
           kind == ARG_SOME_REQUESTS || kind == ARG_GRID_MAP;
}

static inline bool argument_is_late(const Argument *argument) {
    return argument->kind >= ARG_NEW_HANDLE;
}

static inline bool argument_is_logged_late(const Argument *argument) {
    return argument_is_late(argument) || (argument->only & ONCE_SET_UP);
}

#endif
