/* The reference PBLAS multiplies in panels of the width that PILAENV gives, 32, and its manual asks sites to
 * replace that routine. This one widens the panels for the warm solver's own calls, and for every other call
 * gives the library's answer, so that the solvers under test run as they would in the user's program. */
#include "kernels/warm/dense.h"

#include <dlfcn.h>

int pilaenv_(const int *context, const char *precision, size_t length);

static bool wide_panels;

void dense_use_wide_panels(bool wide) {
    wide_panels = wide;
}

int pilaenv_(const int *context, const char *precision, size_t length) {
    enum { REFERENCE_PANEL = 32, WIDE_PANEL = 128 };
    static int (*library)(const int *, const char *, size_t);
    if (wide_panels)
        return WIDE_PANEL;
    if (!library)
        *(void **)&library = dlsym(RTLD_NEXT, "pilaenv_");
    return library ? library(context, precision, length) : REFERENCE_PANEL;
}
