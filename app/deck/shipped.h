/* The files of inputs/, where they were installed, or else in the source tree that the program was built from.
 */
#ifndef MINISCF_SHIPPED_H
#define MINISCF_SHIPPED_H

/* The caller frees it. */
char *shipped_path(const char *name);

#endif
