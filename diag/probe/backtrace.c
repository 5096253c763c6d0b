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

/* A return address may lie just past the end of its function. */
static bool find_frame(const void *address, Dl_info *frame, bool *ours) {
    Dl_info self = {};
    if (!dladdr((const char *)address - 1, frame) || !dladdr(&probe, &self))
        return false;
    *ours = frame->dli_fbase == self.dli_fbase;
    return true;
}

/* dladdr and snprintf are not promised to work in a signal handler, but they take no lock of malloc's, and the
 * cause is in the journal before they run. */
void backtrace_print(void *const *frames, int count, char *text, size_t room) {
    Dl_info frame;
    bool ours;
    *text = '\0';
    for (int i = 0; i < count; i++) {
        if (!find_frame(frames[i], &frame, &ours) ||
            (ours && !frame.dli_sname)) /* wrappers and static functions */
            continue;
        const char *base = frame.dli_sname ? frame.dli_saddr : frame.dli_fbase;
        const size_t length =
            (size_t)snprintf(text, room, "%s+0x%tx (%s)\n", frame.dli_sname ? frame.dli_sname : "",
                             (const char *)frames[i] - base, ours ? "miniscf" : basename(frame.dli_fname));
        if (length >= room) {
            *text = '\0';
            break;
        }
        text += length;
        room -= length;
    }
}

/* The innermost frames are those that got here, and in a handler the signal's return path. */
void backtrace_keep(bool in_handler) {
    void *frames[MOST_FRAMES];
    const int count = backtrace(frames, MOST_FRAMES);
    ExitState *state = &probe.log->head.exit;
    Dl_info frame;
    bool ours = true;
    int first = 0;
    while (first < count && (!find_frame(frames[first], &frame, &ours) || ours))
        first++;
    first += in_handler;
    backtrace_print(frames + first, count - first, state->backtrace, sizeof state->backtrace);
}

void backtrace_keep_signal(int number, const siginfo_t *info) {
    ExitState *state = &probe.log->head.exit;
    state->signal = number;
    const int length =
        snprintf(state->message, sizeof state->message, "signal %d (%s)", number, strsignal(number));
    if (info->si_code > 0)
        snprintf(state->message + length, sizeof state->message - (size_t)length, " at address 0x%jx",
                 (uintmax_t)(uintptr_t)info->si_addr);
}
