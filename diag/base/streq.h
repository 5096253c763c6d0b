#ifndef MINISCF_STREQ_H
#define MINISCF_STREQ_H

#include <string.h>

static inline bool streq(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

#endif
