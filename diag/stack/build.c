#include "diag/stack/build.h"

#include "build_info.h" /* written by the Makefile */

const char stack_version[] = BUILD_VERSION;

json_t *stack_build(void) {
    return json_pack("{s:s, s:s, s:o, s:s, s:o, s:o}", "version", stack_version, "commit", BUILD_COMMIT, "cc",
                     text_json(BUILD_CC), "compiler", __VERSION__, "cflags", text_json(BUILD_CFLAGS), "libs",
                     text_json(BUILD_LIBS));
}
