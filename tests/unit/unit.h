#ifndef MINISCF_UNIT_H
#define MINISCF_UNIT_H

#include "kernels/failure.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **)
#define assert_near(value, expected, within) assert_true(fabs((value) - (expected)) <= (within))

/* The path of a scratch file that holds these bytes until the next call. */
static inline const char *file_with_bytes(const void *bytes, size_t length) {
    static FILE *file;
    static char path[32];
    if (file)
        fclose(file);
    file = tmpfile();
    if (!file)
        abort();
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    fflush(file);
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    return path;
}

static inline const char *file_with(const char *text) {
    return file_with_bytes(text, strlen(text));
}

static inline void assert_refused(int status, const char *words) {
    assert_int_equal(status, 1);
    assert_string_equal(failure.id, BAD_INPUT);
    if (!strstr(failure.message, words))
        assert_string_equal(failure.message, words);
    failure_clear();
}

#endif
