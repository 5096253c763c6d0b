/* A counter of MPI calls that shares nothing with miniscf, for check-programs. It is preloaded in front of
 * everything, and appends "name count" lines to the file COUNTS at exit. The script that builds it adds a
 * COUNTED line for each function that the MPI library exports to C or Fortran. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No MPI function takes more than 14 arguments, and each is an integer or a pointer. */
#define PARAMETERS                                                                                             \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m,    \
        long n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

typedef struct Count {
    const char *name;
    long calls;
    long (*next)(PARAMETERS);
    struct Count *older;
} Count;

static Count *newest;
static thread_local int depth;

/* What the probe asks of MPI is no call of the program's. */
static int is_probe(const void *caller) {
    Dl_info place;
    return dladdr(caller, &place) && strstr(place.dli_fname, "miniscf") != nullptr;
}

long count_call(Count *count, const void *caller, PARAMETERS);

long count_call(Count *count, const void *caller, PARAMETERS) {
    if (!count->next) {
        *(void **)&count->next = dlsym(RTLD_NEXT, count->name);
        count->older = newest;
        newest = count;
    }
    if (depth == 0 && !is_probe(caller))
        __atomic_fetch_add(&count->calls, 1, __ATOMIC_RELAXED);
    depth++;
    const long result = count->next(ARGUMENTS);
    depth--;
    return result;
}

__attribute__((destructor)) static void write_counts(void) {
    const char *path = getenv("COUNTS");
    FILE *out = newest && path ? fopen(path, "a") : nullptr;
    if (!out)
        return;
    setvbuf(out, nullptr, _IOLBF, 0);
    for (const Count *count = newest; count; count = count->older)
        fprintf(out, "%s %ld\n", count->name, count->calls);
    fclose(out);
}

#define COUNTED(function)                                                                                      \
    long function(PARAMETERS) {                                                                                \
        static Count count = {.name = #function};                                                              \
        return count_call(&count, __builtin_return_address(0), ARGUMENTS);                                     \
    }
