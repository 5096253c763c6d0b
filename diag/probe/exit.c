#include "diag/probe/exit.h"

#include "diag/probe/backtrace.h"
#include "diag/probe/journal.h"
#include "diag/probe/probe.h"
#include "diag/probe/sites.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define BACKTRACE_SIGNAL (SIGRTMAX - 3)
enum { REPORT_SECONDS = 20 };

static const char *record_folder;
static char claim_path[PATH_MAX], manifest_path[PATH_MAX];
static pthread_t main_thread;
static int final_status = 1;
static bool reported;
static void (*open_late_journal)(void);

/* A fresh process makes the report, since this one cannot be trusted any more. One rank does it; the others
 * that fail wait, as the launcher ends everything when the first of them leaves. */
void exit_print_report(void) {
    const int claim = open(claim_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat done = {};
    if (claim < 0) {
        while (stat(claim_path, &done) == 0 && done.st_size == 0)
            usleep(20000);
        return;
    }
    char *const words[] = {"miniscf", "report", (char *)record_folder, nullptr};
    pid_t child;
    if (write(STDOUT_FILENO, "\n", 1) == 1 &&
        posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, words, environ) == 0)
        waitpid(child, nullptr, 0);
    if (write(claim, "\n", 1) != 1)
        unlink(claim_path);
}

static void on_alarm(int) {
    _exit(final_status);
}

static void set_ending(int64_t state) {
    if (reported)
        _exit(final_status);
    sites_stop(); /* the thread that holds their lock may be stopped for good */
    probe.log->head.exit.state = state;
    probe.log->head.exit.time = journal_time();
    signal(SIGALRM, on_alarm);
    alarm(REPORT_SECONDS);
}

[[noreturn]] static void leave(void) {
    const RankHead *head = &probe.log->head;
    journal_flush();
    if (journal_is_stored() && access(manifest_path, R_OK) == 0)
        exit_print_report();
    else /* a full disk, or a folder that is local to this node */
        dprintf(STDERR_FILENO, "miniscf: rank %d on %s, in step %lld, %s: %s\n%s", (int)head->rank,
                head->node.host, (long long)head->step + 1, phase_current(), head->exit.message,
                head->exit.backtrace);
    _exit(1);
}

static void on_crash(int number, siginfo_t *info, void *) {
    set_ending(RANK_CRASHED);
    backtrace_keep_signal(number, info);
    backtrace_keep(true);
    leave();
}

static void on_early_exit(int status, void *) {
    ExitState *ending = &probe.log->head.exit;
    if (reported || getpid() != probe.log->head.pid)
        return;
    set_ending(RANK_EXITED);
    snprintf(ending->message, sizeof ending->message, "a library's call of exit(%d)", status);
    backtrace_keep(false);
    fflush(nullptr);
    leave();
}

static void on_fatal(void) {
    set_ending(RANK_FATAL);
    backtrace_keep(false);
    leave();
}

static void on_backtrace_request(int) {
    backtrace_keep(true);
    for (;;)
        pause(); /* the rank must stay where the report says it is */
}

[[noreturn]] void exit_hang(int state, const char *message, double patience) {
    set_ending(state);
    snprintf(probe.log->head.exit.message, sizeof probe.log->head.exit.message, "%s", message);
    pthread_kill(main_thread, BACKTRACE_SIGNAL);
    usleep(100000);
    if (open_late_journal && !journal_is_open())
        open_late_journal();
    journal_flush();
    usleep((useconds_t)(1e6 * patience));
    leave();
}

static void on_stop_signal(int number) {
    ExitState *ending = &probe.log->head.exit;
    if (number == SIGINT && ending->stop_signal == SIGINT)
        _exit(3);
    if (ending->stop_signal == 0 || ending->stop_signal == SIGUSR1) {
        ending->stop_signal = number;
        ending->stop_time = journal_time();
    }
}

void exit_catch_stop_signals(void) {
    static const int signals[] = {SIGUSR1, SIGTERM, SIGINT};
    const struct sigaction action = {.sa_handler = on_stop_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
        sigaction(signals[i], &action, nullptr);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a failed write, like a full disk */
}

void exit_on_early_hang(void (*open_journal)(void)) {
    open_late_journal = open_journal;
    main_thread = pthread_self();
    backtrace_prepare();
    sigaction(BACKTRACE_SIGNAL, &(struct sigaction){.sa_handler = on_backtrace_request}, nullptr);
}

void exit_catch_failures(const char *folder) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    static char spare_stack[1 << 17]; /* a stack overflow leaves none for the handler */
    record_folder = folder;
    snprintf(claim_path, sizeof claim_path, "%s/.reported", folder);
    snprintf(manifest_path, sizeof manifest_path, "%s/%s", folder, RECORD_MANIFEST);
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, nullptr);
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
        sigaction(signals[i], &action, nullptr);
    on_exit(on_early_exit, nullptr);
    probe.at_fatal = on_fatal;
}

void exit_finish(int status) {
    final_status = status;
    reported = true;
    probe.log->head.exit.state = RANK_FINISHED;
}
