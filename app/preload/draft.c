#include "app/preload/draft.h"

#include "app/preload/session.h"
#include "diag/base/text.h"
#include "diag/probe/probe.h"

#include <errno.h>
#include <unistd.h>

static char *path_of(const char *name, bool draft) {
    return text_format(draft ? "%s/.%s.new" : "%s/%s", session.config->folder, name);
}

FILE *draft_open(const char *name) {
    char *path = path_of(name, true);
    FILE *file = session.rank == 0 ? fopen(path, "we") : nullptr;
    free(path);
    return file;
}

bool draft_close(FILE *file, const char *name) {
    SolveLog *log = &probe.log->head.solves;
    bool whole = file && !ferror(file);
    whole = file && fclose(file) == 0 && whole;
    if (!whole && session.rank == 0 && !log->save_error[0])
        snprintf(log->save_error, sizeof log->save_error, "cannot write %s: %s", name, strerror(errno));
    return whole;
}

void draft_settle(const char *name, bool keep) {
    char *draft = path_of(name, true), *path = path_of(name, false);
    if (session.rank == 0 && (!keep || (rename(draft, path) != 0 && errno != ENOENT)))
        unlink(draft);
    free(path);
    free(draft);
}
