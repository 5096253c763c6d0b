/* The files of inputs/, where they were installed, or else in the source tree that the program was built from.
 */
#ifndef MINISCF_SHIPPED_H
#define MINISCF_SHIPPED_H

/* The caller frees it. */
char *shipped_path(const char *name);

/* `name` itself if that file exists; else the example deck of that name, if there is one. Valid until the next
 * call. */
const char *shipped_deck(const char *name);

#endif
