#include "diag/probe/memory.h"

#include "diag/probe/probe.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Kept open: opening a /proc file costs more than reading it. */
static int status_file = -1, statm_file = -1, reset_file = -1;

typedef struct {
    int64_t mapped, resident, file_backed;
} Statm;

static void read_proc(int file, char *text, size_t size) {
    const ssize_t length = pread(file, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
}

static Statm read_statm(void) {
    char text[128];
    char *next = text;
    const int64_t page = sysconf(_SC_PAGESIZE);
    read_proc(statm_file, text, sizeof text);
    Statm statm;
    statm.mapped = strtoll(next, &next, 10) * page;
    statm.resident = strtoll(next, &next, 10) * page;
    statm.file_backed = strtoll(next, &next, 10) * page;
    return statm;
}

static bool reset_high_water(void) {
    return reset_file >= 0 && write(reset_file, "5", 1) == 1;
}

int64_t memory_field(const char *text, const char *name) {
    const char *line = strstr(text, name);
    return line ? strtoll(line + strlen(name), NULL, 10) * 1024 : 0;
}

bool memory_open(bool may_reset) {
    status_file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    statm_file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    reset_file = may_reset ? open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC) : -1;
    return reset_high_water();
}

int64_t memory_peak(void) {
    static int64_t last_faults = -1, last_resident, last_mark;
    struct rusage usage;
    const int64_t faults = getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_minflt + usage.ru_majflt : -1;
    const int64_t resident = read_statm().resident;
    /* Memory cannot come and go without a page fault, so the slower reading is not needed. */
    if (faults >= 0 && faults == last_faults && resident == last_resident)
        return resident;

    char status[8192];
    read_proc(status_file, status, sizeof status);
    const int64_t mark = memory_field(status, "VmHWM:");
    int64_t peak = resident > last_resident ? resident : last_resident;
    if (mark > last_mark && mark > peak)
        peak = mark;
    /* Where the mark cannot be reset, it speaks of this interval only when it has risen. */
    last_mark = reset_high_water() ? 0 : mark;
    last_faults = faults;
    last_resident = resident;
    return peak;
}

typedef struct {
    int64_t others, span; /* in use, but for our own bytes; all that malloc has taken from the system */
} Heap;

static Heap walk_heap(int64_t own) {
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
    return (Heap){(int64_t)(heap.uordblks + heap.hblkhd) - own, (int64_t)(heap.arena + heap.hblkhd)};
#else
    /* The older counters wrap at 4 GiB, so take our own share off before widening. */
    const struct mallinfo heap = mallinfo();
    const int64_t others = (uint32_t)heap.uordblks + (uint32_t)heap.hblkhd - (uint32_t)own;
    return (Heap){others, (uint32_t)heap.arena + others + own - (uint32_t)heap.uordblks};
#endif
}

/* glibc visits every free chunk, and holds its lock meanwhile. One slow walk may only have lost the CPU. */
static Heap read_heap(int64_t own) {
    static Heap last;
    static double before, lost;
    if (!probe.preloaded)
        return walk_heap(own);
    if (probe.log->head.heap_not_walked)
        return last;
    const double began = phase_clock();
    const Heap heap = last = walk_heap(own);
    const double seconds = phase_clock() - began;
    lost += seconds > 1e-3 && before > 1e-3 ? seconds : 0;
    before = seconds;
    if (lost > 0.02 + 0.005 * (began - probe.started))
        probe.log->head.heap_not_walked = true;
    return heap;
}

int64_t memory_use(int64_t own, int64_t use[USE_KINDS]) {
    const Heap heap = read_heap(own);
    const Statm statm = read_statm();
    use[USE_HEAP] = heap.others;
    use[USE_MAPPED] = statm.mapped - heap.span;
    use[USE_ANONYMOUS] = statm.resident - statm.file_backed - own - probe.log_bytes;
    return statm.resident;
}

int64_t memory_pinned(void) {
    char status[8192];
    read_proc(status_file, status, sizeof status);
    return memory_field(status, "VmPin:") + memory_field(status, "VmLck:");
}
