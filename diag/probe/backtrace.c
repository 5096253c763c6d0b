#include "diag/probe/backtrace.h"

#include "diag/probe/probe.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>

enum { MOST_FRAMES = 64 };

void backtrace_prepare(void) {
    void *frame;
    backtrace(&frame, 1);
}

/* dladdr and snprintf are not promised to work in a signal handler, but they take no lock of malloc's, and the
 * cause is in the journal before they run. */
void backtrace_keep(bool in_handler) {
    void *frames[MOST_FRAMES];
    const int count = backtrace(frames, MOST_FRAMES);
    char *text = probe.log->head.exit.backtrace;
    size_t room = sizeof probe.log->head.exit.backtrace;
    Dl_info self = {0}, frame;
    dladdr(&probe, &self);
    bool in_probe = true; /* the innermost frames are those that got here */
    for (int i = 0; i < count; i++) {
        /* A return address may lie just past the end of its function. */
        if (!dladdr((char *)frames[i] - 1, &frame) || (in_probe && frame.dli_fbase == self.dli_fbase))
            continue;
        in_probe = false;
        if (frame.dli_fbase == self.dli_fbase && !frame.dli_sname) /* the wrappers, and static functions */
            continue;
        if (in_handler) { /* the first frame that is not ours is the signal's return path */
            in_handler = false;
            continue;
        }
        const char *slash = strrchr(frame.dli_fname, '/');
        const char *base = frame.dli_sname ? frame.dli_saddr : frame.dli_fbase;
        const size_t length =
            (size_t)snprintf(text, room, "%s+0x%tx (%s)\n", frame.dli_sname ? frame.dli_sname : "",
                             (const char *)frames[i] - base,
                             frame.dli_fbase == self.dli_fbase ? "miniscf"
                             : slash                           ? slash + 1
                                                               : frame.dli_fname);
        if (length >= room) {
            *text = '\0';
            break;
        }
        text += length;
        room -= length;
    }
}

void backtrace_keep_signal(int number, const siginfo_t *info) {
    ExitState *state = &probe.log->head.exit;
    state->signal = number;
    const int length =
        snprintf(state->message, sizeof state->message, "signal %d (%s)", number, strsignal(number));
    if (info->si_code > 0)
        snprintf(state->message + length, sizeof state->message - (size_t)length, " at address %p",
                 info->si_addr);
}
