#include "app/deck/shipped.h"

#include "build_info.h" /* written by the Makefile */
#include "diag/base/text.h"

#include <limits.h>
#include <unistd.h>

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

const char *shipped_deck(const char *name) {
    static char found[PATH_MAX];
    const char *bare = starts_with(name, "inputs/") ? name + strlen("inputs/") : name;
    if (access(name, F_OK) == 0 || strchr(bare, '/'))
        return name;
    char *path = shipped_path(bare);
    snprintf(found, sizeof found, "%s%s", path, strstr(bare, ".deck") ? "" : ".deck");
    free(path);
    return access(found, F_OK) == 0 ? found : name;
}
