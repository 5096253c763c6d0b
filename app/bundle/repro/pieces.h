/* The product's own source, cut into top-level pieces, from which a reproducer takes those that it needs. The
 * cutting relies on the project's style: no conditional compilation outside functions, and static names that
 * differ between files. */
#ifndef MINISCF_PIECES_H
#define MINISCF_PIECES_H

#include "diag/base/text.h"

/* Appends to `includes` the system headers, and to `body` the declarations and definitions, that `roots` needs,
 * directly or not. With `measured` false, a stand-in replaces the probe. */
void pieces_gather(const char *roots, bool measured, Text *includes, Text *body);

#endif
