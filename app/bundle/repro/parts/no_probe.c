/* Stands in for the probe in a reproducer whose verdict needs no measurement. Not part of the program. */
#include "diag/probe/phase.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* This verdict needs no measurement, so phases only name the parts of the work. */
void phase_begin(const char *) {}

void phase_end(void) {}

void phase_step(int64_t) {}

const char *phase_current(void) {
    return "";
}

[[noreturn]] void phase_fatal(const char *id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("verdict: %s: ", id);
    vprintf(format, arguments);
    va_end(arguments);
    puts("");
    fflush(stdout);
    _Exit(1);
}

void *own_array(int64_t count, size_t size) {
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        phase_fatal("memory-limit", "calloc refused %lld entries", (long long)count);
    return memory;
}

void *own_workspace(int64_t count, size_t size) {
    return own_array(count, size);
}

void own_free(void *memory) {
    free(memory);
}
