/* Where the program starts and leaves MPI. Each wrapper passes the call on as it came. */
#include "app/preload/host_state.h"
#include "app/preload/session.h"
#include "app/preload/steps.h"
#include "diag/probe/account.h"
#include "diag/probe/exit.h"

#include <mpi.h>
#include <unistd.h>

static void note_death(int64_t state, const char *format, int code) {
    ExitState *ending = &probe.log->head.exit;
    if (ending->state != RANK_RUNNING)
        return;
    const bool inside = steps_in_library();
    if (state == RANK_FATAL)
        snprintf(ending->id, sizeof ending->id, "%s", inside ? "library-error" : "crash");
    snprintf(ending->message, sizeof ending->message, format, inside ? "a library" : "the program", code);
    ending->time = journal_time();
    ending->state = state;
    exit_keep_backtrace(false);
    journal_flush();
}

/* A child of fork shares the journal, and must leave it alone. */
static void on_program_exit(int status, void *unused) {
    (void)unused;
    if (getpid() != probe.log->head.pid)
        return;
    probe.log->head.exit.signal = ENDING_EXITED | (status & 0xff);
    note_death(RANK_EXITED, "%s's call of exit(%d) before MPI_Finalize", status);
}

static int started(bool watched, int code) {
    if (watched && code == MPI_SUCCESS) {
        session_start();
        on_exit(on_program_exit, NULL);
    } else if (watched) {
        probe.on = false;
    }
    return code;
}

static int start(bool by_mpi_name, int *argc, char ***argv) {
    static MpiFunction function = {"MPI_Init"};
    int (*target)(int *, char ***);
    const bool watched = session_prepare();
    *(void **)&target = account_target(&function, by_mpi_name);
    return started(watched, target(argc, argv));
}

static int start_threaded(bool by_mpi_name, int *argc, char ***argv, int wanted, int *given) {
    static MpiFunction function = {"MPI_Init_thread"};
    int (*target)(int *, char ***, int, int *);
    const bool watched = session_prepare();
    *(void **)&target = account_target(&function, by_mpi_name);
    const int code = target(argc, argv, wanted, given);
    probe.any_thread |= watched && code == MPI_SUCCESS && *given == MPI_THREAD_SERIALIZED;
    return started(watched, code);
}

static int finish(bool by_mpi_name) {
    static MpiFunction function = {"MPI_Finalize"};
    static bool finishing; /* a tool in front of the library calls back by the other name */
    int (*target)(void);
    *(void **)&target = account_target(&function, by_mpi_name);
    if (!probe.on || finishing)
        return target();
    finishing = true;
    HostState host_state;
    host_state_save(&host_state);
    session_finish();
    host_state_restore(&host_state);
    phase_begin("mpi_finalize");
    const bool counted = account_begin(&function);
    const int code = target();
    probe.log->head.exit.state = RANK_FINISHED;
    if (counted)
        account_end(0, NO_HANDLE);
    phase_end();
    probe.on = false;
    return code;
}

static int abort_job(bool by_mpi_name, MPI_Comm comm, int code) {
    static MpiFunction function = {"MPI_Abort"};
    int (*target)(MPI_Comm, int);
    *(void **)&target = account_target(&function, by_mpi_name);
    if (probe.on)
        note_death(RANK_FATAL, "%s called MPI_Abort with code %d", code);
    return target(comm, code);
}

INTERPOSER int MPI_Init(int *argc, char ***argv) {
    return start(true, argc, argv);
}

INTERPOSER int PMPI_Init(int *argc, char ***argv) {
    return start(false, argc, argv);
}

INTERPOSER int MPI_Init_thread(int *argc, char ***argv, int wanted, int *given) {
    return start_threaded(true, argc, argv, wanted, given);
}

INTERPOSER int PMPI_Init_thread(int *argc, char ***argv, int wanted, int *given) {
    return start_threaded(false, argc, argv, wanted, given);
}

INTERPOSER int MPI_Finalize(void) {
    return finish(true);
}

INTERPOSER int PMPI_Finalize(void) {
    return finish(false);
}

INTERPOSER int MPI_Abort(MPI_Comm comm, int code) {
    return abort_job(true, comm, code);
}

INTERPOSER int PMPI_Abort(MPI_Comm comm, int code) {
    return abort_job(false, comm, code);
}
