/* Finds the libraries' symbols, also where the program loaded them while it ran, as Python does. */
#ifndef MINISCF_SYMBOLS_H
#define MINISCF_SYMBOLS_H

/* The definition that comes after miniscf's own wrapper, or NULL. */
void *symbol_next(const char *name);

/* The definition that the program itself would get, or NULL. Not for a name that miniscf wraps. */
void *symbol_find(const char *name);

#endif
