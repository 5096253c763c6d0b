#include "app/preload/death.h"

#include "app/preload/signals.h"
#include "app/preload/standstill.h"
#include "diag/probe/backtrace.h"
#include "diag/probe/interpose.h"
#include "diag/probe/journal.h"
#include "diag/probe/probe.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static MPI_Errhandler noting_handler;
static double hang_timeout;

/* A child of fork shares the journal, and must leave it alone. */
__attribute__((format(printf, 3, 4))) static void note_death(int64_t state, const char *finding,
                                                             const char *format, ...) {
    ExitState *ending = &probe.log->head.exit;
    if (ending->state != RANK_RUNNING || getpid() != probe.log->head.pid)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ending->message, sizeof ending->message, format, arguments);
    va_end(arguments);
    snprintf(ending->finding, sizeof ending->finding, "%s", finding);
    ending->time = journal_time();
    ending->state = state;
    backtrace_keep(false);
    journal_flush();
}

static const char *caller(void) {
    return interpose_in_library() ? "a library" : "the program";
}

static void on_program_exit(int status, void *) {
    if (getpid() != probe.log->head.pid)
        return;
    probe.log->head.exit.called_exit = true;
    probe.log->head.exit.exit_status = status & 0xff;
    note_death(RANK_EXITED, "", "%s's call of exit(%d) before MPI_Finalize", caller(), status);
}

void death_by_abort(int code) {
    note_death(RANK_FATAL, interpose_in_library() ? "library-error" : "crash",
               "%s called MPI_Abort with code %d", caller(), code);
}

/* Open MPI passes the function's name as well, and its own handler prints it. */
static void on_mpi_error(MPI_Comm *comm, int *code, ...) {
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    const bool hidden = interpose_hide_mpi(true);
    PMPI_Error_string(*code, text, &length);
    note_death(RANK_FATAL, "library-error", "MPI reported an error: %s", text);
    MPI_Comm_errhandler_function *fatal;
    *(void **)&fatal = symbol_find("ompi_mpi_errors_are_fatal_comm_handler");
    if (fatal) {
        va_list arguments;
        va_start(arguments, code);
        fatal(comm, code, va_arg(arguments, const char *), nullptr);
        va_end(arguments);
    }
    PMPI_Comm_set_errhandler(*comm, MPI_ERRORS_ARE_FATAL);
    PMPI_Comm_call_errhandler(*comm, *code);
    interpose_hide_mpi(hidden);
}

/* New communicators inherit it. */
static void replace_fatal_handler(MPI_Comm comm) {
    MPI_Errhandler current;
    if (PMPI_Comm_get_errhandler(comm, &current) != MPI_SUCCESS)
        return;
    if (current == MPI_ERRORS_ARE_FATAL)
        PMPI_Comm_set_errhandler(comm, noting_handler);
    PMPI_Errhandler_free(&current);
}

void death_before_error_handler(Frame *frame) {
    frame->hooked = frame->tracked->name[sizeof "MPI_Comm_" - 1] == 'g';
    if (!frame->hooked && noting_handler && (MPI_Errhandler)HANDLE_IN(frame->words[1]) == MPI_ERRORS_ARE_FATAL)
        frame->words[1] = (Word)(intptr_t)noting_handler; // NOLINT(performance-no-int-to-ptr)
}

/* The program will free what it gets, so MPI itself must hand that out. */
void death_after_error_handler(Frame *frame) {
    MPI_Comm comm = HANDLE_IN(frame->words[0]);
    MPI_Errhandler *handler = frame->words[1];
    if ((int)frame->result != MPI_SUCCESS || *handler != noting_handler)
        return;
    PMPI_Errhandler_free(handler);
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    PMPI_Comm_get_errhandler(comm, handler);
    PMPI_Comm_set_errhandler(comm, noting_handler);
}

void death_start(double timeout) {
    hang_timeout = timeout;
    backtrace_prepare();
    signals_start();
    standstill_start();
    on_exit(on_program_exit, nullptr);
    if (PMPI_Comm_create_errhandler(on_mpi_error, &noting_handler) != MPI_SUCCESS)
        return;
    replace_fatal_handler(MPI_COMM_WORLD);
    replace_fatal_handler(MPI_COMM_SELF);
}

void death_tick(void) {
    signals_tick();
    standstill_tick(hang_timeout);
}
