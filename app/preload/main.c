/* The library that watch preloads. It comes into every process that the command starts, scripts included, and
 * does nothing until one of them calls MPI_Init. */
#include "app/preload/death.h"
#include "app/preload/library_call.h"
#include "app/preload/session.h"
#include "diag/probe/interpose.h"
#include "diag/probe/journal.h"
#include "diag/probe/timeline.h"
#include "diag/probe/watch_names.h"
#include "diag/stack/stack.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

static WatchConfig config;
static bool watched, met_mpi;

/* Takes back what the command wrote, so that the folder can be used again. */
static void discard_record(void) {
    static const char *const files[] = {RECORD_MANIFEST, WATCH_REPLAY, WATCH_SAVED};
    for (size_t i = 0; i < sizeof files / sizeof files[0] && stack_rank() == 0; i++) {
        char *path = text_format("%s/%s", config.folder, files[i]);
        unlink(path);
        free(path);
    }
}

/* Handles and statuses are laid out differently in another MPI library, and a replay would test the wrong one.
 */
static void refuse_other_mpi(void) {
    char *file = stack_mpi_file();
    if (!streq(file, config.mpi)) {
        Pairs theirs = {};
        stack_describe_mpi(&theirs);
        discard_record();
        watch_refuse(
            text_format("%s uses %s from %s, and this miniscf another MPI library, %s. "
                        "Rebuild miniscf with the program's MPI and ScaLAPACK: "
                        "make BUILD=build-other CC=/path/to/its/mpicc (install.md in the manual has more)",
                        program_invocation_short_name, pairs_get(&theirs, "mpi/name"), file, config.mpi));
    }
    free(file);
}

static void before_call(Frame *frame) {
    const Role role = frame->tracked->signature.role;
    if (role == ROLE_INIT && !met_mpi) {
        met_mpi = frame->hooked = true;
        refuse_other_mpi();
        config_withdraw(&config);
        session_prepare(&config);
    } else if (!session.running) {
        return;
    } else if (role == ROLE_FINALIZE) {
        frame->hooked = true;
        session_finish();
    } else if (role == ROLE_ERROR_HANDLER) {
        death_before_error_handler(frame);
    } else if (role != ROLE_INIT) {
        library_call_before(frame);
    }
}

static void after_call(Frame *frame) {
    const Role role = frame->tracked->signature.role;
    if (!frame->hooked)
        return;
    if (role == ROLE_INIT)
        session_start((int)frame->result == MPI_SUCCESS);
    else if (role == ROLE_FINALIZE)
        session_end();
    else if (role == ROLE_ERROR_HANDLER)
        death_after_error_handler(frame);
    else
        library_call_after(frame);
}

/* The clock's thread alone would miss a program that is over in a moment. */
static void now_and_then(void) {
    if (session.running)
        timeline_tick();
}

/* AddressSanitizer refuses to start behind a preloaded library, lest that take malloc from it. This one passes
 * every call on. A program's own options come first. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
INTERPOSER const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}

/* A program that loads MPI while it runs is judged as it calls MPI_Init. */
__attribute__((constructor)) static void before_main(void) {
    watched = config_import(&config);
    if (!watched)
        return;
    if (dlsym(RTLD_NEXT, "PMPI_T_cvar_get_num"))
        refuse_other_mpi();
    dlerror();
    interpose_start((CallHooks){before_call, after_call, death_by_abort, now_and_then});
}

static bool holds_journal(void) {
    DIR *directory = opendir(config.folder);
    const struct dirent *entry = nullptr;
    while (directory && (entry = readdir(directory)) && journal_file_kind(entry->d_name) == JOURNAL_FILES)
        continue;
    if (directory)
        closedir(directory);
    return entry != nullptr;
}

/* A script may have left the work to a child, whose journal is then there. */
__attribute__((destructor)) static void after_main(void) {
    if (met_mpi) {
        session_close();
    } else if (watched && stack_rank() == 0 && config.numbers.pid == getpid() && !holds_journal()) {
        discard_record();
        dprintf(STDERR_FILENO,
                "miniscf: nothing was recorded, as %s never called MPI_Init of a shared MPI library\n",
                program_invocation_short_name);
    }
}
