/* The words in which rows are written. Each takes the argument's name, and may take `.only = ...` after it. */
#ifndef MINISCF_ROWS_H
#define MINISCF_ROWS_H

#include "diag/calls/routine.h"

// clang-format off
#define ARGUMENT(kind, detail, name, ...) {#name, kind, detail, __VA_ARGS__}
#define UNLOGGED(...)              ARGUMENT(ARG_UNLOGGED, 0, __VA_ARGS__, )
#define INTEGER(...)               ARGUMENT(ARG_INTEGER, 0, __VA_ARGS__, )
#define COUNT(...)                 ARGUMENT(ARG_COUNT, 0, __VA_ARGS__, )
#define ADDRESS_SIZED(...)         ARGUMENT(ARG_ADDRESS_SIZED, 0, __VA_ARGS__, )
#define RANK(...)                  ARGUMENT(ARG_CONSTANT, FAMILY_RANK, __VA_ARGS__, )
#define TAG(...)                   ARGUMENT(ARG_CONSTANT, FAMILY_TAG, __VA_ARGS__, )
#define CONSTANT(family, ...)      ARGUMENT(ARG_CONSTANT, family, __VA_ARGS__, )
#define ASSERTION(...)             ARGUMENT(ARG_ASSERTION, 0, __VA_ARGS__, )
#define BUFFER(...)                ARGUMENT(ARG_BUFFER, 0, __VA_ARGS__, )
#define INTEGERS(length, ...)      ARGUMENT(ARG_INTEGERS, length, __VA_ARGS__, )
#define COUNTS(length, ...)        ARGUMENT(ARG_COUNTS, length, __VA_ARGS__, )
#define ADDRESSES(length, ...)     ARGUMENT(ARG_ADDRESSES, length, __VA_ARGS__, )
#define DATATYPES(length, ...)     ARGUMENT(ARG_DATATYPES, length, __VA_ARGS__, )
#define COMM(...)                  ARGUMENT(ARG_HANDLE, HANDLE_COMM, __VA_ARGS__, )
#define GROUP(...)                 ARGUMENT(ARG_HANDLE, HANDLE_GROUP, __VA_ARGS__, )
#define DATATYPE(...)              ARGUMENT(ARG_HANDLE, HANDLE_TYPE, __VA_ARGS__, )
#define OP(...)                    ARGUMENT(ARG_HANDLE, HANDLE_OP, __VA_ARGS__, )
#define WINDOW(...)                ARGUMENT(ARG_HANDLE, HANDLE_WINDOW, __VA_ARGS__, )
#define GRID(...)                  ARGUMENT(ARG_HANDLE, HANDLE_GRID, __VA_ARGS__, )
#define POINTED(handle, ...)       ARGUMENT(ARG_POINTED_HANDLE, handle, __VA_ARGS__, )
#define NEW(handle, ...)           ARGUMENT(ARG_NEW_HANDLE, handle, __VA_ARGS__, )
#define FREED(handle, ...)         ARGUMENT(ARG_FREED_HANDLE, handle, __VA_ARGS__, )
#define REQUESTS(length, ...)      ARGUMENT(ARG_REQUESTS, length, __VA_ARGS__, )
#define SOME_REQUESTS(length, ...) ARGUMENT(ARG_SOME_REQUESTS, length, __VA_ARGS__, )
#define STATUS(...)                ARGUMENT(ARG_STATUS, LENGTH_ONE, __VA_ARGS__, )
#define STATUSES(...)              ARGUMENT(ARG_STATUS, LENGTH_FIRST_INTEGER, __VA_ARGS__, )
#define FLAG(...)                  ARGUMENT(ARG_FLAG, 0, __VA_ARGS__, )
#define INDEX(...)                 ARGUMENT(ARG_INDEX, 0, __VA_ARGS__, )
#define OUTCOUNT(...)              ARGUMENT(ARG_OUTCOUNT, 0, __VA_ARGS__, )

#define LETTER(...)                ARGUMENT(ARG_LETTER, 0, __VA_ARGS__, )
#define REAL(...)                  ARGUMENT(ARG_REAL, 0, __VA_ARGS__, )
#define SCALAR(...)                ARGUMENT(ARG_SCALAR, 0, __VA_ARGS__, )
#define MATRIX(...)                ARGUMENT(ARG_MATRIX, 0, __VA_ARGS__, )
#define RESULT(...)                ARGUMENT(ARG_RESULT, 0, __VA_ARGS__, )
#define GRID_MAP(...)              ARGUMENT(ARG_GRID_MAP, 0, __VA_ARGS__, )
/* An array and its length. */
#define WORKSPACE(array, size, only) ARGUMENT(ARG_WORKSPACE, 0, array, only), ARGUMENT(ARG_WORKSPACE_SIZE, 0, size, only)
// clang-format on

#endif
