/* Numbers the program's handles, lowest free number first, so that a loop logs the same calls each time round.
 * The numbers are those of diag/calls/constants.h. */
#ifndef MINISCF_HANDLES_H
#define MINISCF_HANDLES_H

#include "diag/calls/routine.h"

#include <stddef.h>

/* Call it after MPI_Init. */
void handles_start(void);

/* LOGGED_UNKNOWN for a handle that no logged call made. */
int handle_number(HandleKind kind, uintptr_t key);

/* Numbers a new handle, unless it is a predefined one. */
int handle_add(HandleKind kind, uintptr_t key);

/* MPI libraries give one value to all requests that were complete at once. So a call that may free handles
 * takes each out of the search, oldest first, and afterwards releases its number or puts it back. */
int handle_take(HandleKind kind, uintptr_t key);
void handle_release(HandleKind kind, int number);
void handle_put_back(HandleKind kind, int number);

/* Receives with MPI_ANY_SOURCE or MPI_ANY_TAG. */
void request_mark_wildcard(int number);
bool request_is_wildcard(int number);
bool requests_have_wildcard(void);

/* Keeps the entry of the call that made a handle, if it is short, for handles_each_maker. */
void handle_keep_maker(HandleKind kind, int number, const uint8_t *entry, size_t length);
void handles_each_maker(void (*act)(const uint8_t *entry, size_t length));

/* The size of a valid datatype. */
int datatype_bytes(uintptr_t key);

/* The null handle of a kind. */
extern uintptr_t null_handles[HANDLE_KINDS];

#endif
