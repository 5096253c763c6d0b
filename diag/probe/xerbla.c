/* ScaLAPACK prints a line when a routine refuses an argument, and some of its drivers then carry on and report
 * success. The first such complaint goes into the log. */
#include "diag/probe/probe.h"
#include "diag/probe/symbols.h"
#include "diag/probe/wrapper.h"

#include <stdio.h>

INTERPOSER void pxerbla_(const int *context, const char *routine, const int *argument, size_t length) {
    void (*target)(const int *, const char *, const int *, size_t);
    Xerbla *first = &probe.log->head.xerbla;
    int used = 0;
    while (used < 12 && used < (int)length && routine[used] > ' ')
        used++;
    if (probe.on && !first->routine[0]) {
        first->argument = *argument;
        snprintf(first->routine, sizeof first->routine, "%.*s", used, routine);
    }
    *(void **)&target = symbol_next("pxerbla_");
    if (target)
        target(context, routine, argument, length);
}
