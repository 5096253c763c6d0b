/* ScaLAPACK prints a line when a routine refuses an argument, and some of its drivers then carry on and report
 * success. The first such complaint goes into the log. */
#include "diag/probe/account.h"

#include <dlfcn.h>
#include <stdio.h>

INTERPOSER void pxerbla_(const int *context, const char *routine, const int *argument, size_t length) {
    void (*target)(const int *, const char *, const int *, size_t);
    ExitState *ending = &probe.log->head.exit;
    int used = 0;
    while (used < 12 && used < (int)length && routine[used] > ' ')
        used++;
    if (probe.on && !ending->id[0])
        snprintf(ending->id, sizeof ending->id, "%.*s %d", used, routine, *argument % 100000);
    *(void **)&target = dlsym(RTLD_NEXT, "pxerbla_");
    if (target)
        target(context, routine, argument, length);
}
