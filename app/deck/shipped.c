#include "app/deck/shipped.h"

#include "build_info.h" /* written by the Makefile */
#include "diag/base/text.h"

char *shipped_path(const char *name) {
    char *program = realpath("/proc/self/exe", nullptr);
    char *beside = text_format("%.*s../share/miniscf/inputs", program ? (int)(basename(program) - program) : 0,
                               program ? program : "");
    char *installed = realpath(beside, nullptr),
         *path = text_format("%s/%s", installed ? installed : BUILD_INPUTS, name);
    free(installed);
    free(beside);
    free(program);
    return path;
}
