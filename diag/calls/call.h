/* A call as a rank's log holds it, and the reading of a log. Nothing in a log is trusted. */
#ifndef MINISCF_CALL_H
#define MINISCF_CALL_H

#include "diag/base/text.h"
#include "diag/calls/constants.h"
#include "diag/probe/pack.h"

/* One number, or those of an array or a larger kind (constants.h). A workspace's size is followed by what the
 * routine's last query asked for. */
typedef struct {
    int64_t *items; /* NULL if the argument is not known, or means nothing in this call */
    int64_t count;
} Value;

typedef struct {
    const char *name;
    const Signature *signature;
    uint32_t id;        /* tells the distinct calls of one reader apart, from 0 */
    bool has_arguments; /* else the routine is only seen, or they could not be read or kept */
    Value values[MOST_ARGUMENTS + 1];
    char **files; /* NULL, or at the place of each matrix the file that holds it or NULL */
} Call;

/* In a list: a workspace's size that is the answer to the routine's last query, and one that is to be asked
 * for. */
#define SIZE_QUERIED (NAMED_BASE - 100)
#define SIZE_UNSTATED (NAMED_BASE - 101)

/* An empty value for an argument that the call lacks. */
Value call_value(const Call *call, const char *name);
int64_t call_integer(const Call *call, const char *name, int64_t otherwise);
double call_real(const Call *call, const char *name);

/* A real number as a log holds it. */
double logged_real(int64_t item);
int64_t real_logged(double real);

/* The communicator on which a call makes a grid. LOGGED_WORLD where that is not known, and for any other call.
 */
int64_t call_grid_parent(const Call *call);

/* Whether it only asks how much workspace it needs. */
bool call_is_query(const Call *call);

typedef struct CallReader CallReader;

/* The calls that it gives live until it is closed, and the rank must live as long. */
CallReader *call_reader_open(const Rank *rank);
void call_reader_close(CallReader *reader);

/* Starts on one of the log's areas, by default that of the beginning. */
void call_reader_seek(CallReader *reader, int area);

/* NULL at the area's end. */
const Call *call_reader_next(CallReader *reader);

/* Of the call that was given last: its time, if it was a solve; whether it only stands there as the maker of a
 * live handle. */
double call_reader_seconds(CallReader *reader);
bool call_reader_gave_maker(const CallReader *reader);

/* The library's routine or MPI call that had not returned (OPEN_ROUTINE, OPEN_MPI_CALL), or NULL. */
const Call *call_reader_open_call(CallReader *reader, int kind);

#endif
