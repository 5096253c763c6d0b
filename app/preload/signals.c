#include "app/preload/signals.h"

#include "diag/probe/backtrace.h"
#include "diag/probe/journal.h"
#include "diag/probe/probe.h"
#include "diag/probe/wrapper.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPARE_STACK = 1 << 20 };

static bool guarded[NSIG];
static struct sigaction wishes[NSIG]; /* the program's */
static int64_t calls_at_crash;

static int system_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    static int (*real)(int, const struct sigaction *, struct sigaction *);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "sigaction");
    return real(number, action, old);
}

static bool note_crash(int number, const siginfo_t *info) {
    ExitState *ending = &probe.log->head.exit;
    if (getpid() != probe.log->head.pid || ending->state != RANK_RUNNING)
        return false;
    ending->time = journal_time();
    calls_at_crash = probe.completed_calls;
    backtrace_keep_signal(number, info);
    ending->state = RANK_CRASHED;
    backtrace_keep(true);
    journal_flush();
    return true;
}

static void withdraw_crash(void) {
    ExitState *ending = &probe.log->head.exit;
    if (ending->state == RANK_CRASHED)
        ending->state = RANK_RUNNING;
    ending->signal = 0;
    ending->message[0] = ending->backtrace[0] = '\0';
}

/* The signal comes again once the handler has returned, so a core file shows the faulting instruction. */
static void die_by(int number, siginfo_t *info) {
    system_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number, info) != 0)
        raise(number);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
    const int saved_errno = errno;
    const struct sigaction wish = wishes[number];
    const bool noted = note_crash(number, info);
    errno = saved_errno;
    if (wish.sa_handler == SIG_DFL)
        return die_by(number, info);
    if ((unsigned)wish.sa_flags & SA_RESETHAND)
        wishes[number].sa_handler = SIG_DFL;
    if (wish.sa_flags & SA_SIGINFO)
        wish.sa_sigaction(number, info, context);
    else
        wish.sa_handler(number);
    /* A handler that returns and stays in place has dealt with it, as a garbage collector's does. abort ends
     * the process anyway. */
    if (noted && wishes[number].sa_handler != SIG_DFL && number != SIGABRT)
        withdraw_crash();
}

static int install(int number, const struct sigaction *wish) {
    struct sigaction ours = *wish;
    if (wish->sa_handler != SIG_IGN) {
        ours.sa_sigaction = on_fatal_signal;
        ours.sa_flags = (int)((unsigned)wish->sa_flags & ~SA_RESETHAND) | SA_SIGINFO | SA_ONSTACK;
    }
    wishes[number] = *wish;
    return system_sigaction(number, &ours, nullptr);
}

INTERPOSER int sigaction(int number, const struct sigaction *restrict action, struct sigaction *restrict old) {
    if (number <= 0 || number >= NSIG || !guarded[number])
        return system_sigaction(number, action, old);
    const struct sigaction before = wishes[number];
    const int status = action ? install(number, action) : 0;
    if (old)
        *old = before;
    return status;
}

/* The C library's own would go past the sigaction above. */
INTERPOSER sighandler_t signal(int number, sighandler_t handler) {
    static sighandler_t (*real)(int, sighandler_t);
    if (number > 0 && number < NSIG && guarded[number]) {
        const sighandler_t before = wishes[number].sa_handler;
        return install(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}) ? SIG_ERR
                                                                                                   : before;
    }
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "signal");
    return real(number, handler);
}

/* A stack overflow leaves no room for a handler. */
static void provide_spare_stack(void) {
    stack_t current;
    if (sigaltstack(nullptr, &current) != 0 || !(current.ss_flags & SS_DISABLE))
        return;
    void *stack =
        mmap(nullptr, SPARE_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack != MAP_FAILED)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SPARE_STACK}, nullptr);
}

void signals_start(void) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    provide_spare_stack();
    for (size_t i = 0; i < sizeof fatal / sizeof fatal[0]; i++) {
        struct sigaction wish;
        guarded[fatal[i]] = system_sigaction(fatal[i], nullptr, &wish) == 0 && install(fatal[i], &wish) == 0;
    }
}

/* Its handler may have left by longjmp. */
void signals_tick(void) {
    const ExitState *ending = &probe.log->head.exit;
    if (ending->state == RANK_CRASHED && probe.completed_calls > calls_at_crash + 10 &&
        journal_time() > ending->time + 1)
        withdraw_crash();
}
