/* The matrices that a list takes from Matrix Market files. Needs no MPI; every failure is bad input. */
#ifndef MINISCF_SAVED_H
#define MINISCF_SAVED_H

#include "kernels/list/list.h"
#include "kernels/replay/operand.h"

/* Where the list's file with this name lies. The caller frees it. */
char *saved_path(const List *list, const char *name);

/* Reads the file through, and keeps the entries that this rank holds. */
int saved_load(const List *list, const char *name, const Operand *operand);

/* Whether every file of the list can be read, and has the size that its call works on. */
int saved_check(const List *list);

#endif
