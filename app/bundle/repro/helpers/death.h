static const char *volatile open_call;

static void on_death(int number) {
    const char *how = number == SIGALRM ? "did not return in time" : number ? strsignal(number) : "called exit";
    dprintf(STDOUT_FILENO, "FAULT on rank %d: %s: %s\n", rank, open_call, how);
    _exit(1);
}
static void on_exit_call(void) {
    if (open_call) on_death(0);
}

/* Until the next time, a fatal signal, an exit or the end of these seconds is this call's fault. NULL is no
 * call. */
void entering(const char *call, unsigned seconds) {
    static int registered, fatal[] = {SIGALRM, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    if (!registered++) atexit(on_exit_call);
    for (int i = 0; i < 6; i++) signal(fatal[i], call ? on_death : SIG_DFL);
    open_call = call, alarm(seconds);
}
