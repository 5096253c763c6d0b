#include "app/preload/standstill.h"

#include "diag/probe/backtrace.h"
#include "diag/probe/probe.h"
#include "diag/stack/stack.h"

#include <errno.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define BACKTRACE_SIGNAL (SIGRTMAX - 4)

static long thread_id;
static long blocked_in = -1; /* the number of the system call that the thread was found in */
static _Atomic bool answered;

void standstill_start(void) {
    thread_id = syscall(SYS_gettid);
}

/* SA_RESTART does not cover sleep, pause or poll, and a program that only sleeps must not be woken. This does
 * for them what the kernel does for the others: it steps back to the instruction that made the call. */
static void resume_system_call(ucontext_t *context) {
#ifdef __x86_64__
    enum { SYSCALL_BYTES = 2 };
    greg_t *registers = context->uc_mcontext.gregs;
    if (blocked_in >= 0 && registers[REG_RAX] == -EINTR &&
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a register holds the address
        memcmp((const char *)registers[REG_RIP] - SYSCALL_BYTES, "\x0f\x05", SYSCALL_BYTES) ==
            0) { // NOLINT(performance-no-int-to-ptr)
        registers[REG_RIP] -= SYSCALL_BYTES;
        registers[REG_RAX] = blocked_in;
    }
#else
    (void)context;
#endif
}

static void on_request(int, siginfo_t *, void *context) {
    const int saved_errno = errno;
    backtrace_keep(true);
    resume_system_call(context);
    answered = true;
    errno = saved_errno;
}

static long system_call_now(void) {
    char text[256], *path = text_format("/proc/self/task/%ld/syscall", thread_id), *end;
    const long number = strtol(stack_read_file("", path, text, sizeof text), &end, 10);
    free(path);
    return end > text ? number : -1;
}

/* The signal is borrowed only if the program has no use for it. If it is blocked, the handler must stay. */
static void request_backtrace(void) {
    const struct sigaction ours = {.sa_sigaction = on_request, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;
    if (sigaction(BACKTRACE_SIGNAL, nullptr, &before) != 0 || before.sa_handler != SIG_DFL ||
        sigaction(BACKTRACE_SIGNAL, &ours, nullptr) != 0)
        return;
    answered = false;
    blocked_in = system_call_now();
    syscall(SYS_tgkill, getpid(), thread_id, BACKTRACE_SIGNAL);
    for (int look = 0; look < 50 && !answered; look++)
        usleep(1000);
    if (answered)
        sigaction(BACKTRACE_SIGNAL, &before, nullptr);
}

void standstill_tick(double timeout) {
    static bool taken;
    RankHead *head = &probe.log->head;
    const bool still = timeout > 0 && head->heartbeat - head->last_progress >= 0.75 * timeout;
    if (head->exit.state != RANK_RUNNING || still == taken)
        return;
    if (still)
        request_backtrace();
    else
        head->exit.backtrace[0] = '\0';
    taken = still;
}
